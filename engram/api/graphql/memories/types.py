"""The types of memories and their history."""

from datetime import datetime

from strawberry import ID, Parent
from strawberry.scalars import JSON

from engram.api.graphql.declarations import (
    Payload,
    doc,
    enums,
    field,
    object_type,
    represents,
    result,
)
from engram.api.graphql.request_context import Info
from engram.domain import limits
from engram.domain.access.permissions import Principal
from engram.domain.knowledge.entities import Attachment, Link
from engram.domain.learning.labelling import Inferrer
from engram.domain.memories.confidence import confidence_at
from engram.domain.memories.memory import (
    Adherence,
    Citation,
    Evidence,
    Influence,
    Memory,
    MemoryClass,
    Promotion,
    Proposal,
    ProposalAction,
    Revision,
    Scope,
    ScopeType,
    Source,
    Status,
    Weight,
    Written,
)
from engram.domain.memories.origin import Origin
from engram.domain.review import holds
from engram.domain.review.near_matches import NearMatch, NearMatchKind
from engram.domain.values import Moment, parser_for
from engram.service.memories import reading
from engram.service.review import near_matches

_moment = parser_for("at", Moment)
enums(Inferrer, NearMatchKind)


@represents(Scope)
class ScopeObjectType:
    """What a memory is relevant to."""

    type: ScopeType = doc("The kind of scope.")
    name: str | None = doc("Which product, feature, agent, user or session.")


@represents(Attachment, "AttachedEntity")
class AttachmentType:
    """An entity that a memory concerns."""

    id: ID = doc("The entity's id.")
    name: str = doc("The entity's name.")
    type: str = doc("The entity's type, in lower case.")
    link: Link = doc("How the memory concerns it.")
    inferred: bool = doc("Whether it was found in the text, and not listed by the writer.")


@object_type
class OriginType:
    """Where an imported memory stands in its file."""

    file: str = doc("Its path from the folder that was imported.")
    line: int | None = doc("Its first line, or its row in a sheet or a table, counted from 1.")
    page: int | None = doc("In a PDF: its first page, counted from 1.")
    location: str = doc("All of that in words, with any sheet, table or paragraph.")
    source: str | None = doc("What a sync knows the file by. An end user is not told.")

    @classmethod
    def of(cls, origin: Origin, *, with_source: bool) -> "OriginType":
        place, source = origin.place, origin.source if with_source else None
        return cls(
            file=place.file, line=place.line, page=place.page, location=str(place), source=source
        )


@represents(Proposal)
class ProposalType:
    """Why a memory waits for review, and what approving it does."""

    action: ProposalAction = doc("What approving it does.")
    reason: str = doc("Why it was held.")
    target_version: int | None = doc("The version of `target` that its author saw.")

    @field
    @staticmethod
    async def target(proposal: Parent[Proposal], info: Info) -> Memory | None:
        """The memory that it would supersede, edit, archive or erase."""
        return await _linked(info, proposal.target_id)


@object_type
class EventType:
    id: ID = doc("An opaque id.")
    memory_id: ID = doc("The memory that it happened to.")
    at: datetime = doc("When it happened.")
    by: Principal = doc("Who did it.")
    on_behalf_of: Principal | None = doc("The human for whom the agent acted.")


@represents(Promotion)
class PromotionType(EventType):
    """A promotion, a demotion, or a confirmation of a FACT's text."""

    from_class: MemoryClass = doc("The class before.")
    to_class: MemoryClass = doc("The class after.")
    enforcement: int | None = doc("The enforcement after, 1 to 100.")
    reason: str | None = doc("Why.")


@represents(Evidence)
class EvidenceType(EventType):
    """Evidence for or against a memory."""

    supports: bool = doc("True if it is for the memory.")
    confidence_before: float = doc("The confidence before, 0 to 100.")
    confidence_after: float = doc("The confidence after, 0 to 100.")
    note: str | None = doc("What was seen.")


