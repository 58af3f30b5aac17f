"""Conversations."""

from datetime import datetime

from engram.api.graphql.declarations import (
    Payload,
    doc,
    given,
    input_type,
    mutation,
    object_type,
    optional,
)
from engram.api.graphql.memories.inputs import ScopeInput
from engram.api.graphql.request_context import Info
from engram.domain.memories.memory import Memory
from engram.service.learning import conversations


@input_type
class TurnInput:
    """What one speaker said."""

    speaker: str = doc("Who said it.")
    text: str = doc("What they said.")
    at: datetime | None = optional("When. A time with no offset is UTC.")
    external_id: str | None = optional("Its id in your system, unique within the session.")


@object_type
class ConversationAppendPayload(Payload):
    """The turns as they are stored."""

    memories: list[Memory] = doc("One for each turn, in order.", default_factory=list)
    added: int = doc("How many of them are new.", default=0)


@object_type
class Mutation:
    @mutation
    async def conversation_append(
        self, info: Info, session: str, turns: list[TurnInput], scope: ScopeInput | None = None
    ) -> ConversationAppendPayload:
        """Add up to 1,000 turns to a conversation. A retry adds nothing: it is known by a turn's
        `externalId` or `at`, or else by repeating exactly the turns that end the conversation."""
        results = await conversations.append(
            info.context.caller, session, given(turns), given(scope)
        )
        return ConversationAppendPayload(
            memories=[written.memory for written in results],
            added=sum(written.created for written in results),
        )
