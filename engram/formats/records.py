"""What an import brings, whichever system it comes from."""

from enum import StrEnum
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, model_validator

from engram.domain.drafts import MemoryDraft
from engram.domain.entities import EntityRef, EntityType, RelationType
from engram.domain.memory import MemoryClass, Scope
from engram.domain.values import (
    Confidence,
    Content,
    Id,
    Input,
    Json,
    JsonObject,
    Label,
    Moment,
    Name,
    Reason,
    Record,
    canonical_json,
)


class Format(StrEnum):
    """A kind of file that Engram imports."""

    ENGRAM = "engram"
    KNL = "knl"
    KOOG = "koog"
    OPENFANG = "openfang"
    MEM0 = "mem0"
    MCP = "mcp"
    CSV = "csv"
    JSONL = "jsonl"
    MARKDOWN = "markdown"


class ImportedClaim(Input):
    """A record that becomes a memory."""

    _identifying: ClassVar[set[str]]

    created_at: Moment | None = None
    external_id: Id | None = None

    @property
    def fingerprint(self) -> str:
        """The same on every run, wherever the record stands in its file.

        It holds the record's text, so only a digest of it may be stored.
        """
        fields = {"record", "created_at", "external_id", *self._identifying}
        return canonical_json(self.model_dump(mode="json", include=fields, exclude_none=True))


class ImportedMemory(MemoryDraft, ImportedClaim):
    _identifying: ClassVar = {"content", "scope", "subject", "entities"}

    record: Literal["memory"] = "memory"
    subject: EntityRef | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_unconfirmed(cls, data: Any) -> Any:
        """FACT means that a human of this workspace confirmed it, which no file can vouch for."""
        if isinstance(data, dict) and data.get("memory_class") == MemoryClass.FACT:
            binds = data.get("enforcement") is not None
            return {**data, "memory_class": MemoryClass.RULE if binds else MemoryClass.OBSERVATION}
        return data


class ImportedRelation(ImportedClaim):
    _identifying: ClassVar = {"source", "type", "target"}

    record: Literal["relation"] = "relation"
    source: EntityRef
    type: RelationType
    target: EntityRef
    properties: JsonObject = Field(default_factory=dict)
    confidence: Confidence | None = None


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


class ImportedEntity(Input):
    record: Literal["entity"] = "entity"
    name: Name
    type: EntityType | None = None
    properties: JsonObject = Field(default_factory=dict)
    created_at: Moment | None = None
    external_id: Id | None = None


class ImportedState(Input):
    """A key-value entry."""

    record: Literal["state"] = "state"
    agent: Name
    key: Id
    value: Json
    updated_at: Moment | None = None


Imported = Annotated[
    ImportedMemory | ImportedRelation | ImportedFact | ImportedEntity | ImportedState,
    Field(discriminator="record"),
]


class Place(Record):
    """Where a record stands. In a database's table, `line` is the row's id."""

    file: str
    table: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        if self.table:
            return f"{self.file}, table {self.table}" + (f", row {self.line}" if self.line else "")
        return f"{self.file}, line {self.line}" if self.line else self.file


class Found(Record):
    place: Place
    record: Imported


class Problem(Record):
    place: Place
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


Item = Found | Problem
