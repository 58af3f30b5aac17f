"""What the client's calls return. Each field is the GraphQL field of the same name."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import Any, Literal

from msgspec import Struct

from engram.client.inputs import (
    Adherence,
    AuditOutcome,
    EntityTool,
    Influence,
    LearningMode,
    MemoryClass,
    MemoryStatus,
    PrincipalKind,
    Role,
    ScopeType,
    Source,
    Weight,
)


class Result(Struct, frozen=True, rename="camel"):
    """msgspec, because importing pydantic would take most of the command line's start."""


class Reference(Result, frozen=True):
    id: str


class Named(Reference, frozen=True):
    name: str


class Principal(Named, frozen=True):
    kind: PrincipalKind


class EntitySummary(Named, frozen=True):
    type: str


class Scope(Result, frozen=True):
    type: ScopeType
    name: str | None


class Proposal(Result, frozen=True):
    action: str
    reason: str
    target: Reference | None


class Origin(Result, frozen=True):
    file: str
    line: int | None
    page: int | None
    location: str
    source: str | None


class MemorySummary(Reference, frozen=True):
    """The fields that recall returns. `get` returns the rest."""

    title: str | None
    content: str
    memory_class: MemoryClass
    confidence: float
    scope: Scope
    external_id: str | None
    metadata: dict[str, Any]
    speaker: str | None
    occurred_at: datetime | None
    kind: str
    created_at: datetime

    @property
    def text(self) -> str:
        """The content, after its speaker or title, without which it may make no sense."""
        heading = self.speaker or self.title
        return f"{heading}: {self.content}" if heading else self.content


class Memory(MemorySummary, frozen=True):
    version: int
    status: MemoryStatus
    weight: Weight
    enforcement: int | None
    source: Source
    tags: list[str]
    collection: str
    entities: list[EntitySummary]
    sensitive: bool
    concept: str | None
    session: str | None
    valid_from: datetime | None
    valid_until: datetime | None
    updated_at: datetime
    created_by: Principal
    on_behalf_of: Principal | None
    proposal: Proposal | None
    rejection_reason: str | None
    origin: Origin | None


class NearMatch(Result, frozen=True):
    memory: MemorySummary
    kind: Literal["DUPLICATE", "CONFLICT"]
    similarity: float
    possibly_outdated: bool


class Written(Memory, frozen=True):
    """A memory, with what its write reported. If it waits for review, its status is PROPOSED."""

    created: bool
    redacted: list[str]
    near_matches: list[NearMatch]
    inferred_by: Literal["LOCAL", "MODEL"] | None
    warning: str | None


class Hit(Result, frozen=True):
    memory: MemorySummary
    score: float
    relevant: bool
    possibly_outdated_by: MemorySummary | None


class ScoreParts(Result, frozen=True):
    meaning: float
    keywords: float
    exact: float
    conversation: float
    speaker: float
    time: float
    graph: float
    standing: float


class ExplainedHit(Hit, frozen=True):
    explanation: ScoreParts


class Recall(Result, frozen=True):
    """Also a sequence of its hits, best first."""

    hits: list[Hit]
    low_confidence: bool
    degraded: bool = False

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, index: int) -> Hit:
        return self.hits[index]


class Context(Result, frozen=True):
    """In a string, it is its text."""

    text: str
    tokens: int
    omitted: int
    omitted_rules: int
    low_confidence: bool
    memories: list[Reference]
    degraded: bool = False

    def __str__(self) -> str:
        return self.text


class Change(Result, frozen=True):
    cursor: str
    kind: str
    at: datetime
    memory_id: str
    memory: Memory | None


class Changes(Result, frozen=True):
    changes: list[Change]
    cursor: str
    has_more: bool


class NearPair(Result, frozen=True):
    older: Memory
    newer: Memory
    kind: Literal["DUPLICATE", "CONFLICT"]
    similarity: float
    outdates: bool | None = None


class NearPairs(Result, frozen=True):
    pairs: list[NearPair]
    total_count: int
    up_to_date: bool


class Consolidation(Result, frozen=True):
    memories_merged: int
    memories_decayed: int
    pairs_queued: int
    complete: bool
    dry_run: bool
    duration_ms: int


class DayActivity(Result, frozen=True):
    day: date
    recalls: int
    unanswered: int
    writes: int


class Activity(Result, frozen=True):
    recalls: int
    unanswered: int
    unanswered_share: float | None
    writes: int
    days: list[DayActivity]


class MemberActivity(Result, frozen=True):
    principal: Principal
    activity: Activity


class Overview(Result, frozen=True):
    proposals: int
    oldest_proposal_at: datetime | None
    conflicts: int
    disputed_rules: int
    conflicts_up_to_date: bool
    promotion_candidates: int
    rules_deviated_from: int
    activity: Activity
    by_member: list[MemberActivity]
    used: int
    never_used: int
    fading: int


class Undone(Result, frozen=True):
    archived_count: int
    restored_count: int


class Event(Result, frozen=True):
    at: datetime
    by: Principal


class Promotion(Event, frozen=True):
    from_class: MemoryClass
    to_class: MemoryClass
    reason: str | None


class Evidence(Event, frozen=True):
    supports: bool
    note: str | None


class Citation(Event, frozen=True):
    memory_id: str
    influence: Influence
    adherence: Adherence
    is_violation: bool
    note: str | None


class Revision(Result, frozen=True):
    memory: Memory
    replaced_at: datetime


class History(Result, frozen=True):
    revisions: list[Revision]
    promotions: list[Promotion]
    evidence: list[Evidence]
    citations: list[Citation]


class Erased(Result, frozen=True):
    memories_erased: int
    entities_erased: int


class Workspace(Named, frozen=True):
    organization_id: str
    created_at: datetime


class NewWorkspace(Result, frozen=True):
    workspace: Workspace
    owner_key: str


class Viewer(Result, frozen=True):
    principal: Principal
    on_behalf_of: Principal | None
    role: Role
    workspace: Workspace
    organization: Named
    user: str | None = None
    """The end user to whom the caller is narrowed."""


class Member(Result, frozen=True):
    principal: Principal
    role: Role
    created_at: datetime


class Key(Reference, frozen=True):
    name: str | None
    principal: Principal
    on_behalf_of: Principal | None
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None
    user: str | None = None
    data_rights: bool = False
    email: str | None = None


class NewKey(Result, frozen=True):
    key: Key
    secret: str


class Policy(Result, frozen=True):
    hold_agent_writes: bool
    resemblance_threshold: float
    observation_half_life_days: float
    rule_half_life_days: float
    confidence_floor: float
    archive_faded: bool
    faded_below: float
    redact_secrets: bool
    profile_mode: LearningMode
    entity_mode: LearningMode
    session_mode: LearningMode
    disabled_entity_tools: list[EntityTool]
    keep_unanswered_questions: bool = False


class AuditRecord(Result, frozen=True):
    sequence: int
    at: datetime
    action: str
    outcome: AuditOutcome
    target_id: str | None
    actor: Principal | None
    on_behalf_of: Principal | None
    hash: str
    narrowed: bool = False


class Checkpoint(Result, frozen=True):
    length: int
    hash: str


class Verification(Result, frozen=True):
    intact: bool
    checked: int
    problem: str | None
    checkpoint: Checkpoint
