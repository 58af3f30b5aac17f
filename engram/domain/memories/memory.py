"""The one shape of every claim, and what its history is made of."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from pydantic import model_validator

from engram.domain.access.permissions import Principal
from engram.domain.knowledge.entities import Attachment, Link
from engram.domain.memories.origin import Origin
from engram.domain.values import Input, Name, Record, canonical_json, normalise

UNDER_HEADINGS = "headings:"
"""Begins the `distinction` of an imported note. Its text means the same wherever it stood."""


class MemoryClass(StrEnum):
    """How settled a memory is. FACT means that a human confirmed it."""

    OBSERVATION = "OBSERVATION"
    RULE = "RULE"
    FACT = "FACT"


class Status(StrEnum):
    """Where a memory is in its life. Only ACTIVE memories are recalled."""

    PROPOSED = "PROPOSED"
    ACTIVE = "ACTIVE"
    REJECTED = "REJECTED"
    SUPERSEDED = "SUPERSEDED"
    ARCHIVED = "ARCHIVED"
    MERGED = "MERGED"


class Weight(StrEnum):
    """How much a memory matters."""

    LOW = "LOW"
    HIGH = "HIGH"
    CRITICAL = "CRITICAL"


class Source(StrEnum):
    """Where a memory's content came from."""

    USER_PROVIDED = "USER_PROVIDED"
    OBSERVATION = "OBSERVATION"
    CONVERSATION = "CONVERSATION"
    DOCUMENT = "DOCUMENT"
    INFERENCE = "INFERENCE"
    SYSTEM = "SYSTEM"


class ScopeType(StrEnum):
    """What a memory is relevant to. A USER's is also private to that end user."""

    WORKSPACE = "WORKSPACE"
    PRODUCT = "PRODUCT"
    FEATURE = "FEATURE"
    AGENT = "AGENT"
    USER = "USER"
    SESSION = "SESSION"


class Scope(Input):
    type: ScopeType = ScopeType.WORKSPACE
    name: Name | None = None

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        if (self.type is ScopeType.WORKSPACE) != (self.name is None):
            raise ValueError("needs a name, except for the WORKSPACE scope, which takes none")
        return self

    @classmethod
    def of_user(cls, user: str) -> Self:
        return cls(type=ScopeType.USER, name=user)

    @property
    def user(self) -> str | None:
        return self.name if self.type is ScopeType.USER else None

    @property
    def key(self) -> str:
        return f"{self.type}:{self.name or ''}"


WHOLE_WORKSPACE = Scope()


class ProposalAction(StrEnum):
    """What approving a proposal does."""

    CREATE = "CREATE"
    SUPERSEDE = "SUPERSEDE"
    EDIT = "EDIT"
    ARCHIVE = "ARCHIVE"
    ERASE = "ERASE"


class Proposal(Record):
    action: ProposalAction
    reason: str
    target_id: str | None = None
    target_version: int | None = None

    @property
    def changes_target(self) -> bool:
        """Such a proposal is a copy that carries a change. It never becomes active itself."""
        return self.action is ProposalAction.EDIT or self.removes_target

    @property
    def removes_target(self) -> bool:
        return self.action in (ProposalAction.ARCHIVE, ProposalAction.ERASE)


def searchable_text(title: str | None, content: str) -> str:
    return f"{title}\n{content}" if title else content


