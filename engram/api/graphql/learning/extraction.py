"""Learning from free text and from conversations."""

import asyncio
from datetime import datetime

import strawberry

from engram.api.graphql.declarations import (
    Payload,
    doc,
    enums,
    field,
    given,
    input_type,
    mutation,
    object_type,
    optional,
    represents,
    result,
)
from engram.api.graphql.knowledge.facts import ConceptInput
from engram.api.graphql.learning.conversations import TurnInput
from engram.api.graphql.memories.inputs import EntityInput, ScopeInput
from engram.api.graphql.memories.types import MemoryPayload
from engram.api.graphql.request_context import Info
from engram.domain.errors import ErrorCode
from engram.domain.knowledge.profiles import SessionContext
from engram.domain.learning.extraction import NotExtracted
from engram.domain.learning.extraction_input import ConversationKind
from engram.domain.learning.jobs import LearningJob, LearningStatus
from engram.domain.memories.memory import Memory
from engram.service.learning import compression, jobs, learn, remember
from engram.service.memories import reading

enums(ConversationKind, LearningStatus)


@input_type
class ConversationLearnInput:
    """Turns to store, and to learn from."""

    session: str = doc("The conversation that they continue.")
    turns: list[TurnInput] = doc(
        "Up to 100, with 20,000 characters in all. Give `at` with the speaker's offset from UTC, "
        'which decides what "tomorrow" means.'
    )
    user: str | None = optional("The user whose profile they may fill.")
    scope: ScopeInput | None = optional(
        "The scope of the turns and of what is learned. By default the user's, or else the "
        "workspace."
    )
    subjects: list[EntityInput] | None = optional("Find facts by concept about these.")
    concepts: list[ConceptInput] | None = optional("Find facts that answer these.")
    kind: ConversationKind | None = optional("What is worth learning. By default GENERAL.")
    background: bool | None = optional("Return once the turns are stored, with a `job`.")


@represents(NotExtracted)
class NotExtractedType:
    """Something that was not learned."""

    code: ErrorCode = doc("Why not.")
    message: str = doc("Why not, for a person to read.")
    retryable: bool = doc("Whether the same call may succeed later.")
    part: str | None = doc(
        "The sort of finding that was refused, such as `events`. Null if nothing was extracted."
    )


@represents(LearningJob)
class LearningJobType:
    """Learning that goes on after its call has returned."""

    id: strawberry.ID = doc("Its id. The same call again gives the same job.")
    status: LearningStatus = doc("How far it is.")
    session: str = doc("The conversation that it learns from.")
    attempts: int = doc("How often it was begun.")
    created_at: datetime = doc("When it was asked for.")
    finished_at: datetime | None = doc("When it was done or failed. It is kept for 7 days more.")
    not_extracted: list[NotExtracted] = doc(
        "What was not learned, or while it waits, why the last attempt failed."
    )

    @field
    async def memories(self, root: LearningJob, info: Info) -> list[Memory]:
        """What was learned, as it is now."""
        found = await asyncio.gather(
            *(info.context.load(reading.get_many, id) for id in root.memory_ids)
        )
        return [memory for memory in found if memory]


@input_type
class ConversationCompressInput:
    """Which conversation to compress."""

    session: str = doc("The conversation, whose turns are stored.")
    user: str | None = optional("The user whose conversation it is.")
    scope: ScopeInput | None = optional(
        "The scope of its turns. By default the user's, or else the workspace."
    )
    keep_turns: int | None = optional(
        "How many of the latest to leave out, up to 100. By default 6."
    )


@object_type
class ConversationCompressPayload(Payload):
    """What can take the place of a conversation's old turns in a prompt."""

    text: str = doc("The session's context and the facts, ready for a prompt.", default="")
    session_context: SessionContext | None = result("The summary, the goal and the rest.")
    facts: list[Memory] = doc(
        "The latest 500 active memories that were learned from those turns.", default_factory=list
    )
    through: Memory | None = result(
        "The last turn that the summary covers. Drop it and those before it, and no others."
    )
    not_extracted: list[NotExtracted] = doc("Empty if all went well.", default_factory=list)


@object_type
class ConversationLearnPayload(Payload):
    """What was stored, and what was learned from it."""

    turns: list[Memory] = doc("The stored turns, in order.", default_factory=list)
    memories: list[Memory] = doc(
        "What was learned. `derivedFrom` names each one's turn.", default_factory=list
    )
    not_extracted: list[NotExtracted] = doc("Empty if all went well.", default_factory=list)
    job: LearningJob | None = result("With `background`, the job that will learn.")


@object_type
class Query:
    @field
    async def learning_job(self, info: Info, id: strawberry.ID) -> LearningJob | None:
        """A job of `conversationLearn`, or null if there is none with this id."""
        return await jobs.get(info.context.caller, id)


@object_type
class Mutation:
    @mutation
    async def memory_remember(
        self,
        info: Info,
        text: str,
        scope: ScopeInput | None = None,
        propose: bool = False,
        idempotency_key: str | None = None,
    ) -> MemoryPayload:
        """Write a memory from free text, such as "Remember that we bill through Stripe". Its kind,
        weight and class are inferred, and the class is never FACT."""
        remembered = await remember.remember(
            info.context.caller, text, given(scope), propose, idempotency_key
        )
        payload = MemoryPayload.of(remembered)
        payload.inferred_by = remembered.inferred_by
        return payload

    @mutation
    async def conversation_learn(
        self, info: Info, input: ConversationLearnInput
    ) -> ConversationLearnPayload:
        """Store turns, and have the language model extract memories, entity facts, relations,
        events, facts by concept, profile fields and session context. The turns are kept even if
        the model fails, and the same call can then be sent again."""
        learned = await learn.learn(info.context.caller, given(input))
        return ConversationLearnPayload(**vars(learned))

    @mutation
    async def conversation_compress(
        self, info: Info, input: ConversationCompressInput
    ) -> ConversationCompressPayload:
        """Have the language model read the stored turns that the session's summary does not yet
        cover. It brings the session's context up to date, and learns from them."""
        compressed = await compression.compress(info.context.caller, given(input))
        return ConversationCompressPayload(**vars(compressed), text=compressed.text)
