"""Review, the ladder of classes, evidence and citations."""

from strawberry import ID

from engram.api.graphql.declarations import (
    Payload,
    doc,
    field,
    given,
    input_type,
    mutation,
    object_type,
    optional,
    present,
    represents,
)
from engram.api.graphql.memories.inputs import MemoryUpdateInput
from engram.api.graphql.memories.types import MemoryPayload
from engram.api.graphql.request_context import Info
from engram.domain.memories.memory import Adherence, Citation, Influence, Memory, MemoryClass
from engram.domain.review.consequences import Consequence
from engram.service.review import approval, promotion
from engram.service.review.approval import Preview


@input_type
class ClassChangeInput:
    """Where a memory moves on the ladder."""

    to: MemoryClass = doc("Its new class.")
    enforcement: int | None = optional("For a RULE: how strictly it binds, 1 to 100.")
    reason: str | None = optional("Why. It is kept with the event.")


@input_type
class CitationInput:
    """How a memory was used."""

    memory: ID = doc("The memory.")
    influence: Influence | None = optional("CONTRIBUTING by default.")
    adherence: Adherence | None = optional("FOLLOWED by default.")
    note: str | None = optional("What it was used for, or why it was not followed.")


@object_type
class CitationsPayload(Payload):
    """Recorded citations."""

    citations: list[Citation] = doc("One for each input, in order.", default_factory=list)


@represents(Consequence)
class ConsequenceType:
    """One thing that a decision does."""

    text: str = doc("A sentence for a person to read.")
    is_loss: bool = doc("Whether agents are then bound or told less than before.")


@represents(Preview, "ApprovalPreview")
class PreviewType:
    """What approving a proposal would do now."""

    consequences: list[Consequence] = doc("Losses come first.")
    obstacle: str | None = doc("Why it can't be approved any more.")


@object_type
class Query:
    @field
    async def approval_preview(
        self, info: Info, id: ID, supersedes: ID | None = None
    ) -> Preview | None:
        """What `memoryApprove` would do, or null if no such proposal waits. For human admins."""
        return (await approval.preview(info.context.caller, [id], supersedes)).get(id)

    @field
    async def promotion_candidates(self, info: Info, first: int | None = None) -> list[Memory]:
        """The observations and rules that citations speak for most, best first."""
        return await promotion.promotion_candidates(info.context.caller, **present(first=first))


@object_type
class Mutation:
    @mutation
    async def memory_approve(
        self,
        info: Info,
        id: ID,
        expected_version: int,
        edit: MemoryUpdateInput | None = None,
        expected_target_version: int | None = None,
        confirm: bool = False,
        supersedes: ID | None = None,
    ) -> MemoryPayload:
        """Approve the version that you read, with `edit` applied, and return the memory that now
        stands. If the target of a proposed edit has changed since, pass its version too.
        With `supersedes` it replaces that memory, and takes over its weight, enforcement and class
        (at most RULE). With `confirm` it becomes a FACT. For human admins."""
        memory = await approval.approve(
            info.context.caller,
            id,
            expected_version,
            given(edit, keep_nulls=True),
            expected_target_version,
            confirm,
            supersedes,
        )
        return MemoryPayload(memory=memory)

    @mutation
    async def memory_reject(
        self, info: Info, id: ID, reason: str | None = None, expected_version: int | None = None
    ) -> MemoryPayload:
        """Reject a proposal. An agent that writes it again is told `reason`. For human admins."""
        memory = await approval.reject(info.context.caller, id, reason, expected_version)
        return MemoryPayload(memory=memory)

    @mutation
    async def memory_promote(
        self, info: Info, id: ID, expected_version: int, input: ClassChangeInput
    ) -> MemoryPayload:
        """Make a memory a RULE, or confirm it as a FACT. For human admins."""
        memory = await promotion.promote(info.context.caller, id, expected_version, given(input))
        return MemoryPayload(memory=memory)

    @mutation
    async def memory_demote(
        self, info: Info, id: ID, expected_version: int, input: ClassChangeInput
    ) -> MemoryPayload:
        """Move a memory down the ladder. For human admins."""
        memory = await promotion.demote(info.context.caller, id, expected_version, given(input))
        return MemoryPayload(memory=memory)

    @mutation
    async def memory_add_evidence(
        self, info: Info, id: ID, supports: bool, note: str | None = None
    ) -> MemoryPayload:
        """Record evidence for or against a memory. It moves confidence and restarts its decay,
        unless it is an agent's against a rule or a critical memory, an agent's while all their
        writes are held, or anyone's but an admin's on a FACT."""
        memory = await promotion.add_evidence(info.context.caller, id, supports, note)
        return MemoryPayload(memory=memory)

    @mutation
    async def memories_cite(self, info: Info, citations: list[CitationInput]) -> CitationsPayload:
        """Say which memories were used in a piece of work, and how."""
        return CitationsPayload(
            citations=await promotion.cite(info.context.caller, given(citations))
        )