@represents(Citation)
class CitationType(EventType):
    """A use of a memory."""

    influence: Influence = doc("How much it shaped the work.")
    adherence: Adherence = doc("Whether it was followed.")
    is_violation: bool = doc("Whether it deviated from a rule with enforcement of 70 or more.")
    note: str | None = doc("What it was used for, or why it was not followed.")


@represents(Revision)
class RevisionType:
    """An earlier version of a memory."""

    memory: Memory = doc("The memory as it was then.")
    replaced_at: datetime = doc("When the next version took its place.")


@represents(NearMatch)
class NearMatchType:
    """An active memory that says nearly the same as another, or that the other may change."""

    memory: Memory = doc("The similar memory.")
    kind: NearMatchKind = doc("What the two seem to be.")
    similarity: float = doc(
        "Up to 1: their vectors' cosine or, outside English, their shared terms."
    )
    possibly_outdated: bool = doc("Whether the written memory may change it. A guess by wording.")


@represents(Memory)
class MemoryType:
    """Anything that can be true or false: a note, a rule, a fact, a relation, a turn."""

    id: ID = doc("An opaque id.")
    version: int = doc("Starts at 1, and rises with each change of text, class or status.")
    status: Status = doc("Where it is in its life.")
    title: str | None = doc("A short heading.")
    content: str = doc("What it says.")
    memory_class: MemoryClass = doc("How settled it is.")
    kind: str = doc("An open label, such as `constraint` or `gotcha`.")
    weight: Weight = doc("How much it matters.")
    enforcement: int | None = doc("How strictly a rule binds, 1 to 100.")
    source: Source = doc("Where its content came from.")
    tags: list[str] = doc("Labels to filter by.")
    collection: str = doc("Its group, such as `semantic`, `episodic` or `procedural`.")
    metadata: JSON = doc("The writer's own JSON object.")
    scope: Scope = doc("What it is relevant to.")
    within: Scope | None = doc("The scope that a narrowed caller named, inside the user's.")
    by_user: bool = doc("Whether a caller that was narrowed to its user wrote it.")
    external_id: str | None = doc("Its id in another system.")
    entities: list[Attachment] = doc("The entities that it concerns.")
    sensitive: bool = doc("Whether it is stored encrypted, and so is not found by meaning.")
    occurred_at: datetime | None = doc("When what it describes happened.")
    valid_from: datetime | None = doc("When it became true.")
    valid_until: datetime | None = doc("When it stops being true.")
    created_at: datetime = doc("When it was written.")
    created_by: Principal = doc("Who wrote it. An edit never changes this.")
    on_behalf_of: Principal | None = doc("The human for whom the agent wrote it.")
    updated_at: datetime = doc("When this version was made.")
    updated_by: Principal = doc("Who made this version.")
    evidence_at: datetime = doc("When its confidence last started to decay.")
    proposal: Proposal | None = doc("Set from when it is held until it is approved.")
    rejection_reason: str | None = doc("Why an admin rejected it.")
    concept: str | None = doc("For a fact by concept: the concept's keyword.")
    relation_type: str | None = doc("For a relation: its type.")
    session: str | None = doc("For a turn: its conversation.")
    speaker: str | None = doc("For a turn: who said it.")
    derived_from: list[ID] = doc("The turns that it was learned from.")
    citation_count: int = doc("How often it was cited.")
    citation_score: float = doc("What its citations add up to. It ranks promotion candidates.")
    violation_count: int = doc("How often an agent deviated from it while it was binding.")

    @field
    @staticmethod
    async def access_count(memory: Parent[Memory], info: Info) -> int:
        """How often it was recalled. It may lag by a few seconds."""
        return (await _with_access_counts(info, memory)).access_count

    @field
    @staticmethod
    async def last_accessed_at(memory: Parent[Memory], info: Info) -> datetime | None:
        """When it was last recalled."""
        return (await _with_access_counts(info, memory)).last_accessed_at

    @field
    @staticmethod
    def confidence(memory: Parent[Memory], info: Info, at: datetime | None = None) -> float:
        """0 to 100, decayed until now, or until `at` if no evidence comes before then."""
        caller = info.context.caller
        return confidence_at(memory, _moment(at) if at else caller.now(), caller.actor.policy)

    @field
    @staticmethod
    def origin(memory: Parent[Memory], info: Info) -> OriginType | None:
        """The file that it was imported from."""
        is_team = info.context.caller.actor.user is None
        return OriginType.of(memory.origins[0], with_source=is_team) if memory.origins else None

    @field
    @staticmethod
    def viewer_can_manage(memory: Parent[Memory], info: Info) -> bool:
        """Whether it is your own, or you are an admin. If not, a change to it needs `propose`."""
        return holds.may_manage(info.context.caller.actor, memory)

    @field
    @staticmethod
    async def embedding(memory: Parent[Memory], info: Info) -> list[float] | None:
        """The vector of this version's title and content, of length 1. A sensitive memory has
        none. An answer holds at most 800,000 such numbers."""
        vector = await info.context.load(reading.embeddings, (memory.id, memory.version))
        if vector is None:
            return None
        info.context.charge(len(vector) // limits.NUMBERS_AN_OBJECT - 1)
        return list(vector)

    @field
    @staticmethod
    async def supersedes(memory: Parent[Memory], info: Info) -> Memory | None:
        """The memory that it was written to replace."""
        return await _linked(info, memory.supersedes_id)

    @field
    @staticmethod
    async def replaced_by(memory: Parent[Memory], info: Info) -> Memory | None:
        """The memory that superseded it, or that it was merged into."""
        return await _linked(info, memory.replaced_by_id)

    @field
    @staticmethod
    async def revisions(memory: Parent[Memory], info: Info) -> list[Revision]:
        """Its latest 200 earlier versions, oldest first."""
        return await info.context.load(reading.revisions, memory.id) or []

    @field
    @staticmethod
    async def promotions(memory: Parent[Memory], info: Info) -> list[Promotion]:
        """Its latest 200 changes of class, oldest first."""
        return await info.context.load(reading.promotions, memory.id) or []

    @field
    @staticmethod
    async def evidence(memory: Parent[Memory], info: Info) -> list[Evidence]:
        """The latest 200 pieces of evidence for or against it, oldest first."""
        return await info.context.load(reading.evidence, memory.id) or []

    @field
    @staticmethod
    async def citations(memory: Parent[Memory], info: Info) -> list[Citation]:
        """Its latest 200 citations, oldest first."""
        return await info.context.load(reading.citations, memory.id) or []

    @field
    @staticmethod
    async def near_matches(memory: Parent[Memory], info: Info) -> list[NearMatch]:
        """Up to 3 possible duplicates and conflicts in its scope, closest first. For a product's
        memory, they include the workspace's that it may outdate."""
        return await info.context.load(near_matches.of, memory.id) or []


@object_type
class MemoryPayload(Payload):
    """A memory after a change."""

    memory: Memory | None = result("The memory. If the change was held, the PROPOSED one.")
    created: bool = doc("False if nothing new was written, as for a repeated text.", default=False)
    redacted: list[str] = doc("The kinds of secret that were taken out.", default_factory=list)
    inferred_by: Inferrer | None = result("For `memoryRemember`: what did the inferring.")
    warning: str | None = result(
        "What went otherwise than you may expect: the memory that you replace stays active for "
        "now, the confidence looks like a fraction, or `memoryRemember` could not use the "
        "language model."
    )

    @field
    async def near_matches(self, info: Info) -> list[NearMatch]:
        """Up to 3 possible duplicates and conflicts of the memory, closest first."""
        return (self.memory and await info.context.load(near_matches.of, self.memory.id)) or []

    @classmethod
    def of(cls, written: Written) -> "MemoryPayload":
        return cls(
            memory=written.memory,
            created=written.created,
            redacted=list(written.redacted),
            warning=written.warning,
        )


async def _with_access_counts(info: Info, memory: Memory) -> Memory:
    """One that comes from the search index has none."""
    if "access_count" in memory.model_fields_set:
        return memory
    return await _linked(info, memory.id) or memory


async def _linked(info: Info, id: str | None) -> Memory | None:
    return await info.context.load(reading.get_many, id) if id else None
