"""What an import brings, whichever system it comes from."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Annotated, ClassVar, Literal, get_args

from pydantic import Field, field_validator

from engram.domain.errors import InvalidInput
from engram.domain.knowledge.entities import EntityRef
from engram.domain.knowledge.entity_drafts import EntityDraft
from engram.domain.knowledge.facts import Cardinality, ConceptDraft, fact_claim
from engram.domain.knowledge.statements import RelationDraft
from engram.domain.memories.drafts import Claim, MemoryDraft
from engram.domain.memories.memory import UNDER_HEADINGS, MemoryClass, Scope
from engram.domain.memories.origin import Place, Printable
from engram.domain.values import (
    Content,
    Id,
    Input,
    Json,
    Label,
    Moment,
    Name,
    Reason,
    Record,
    canonical_json,
    normalise,
)
from engram.formats.own_fields import changes_on_saving

# A note's headings or an event's time. Any other could pose as a turn or as a profile's field.
_Distinction = Annotated[
    str, Field(pattern=rf"^({UNDER_HEADINGS}[0-9a-f]{{32}}|[0-9-]{{10}}T[0-9:.]{{8,15}}\+00:00)$")
]


def distinction_under(headings: Iterable[str]) -> str:
    """A digest, because no secret is ever redacted from a distinction."""
    path = canonical_json([normalise(heading) for heading in headings])
    return f"{UNDER_HEADINGS}{hashlib.sha256(path.encode()).hexdigest()[:32]}"


class ImportedClaim(Input):
    """A record that becomes a memory."""

    _identifying: ClassVar[set[str]]

    created_at: Moment | None = None
    dated: Moment | None = None
    """A date under another name. It stands in for `created_at`, but is not in the fingerprint."""
    external_id: Id | None = None
    by_user: bool = False
    """The end user in whose scope it is said it, and not the team about them."""
    within: Scope | None = None

    @property
    def fingerprint(self) -> str:
        """The same on every run, wherever the record stands in its file.

        It holds the record's text, so only a digest of it may be stored.
        """
        fields = {"record", "created_at", "external_id", "within", *self._identifying}
        return canonical_json(self.model_dump(mode="json", include=fields, exclude_none=True))


class ImportedMemory(MemoryDraft, ImportedClaim):
    _identifying: ClassVar = {"content", "scope", "subject", "entities", "distinction"}

    record: Literal["memory"] = "memory"
    subject: EntityRef | None = None
    distinction: _Distinction | None = None

    def claim(self) -> Claim:
        """FACT means that a human of this workspace confirmed it, which no file can vouch for."""
        fields = {name: value for name, value in self if name in Claim.model_fields}
        claim = Claim.model_construct(self.model_fields_set & fields.keys(), **fields)
        if self.memory_class is not MemoryClass.FACT:
            return claim
        unconfirmed = MemoryClass.RULE if self.enforcement else MemoryClass.OBSERVATION
        return claim.replace(memory_class=unconfirmed)


class ImportedRelation(RelationDraft, ImportedClaim):
    _identifying: ClassVar = {"source", "type", "target", "scope"}

    record: Literal["relation"] = "relation"

    @field_validator("source", "target")
    @classmethod
    def _has_a_name(cls, end: EntityRef) -> EntityRef:
        if end.name is None:
            raise ValueError("needs a name")
        return end


class ImportedFact(ImportedClaim):
    """One value of a concept. Values of a single concept come oldest first."""

    _identifying: ClassVar = {"concept", "subject", "scope", "value"}

    record: Literal["fact"] = "fact"
    concept: Label
    description: Reason = ""
    multiple: bool
    subject: Name | None = None
    scope: Scope
    value: Content
    sensitive: bool = False

    @property
    def concept_draft(self) -> ConceptDraft:
        cardinality = Cardinality.MULTIPLE if self.multiple else Cardinality.SINGLE
        return ConceptDraft(
            keyword=self.concept, description=self.description, cardinality=cardinality
        )

    def claim(self) -> Claim:
        subject = EntityRef(name=self.subject) if self.subject else None
        claim = fact_claim(self.concept_draft, self.value, subject, self.scope)
        return claim.replace(sensitive=self.sensitive)


class ImportedEntity(EntityDraft):
    record: Literal["entity"] = "entity"
    created_at: Moment | None = None

    def draft(self) -> EntityDraft:
        """With only the fields that have a value, so that it clears none of a known entity's."""
        given = self.given().items()
        return EntityDraft(**{n: v for n, v in given if v and n in EntityDraft.model_fields})


class ImportedState(Input):
    """A key-value entry."""

    record: Literal["state"] = "state"
    agent: Name
    key: Id
    value: Json
    sensitive: bool = False
    updated_at: Moment | None = None


Imported = ImportedMemory | ImportedRelation | ImportedFact | ImportedEntity | ImportedState
_SHAPES: dict[str, type[Imported]] = {
    shape.model_fields["record"].default: shape for shape in get_args(Imported)
}


def parse_record(fields: object) -> Imported:
    """One of the `records` of `POST /api/import`."""
    if not isinstance(fields, dict) or not (shape := _SHAPES.get(str(fields.get("record")))):
        raise InvalidInput(f"record: must be one of {', '.join(_SHAPES)}", field="record")
    return shape.parse(fields)


class Found(Record):
    place: Place
    record: Annotated[Imported, Field(discriminator="record")]
    earlier: tuple[str, ...] = ()
    """Digests of the fingerprints of the notes that release 0.1.0 made of the same lines."""
    is_directive: bool = False
    """It stands in an agent's instruction file, and says what to do."""


class _Message(Record):
    place: Place
    message: Printable

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class Problem(_Message):
    """Something of a file that should have been imported, and was not."""


class Remark(_Message):
    """What a user should know of how a file was read. It is no error."""


Item = Found | Problem | Remark


def kept_apart(items: Iterable[Item]) -> Iterator[Item]:
    """A text that comes again, but with another title, date or metadata, is no repeat."""
    first: dict[int, int] = {}
    for item in items:
        memory = item.record if isinstance(item, Found) else None
        if isinstance(memory, ImportedMemory) and memory.distinction is None:
            text = (normalise(memory.content), memory.scope, memory.subject, memory.entities)
            own = {n: value for n, value in memory.metadata.items() if not changes_on_saving(n)}
            context = [memory.title or "", str(memory.occurred_at), canonical_json(own)]
            if first.setdefault(hash(text), hash(tuple(context))) != hash(tuple(context)):
                item = item.replace(record=memory.replace(distinction=distinction_under(context)))
        yield item
