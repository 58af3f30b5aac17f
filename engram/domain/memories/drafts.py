"""What callers send to write, edit and find memories."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from engram.domain import limits
from engram.domain.knowledge.entities import EntityRef, RelationType
from engram.domain.memories.memory import (
    WHOLE_WORKSPACE,
    Adherence,
    Influence,
    MemoryClass,
    Scope,
    Source,
    Status,
    Weight,
)
from engram.domain.memories.origin import Origin
from engram.domain.values import (
    Confidence,
    Content,
    Enforcement,
    Id,
    Input,
    JsonObject,
    Label,
    Moment,
    Name,
    Reason,
    Title,
)

Tags = Annotated[
    tuple[Name, ...],
    Field(max_length=limits.TAGS),
    AfterValidator(lambda tags: tuple(dict.fromkeys(tags))),
]
EntityRefs = Annotated[tuple[EntityRef, ...], Field(max_length=limits.ENTITIES)]
ONLY_FOR_RULES = "an OBSERVATION has none; make it a RULE"


class MemoryDraft(Input):
    content: Content
    title: Title | None = None
    supersedes: Id | None = None
    memory_class: MemoryClass = MemoryClass.OBSERVATION
    kind: Label = "note"
    weight: Weight = Weight.LOW
    enforcement: Enforcement | None = None
    confidence: Confidence | None = None
    source: Source | None = None
    tags: Tags = ()
    collection: Name = "semantic"
    metadata: JsonObject = Field(default_factory=dict)
    scope: Scope = WHOLE_WORKSPACE
    entities: EntityRefs = ()
    occurred_at: Moment | None = None
    valid_from: Moment | None = None
    valid_until: Moment | None = None
    propose: bool = False
    sensitive: bool = False
    external_id: Id | None = None
    idempotency_key: Id | None = None

    @field_validator("enforcement")
    @classmethod
    def _is_for_a_rule(cls, value: int | None, info: ValidationInfo) -> int | None:
        is_observation = info.data.get("memory_class") is MemoryClass.OBSERVATION
        # A replacement may yet take its target's class.
        if value is not None and is_observation and not info.data.get("supersedes"):
            raise ValueError(ONLY_FOR_RULES)
        return value

    @field_validator("valid_until")
    @classmethod
    def _ends_after_it_starts(cls, end: datetime | None, info: ValidationInfo) -> datetime | None:
        start = info.data.get("valid_from")
        if start and end and end <= start:
            raise ValueError("must be later than validFrom")
        return end


class Claim(MemoryDraft):
    """A draft with the parts that only Engram's own operations set. `Memory` explains them."""

    within: Scope | None = None
    by_user: bool = False
    subject: EntityRef | None = None
    object: EntityRef | None = None
    relation_type: RelationType | None = None
    concept: Label | None = None
    session: Name | None = None
    speaker: Name | None = None
    turn_index: int | None = None
    derived_from: tuple[Id, ...] = ()
    slot: str | None = None
    distinction: str | None = None
    created_at: Moment | None = None
    """The original time of an imported memory."""
    origins: tuple[Origin, ...] = ()
    search_context: str = ""
    """More words to find it by, such as the question that a turn answers."""


class MemoryEdit(Input):
    """Only the fields that are given change. Null clears those that are optional."""

    content: Content | None = None
    title: Title | None = None
    kind: Label | None = None
    weight: Weight | None = None
    enforcement: Enforcement | None = None
    source: Source | None = None
    tags: Tags | None = None
    collection: Name | None = None
    metadata: JsonObject | None = None
    scope: Scope | None = None
    entities: EntityRefs | None = None
    occurred_at: Moment | None = None
    valid_from: Moment | None = None
    valid_until: Moment | None = None
    external_id: Id | None = None

    @field_validator(
        "content", "kind", "weight", "source", "tags", "collection", "metadata", "scope", "entities"
    )
    @classmethod
    def _is_not_cleared(cls, value: Any) -> Any:
        if value is None:
            raise ValueError("can't be null; leave it out to keep it")
        return value


_FEW = Field(max_length=limits.FILTER_VALUES)


class MemoryFilter(Input):
    """Every given field must hold. A list matches any of its values, but `tags` matches all."""

    statuses: Annotated[tuple[Status, ...], _FEW] = ()
    classes: Annotated[tuple[MemoryClass, ...], _FEW] = ()
    kinds: Annotated[tuple[Label, ...], _FEW] = ()
    weights: Annotated[tuple[Weight, ...], _FEW] = ()
    sources: Annotated[tuple[Source, ...], _FEW] = ()
    scopes: Annotated[tuple[Scope, ...], _FEW] = ()
    tags: Tags = ()
    collection: Name | None = None
    created_by: Id | None = None
    entity: Id | None = None
    external_id: Id | None = None
    session: Name | None = None
    proposal_target: Id | None = None
    min_confidence: Confidence | None = None
    created_after: Moment | None = None
    created_before: Moment | None = None
    valid_at: Moment | None = None
    metadata: JsonObject = Field(default_factory=dict)


class ClassChange(Input):
    to: MemoryClass
    enforcement: Enforcement | None = None
    reason: Reason | None = None


class CitationDraft(Input):
    memory: Id
    influence: Influence = Influence.CONTRIBUTING
    adherence: Adherence = Adherence.FOLLOWED
    note: Reason | None = None
