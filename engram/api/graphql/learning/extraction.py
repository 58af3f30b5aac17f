"""Learning from free text and from conversations."""

from engram.api.graphql.declarations import (
    Payload,
    doc,
    enums,
    given,
    input_type,
    mutation,
    object_type,
    optional,
    represents,
)
from engram.api.graphql.knowledge.facts import ConceptInput
from engram.api.graphql.learning.conversations import TurnInput
from engram.api.graphql.memories.inputs import EntityInput, ScopeInput
from engram.api.graphql.memories.types import MemoryPayload
from engram.api.graphql.request_context import Info
from engram.domain.errors import ErrorCode
from engram.domain.learning.extraction_input import ConversationKind
from engram.domain.memories.memory import Memory
from engram.service.learning import extraction, remember
from engram.service.learning.extraction import NotExtracted

enums(ConversationKind)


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


@represents(NotExtracted)
class NotExtractedType:
    """Something that was not learned."""

    code: ErrorCode = doc("Why not.")
    message: str = doc("Why not, for a person to read.")
    retryable: bool = doc("Whether the same call may succeed later.")
    part: str | None = doc(
        "The sort of finding that was refused, such as `events`. Null if nothing was extracted."
    )


@object_type
class ConversationLearnPayload(Payload):
    """What was stored, and what was learned from it."""

    turns: list[Memory] = doc("The stored turns, in order.", default_factory=list)
    memories: list[Memory] = doc(
        "What was learned. `derivedFrom` names each one's turn.", default_factory=list
    )
    not_extracted: list[NotExtracted] = doc("Empty if all went well.", default_factory=list)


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
        learned = await extraction.learn(info.context.caller, given(input))
        return ConversationLearnPayload(**vars(learned))
