"""The keyword arguments of the client's calls. The GraphQL schema describes each field."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Required, TypedDict

Adherence = Literal["FOLLOWED", "DEVIATED"]
AuditOutcome = Literal["SUCCESS", "DENIED", "THROTTLED"]
Cardinality = Literal["SINGLE", "MULTIPLE"]
EntityTool = Literal["CREATE_ENTITY", "ADD_FACT", "ADD_RELATIONSHIP", "ADD_EVENT"]
Influence = Literal["DECISIVE", "CONTRIBUTING", "CONSIDERED", "IGNORED"]
LearningMode = Literal["ALWAYS", "AGENTIC", "PROPOSE", "OFF"]
MemoryClass = Literal["OBSERVATION", "RULE", "FACT"]
MemoryStatus = Literal["PROPOSED", "ACTIVE", "REJECTED", "SUPERSEDED", "ARCHIVED", "MERGED"]
PrincipalKind = Literal["USER", "AGENT"]
NearMatchResolution = Literal["MERGE", "SUPERSEDE", "KEEP_BOTH"]
Role = Literal["VIEWER", "MEMBER", "ADMIN", "OWNER"]
ScopeType = Literal["WORKSPACE", "PRODUCT", "FEATURE", "AGENT", "USER", "SESSION"]
Source = Literal["USER_PROVIDED", "OBSERVATION", "CONVERSATION", "DOCUMENT", "INFERENCE", "SYSTEM"]
Weight = Literal["LOW", "HIGH", "CRITICAL"]


class ScopeInput(TypedDict, total=False):
    type: Required[ScopeType]
    name: str


class EntityInput(TypedDict, total=False):
    """An entity by id, by your own id, or by name and type."""

    id: str
    external_id: str
    name: str
    type: str | None


EntityName = str | EntityInput
"""A name or an id, or `{"name": ..., "type": ...}`, or `{"external_id": ...}`."""


class ConceptInput(TypedDict, total=False):
    keyword: Required[str]
    description: str | None
    cardinality: Cardinality | None


class TurnInput(TypedDict, total=False):
    speaker: Required[str]
    text: Required[str]
    at: datetime | None
    external_id: str | None


class _Description(TypedDict, total=False):
    title: str | None
    kind: str | None
    weight: Weight | None
    enforcement: int | None
    source: Source | None
    tags: Sequence[str]
    collection: str | None
    metadata: Mapping[str, Any]
    scope: ScopeInput | None
    entities: Sequence[EntityName]
    occurred_at: datetime | None
    valid_from: datetime | None
    valid_until: datetime | None
    external_id: str | None


class MemoryFields(_Description, total=False):
    memory_class: MemoryClass | None
    confidence: float | None
    supersedes: str | None
    propose: bool
    sensitive: bool
    idempotency_key: str


class MemoryInput(MemoryFields):
    content: str


class MemoryUpdateInput(_Description, total=False):
    """Only the fields that are given change. None clears a title, a time or an external id."""

    content: str


class MemoryFilter(TypedDict, total=False):
    statuses: Sequence[MemoryStatus]
    classes: Sequence[MemoryClass]
    kinds: Sequence[str]
    weights: Sequence[Weight]
    sources: Sequence[Source]
    tags: Sequence[str]
    collection: str | None
    scopes: Sequence[ScopeInput]
    created_by: str | None
    entity: EntityName | None
    external_id: str | None
    session: str | None
    min_confidence: float | None
    created_after: datetime | None
    created_before: datetime | None
    valid_at: datetime | None
    metadata: Mapping[str, Any]


class EntityFields(TypedDict, total=False):
    type: str | None
    external_id: str | None
    aliases: Sequence[str]
    properties: Mapping[str, Any] | None
    description: str | None
    priority: int


class EntityUpdateInput(EntityFields, total=False):
    name: str


class StatementFields(TypedDict, total=False):
    """What an entity's fact, an event and a relation have in common."""

    confidence: float | None
    scope: ScopeInput | None
    valid_from: datetime | None
    valid_until: datetime | None
    propose: bool


class SessionFields(TypedDict, total=False):
    """Only the parts that are given change. An empty text or list clears one."""

    user: str | None
    summary: str | None
    goal: str | None
    plan: Sequence[str] | None
    open_items: Sequence[str] | None
    decisions: Sequence[str] | None
    propose: bool


class AuditFilter(TypedDict, total=False):
    actor: str | None
    action: str | None
    outcome: AuditOutcome | None
    target: str | None
    since: datetime | None
    until: datetime | None


class PolicyInput(TypedDict, total=False):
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
    disabled_entity_tools: Sequence[EntityTool]
