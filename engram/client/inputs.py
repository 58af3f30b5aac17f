"""The keyword arguments of the client's calls. The GraphQL schema describes each field.

`make schema` writes this file. To change it, change the schema or scripts/client_inputs.py.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Required, TypedDict

Adherence = Literal["FOLLOWED", "DEVIATED"]
AuditOutcome = Literal["SUCCESS", "DENIED", "THROTTLED"]
Cardinality = Literal["SINGLE", "MULTIPLE"]
ContextFormat = Literal["FULL", "COMPACT"]
ConversationKind = Literal["GENERAL", "CODING"]
EntityLink = Literal["ABOUT", "MENTIONS", "HAS_OBJECT"]
EntityTool = Literal["CREATE_ENTITY", "ADD_FACT", "ADD_RELATIONSHIP", "ADD_EVENT"]
Inferrer = Literal["LOCAL", "MODEL"]
Influence = Literal["DECISIVE", "CONTRIBUTING", "CONSIDERED", "IGNORED"]
LearningMode = Literal["ALWAYS", "AGENTIC", "PROPOSE", "OFF"]
LearningStatus = Literal["WAITING", "RUNNING", "DONE", "FAILED"]
MemoryChangeKind = Literal["CREATED", "PROPOSED", "CHANGED", "ERASED"]
MemoryClass = Literal["OBSERVATION", "RULE", "FACT"]
MemoryStatus = Literal["PROPOSED", "ACTIVE", "REJECTED", "SUPERSEDED", "ARCHIVED", "MERGED"]
NearMatchFilter = Literal["CONFLICTS", "DISPUTES"]
NearMatchKind = Literal["DUPLICATE", "CONFLICT"]
NearMatchResolution = Literal["MERGE", "SUPERSEDE", "KEEP_BOTH"]
OverviewList = Literal["MOST_USED", "NEVER_USED", "FADING", "DEVIATED_FROM"]
PrincipalKind = Literal["USER", "AGENT"]
ProposalAction = Literal["CREATE", "SUPERSEDE", "EDIT", "ARCHIVE", "ERASE"]
Role = Literal["VIEWER", "MEMBER", "ADMIN", "OWNER"]
ScopeType = Literal["WORKSPACE", "PRODUCT", "FEATURE", "AGENT", "USER", "SESSION"]
Source = Literal["USER_PROVIDED", "OBSERVATION", "CONVERSATION", "DOCUMENT", "INFERENCE", "SYSTEM"]
WebhookDeliveryStatus = Literal["PENDING", "DELIVERED", "FAILED"]
WebhookEvent = Literal[
    "MEMORY_PROPOSED", "PROPOSAL_DECIDED", "CONFLICT_FOUND", "RULE_VIOLATED", "MEMORY_CHANGED"
]
WebhookFormat = Literal["STANDARD", "SLACK"]
Weight = Literal["LOW", "HIGH", "CRITICAL"]


class ScopeInput(TypedDict, total=False):
    type: Required[ScopeType]
    name: str | None


class EntityInput(TypedDict, total=False):
    id: str | None
    external_id: str | None
    name: str | None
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


class MemoryFields(TypedDict, total=False):
    title: str | None
    kind: str | None
    weight: Weight | None
    enforcement: int | None
    source: Source | None
    tags: Sequence[str] | None
    collection: str | None
    metadata: Mapping[str, Any] | None
    scope: ScopeInput | None
    entities: Sequence[EntityName] | None
    occurred_at: datetime | None
    valid_from: datetime | None
    valid_until: datetime | None
    external_id: str | None
    memory_class: MemoryClass | None
    confidence: float | None
    supersedes: str | None
    propose: bool | None
    sensitive: bool | None
    idempotency_key: str | None


class MemoryInput(TypedDict, total=False):
    title: str | None
    kind: str | None
    weight: Weight | None
    enforcement: int | None
    source: Source | None
    tags: Sequence[str] | None
    collection: str | None
    metadata: Mapping[str, Any] | None
    scope: ScopeInput | None
    entities: Sequence[EntityName] | None
    occurred_at: datetime | None
    valid_from: datetime | None
    valid_until: datetime | None
    external_id: str | None
    content: Required[str]
    memory_class: MemoryClass | None
    confidence: float | None
    supersedes: str | None
    propose: bool | None
    sensitive: bool | None
    idempotency_key: str | None


class MemoryUpdateInput(TypedDict, total=False):
    title: str | None
    kind: str | None
    weight: Weight | None
    enforcement: int | None
    source: Source | None
    tags: Sequence[str] | None
    collection: str | None
    metadata: Mapping[str, Any] | None
    scope: ScopeInput | None
    entities: Sequence[EntityName] | None
    occurred_at: datetime | None
    valid_from: datetime | None
    valid_until: datetime | None
    external_id: str | None
    content: str | None


class MemoryFilter(TypedDict, total=False):
    statuses: Sequence[MemoryStatus] | None
    classes: Sequence[MemoryClass] | None
    kinds: Sequence[str] | None
    weights: Sequence[Weight] | None
    sources: Sequence[Source] | None
    tags: Sequence[str] | None
    collection: str | None
    scopes: Sequence[ScopeInput] | None
    created_by: str | None
    entity: EntityName | None
    external_id: str | None
    session: str | None
    proposal_target: str | None
    min_confidence: float | None
    created_after: datetime | None
    created_before: datetime | None
    valid_at: datetime | None
    metadata: Mapping[str, Any] | None


class EntityFields(TypedDict, total=False):
    type: str | None
    external_id: str | None
    aliases: Sequence[str] | None
    properties: Mapping[str, Any] | None
    description: str | None
    priority: int | None


class EntityUpdateInput(TypedDict, total=False):
    type: str | None
    external_id: str | None
    aliases: Sequence[str] | None
    properties: Mapping[str, Any] | None
    description: str | None
    priority: int | None
    name: str | None


class StatementFields(TypedDict, total=False):
    confidence: float | None
    scope: ScopeInput | None
    valid_from: datetime | None
    valid_until: datetime | None
    propose: bool | None


class SessionFields(TypedDict, total=False):
    user: str | None
    summary: str | None
    goal: str | None
    plan: Sequence[str] | None
    open_items: Sequence[str] | None
    decisions: Sequence[str] | None
    propose: bool | None


class AuditFilter(TypedDict, total=False):
    actor: str | None
    action: str | None
    outcome: AuditOutcome | None
    target: str | None
    since: datetime | None
    until: datetime | None


class PolicyInput(TypedDict, total=False):
    hold_agent_writes: bool | None
    resemblance_threshold: float | None
    observation_half_life_days: float | None
    rule_half_life_days: float | None
    confidence_floor: float | None
    archive_faded: bool | None
    faded_below: float | None
    redact_secrets: bool | None
    keep_unanswered_questions: bool | None
    profile_mode: LearningMode | None
    entity_mode: LearningMode | None
    session_mode: LearningMode | None
    disabled_entity_tools: Sequence[EntityTool] | None