class Memory(Record):
    id: str
    version: int = 1
    status: Status

    title: str | None = None
    content: str
    memory_class: MemoryClass
    kind: str
    weight: Weight
    enforcement: int | None = None
    source: Source
    tags: tuple[str, ...] = ()
    collection: str
    metadata: dict[str, Any]
    scope: Scope
    within: Scope | None = None
    """The scope that a narrowed caller named. `scope` is then the user's."""
    by_user: bool = False
    """A narrowed caller wrote it. Otherwise one in a user's scope is the team's word about them."""
    external_id: str | None = None
    origins: tuple[Origin, ...] = ()
    """The imported files that hold it. They change without a new version."""
    entities: tuple[Attachment, ...] = ()
    sensitive: bool = False

    base_confidence: float
    evidence_at: datetime

    occurred_at: datetime | None = None
    valid_from: datetime | None = None
    valid_until: datetime | None = None

    created_at: datetime
    created_by: Principal
    on_behalf_of: Principal | None = None
    updated_at: datetime
    updated_by: Principal
    idempotency_key: str | None = None
    salt: str
    """Blinds the audit log's commitments, and is erased with the content."""

    proposal: Proposal | None = None
    """Kept until approval, so that archiving and restoring can't skip the review."""
    rejection_reason: str | None = None
    supersedes_id: str | None = None
    replaced_by_id: str | None = None

    concept: str | None = None
    relation_type: str | None = None
    session: str | None = None
    speaker: str | None = None
    turn_index: int | None = None
    derived_from: tuple[str, ...] = ()
    slot: str | None = None
    """At most one active memory holds a slot: the next one supersedes it."""
    distinction: str | None = None
    """Keeps equal texts apart, such as two turns that both say "Thanks!"."""

    access_count: int = 0
    last_accessed_at: datetime | None = None
    citation_count: int = 0
    citation_score: float = 0
    violation_count: int = 0

    @property
    def user(self) -> str | None:
        """The end user whose own it is."""
        return self.scope.user

    @property
    def is_settled(self) -> bool:
        return self.memory_class is not MemoryClass.OBSERVATION

    @property
    def has_left_its_files(self) -> bool:
        return bool(self.origins) and all(origin.removed for origin in self.origins)

    @property
    def listed_entities(self) -> tuple[Attachment, ...]:
        return tuple(entity for entity in self.entities if not entity.inferred)

    @property
    def subject(self) -> Attachment | None:
        return next((entity for entity in self.entities if entity.link is Link.ABOUT), None)

    @property
    def object(self) -> Attachment | None:
        return next((entity for entity in self.entities if entity.link is Link.HAS_OBJECT), None)

    @property
    def ends(self) -> list[Attachment]:
        """A fact's subject, or a relation's two ends. No edit moves them."""
        is_structured = self.concept or self.relation_type
        return [end for end in (self.subject, self.object) if end and is_structured]

    @property
    def duplicate_key(self) -> str:
        """Equal for two memories exactly when one is a duplicate of the other."""
        if self.relation_type and self.subject and self.object:
            # Not by its text, which calls the two ends by the names that they had then.
            ends = [self.subject.id, self.object.id]
            return canonical_json([normalise(self.relation_type), self.scope.key, ends])
        # A slot's value can be corrected in letter case alone.
        text = self.content if self.slot else normalise(self.content)
        entity_ids = sorted({entity.id for entity in self.listed_entities})
        return canonical_json([text, self.scope.key, entity_ids, self.concept, self.distinction])

    @property
    def rejection_key(self) -> str:
        """What a rejection bars: the text, whatever its entities, except for another person."""
        return self._rejection_key_at(self._place)

    @property
    def rejection_keys(self) -> list[str]:
        """Those whose rejection bars it. A date doesn't make a rejected text new."""
        if self._place is None or self.turn_index is not None or self.slot:
            return [self.rejection_key]
        return [self.rejection_key, self._rejection_key_at(None)]

    @property
    def text(self) -> str:
        return searchable_text(self.title, self.content)

    def is_valid_at(self, moment: datetime) -> bool:
        has_begun = self.valid_from is None or self.valid_from <= moment
        return has_begun and not self.is_expired(moment)

    def is_expired(self, moment: datetime) -> bool:
        return self.valid_until is not None and self.valid_until <= moment

    @property
    def _place(self) -> str | None:
        return None if (self.distinction or "").startswith(UNDER_HEADINGS) else self.distinction

    def _rejection_key_at(self, place: str | None) -> str:
        personal = self.scope.type in (ScopeType.USER, ScopeType.SESSION)
        scope = self.scope.key if personal else None
        # A concept's value, such as "yes", says nothing without its question.
        question = [self.concept, self.subject and self.subject.id] if self.concept else None
        return canonical_json([normalise(self.content), scope, question or place])


class Written(Record):
    """The result of a write or an edit. When it was held, `memory` is the proposal."""

    memory: Memory
    created: bool = False
    redacted: tuple[str, ...] = ()
    """The kinds of secret that were taken out."""
    warning: str | None = None
    """What went otherwise than the writer may expect."""


class Revision(Record):
    """A memory as it read until `replaced_at`."""

    memory: Memory
    replaced_at: datetime


class Event(Record):
    """Something that happened to one memory."""

    id: str
    memory_id: str
    at: datetime
    by: Principal
    on_behalf_of: Principal | None = None
    user: str | None = None
    """The end user to whom its caller was narrowed."""


class Promotion(Event):
    from_class: MemoryClass
    to_class: MemoryClass
    enforcement: int | None = None
    reason: str | None = None


class Evidence(Event):
    supports: bool
    confidence_before: float
    confidence_after: float
    note: str | None = None
    undone_at: datetime | None = None
    """From then on it no longer counts."""


class Influence(StrEnum):
    """How much a cited memory shaped the agent's work."""

    DECISIVE = "DECISIVE"
    CONTRIBUTING = "CONTRIBUTING"
    CONSIDERED = "CONSIDERED"
    IGNORED = "IGNORED"


class Adherence(StrEnum):
    """Whether the agent did as a cited memory says."""

    FOLLOWED = "FOLLOWED"
    DEVIATED = "DEVIATED"


class Citation(Event):
    influence: Influence
    adherence: Adherence
    is_violation: bool
    note: str | None = None
