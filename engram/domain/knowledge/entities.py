"""How entities are named and matched."""

import re
import unicodedata
from collections.abc import Container, Iterable
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from engram.domain.values import Id, Input, Label, Name, Record, normalise

BUILT_IN_TYPES = frozenset(
    {"person", "organization", "project", "concept", "event", "location", "document", "tool"}
)
DEFAULT_TYPE = "concept"
SHORTENED_TYPES = ("person", "organization")
"""A write may call these by a part of their name. "Python" is not short for "Python SDK"."""
_TYPE_SYNONYMS = {"company": "organization", "organisation": "organization"}

BUILT_IN_RELATIONS = frozenset(
    {
        "works_at",
        "knows_about",
        "related_to",
        "depends_on",
        "owned_by",
        "created_by",
        "located_in",
        "part_of",
        "uses",
        "produces",
    }
)

# Han and kana are written without spaces, so there each character counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_LETTERS = rf"[^\W{_UNSPACED}]+"
_WORD = re.compile(rf"[{_UNSPACED}]|{_LETTERS}(?:[-.]{_LETTERS})*[+#]*")
_LONGEST_MENTION = 5


def _canonical_type(label: str) -> str:
    return _TYPE_SYNONYMS.get(label, label)


def canonical_relation(text: str) -> str:
    built_in = re.sub("[ -]", "_", normalise(text))
    return built_in if built_in in BUILT_IN_RELATIONS else text


EntityType = Annotated[Label, AfterValidator(_canonical_type)]
RelationType = Annotated[Name, AfterValidator(canonical_relation)]


class EntityRef(Input):
    """An entity by either id, or by name. A name that is new creates the entity."""

    id: Id | None = None
    external_id: Id | None = None
    name: Name | None = None
    type: EntityType | None = None

    @model_validator(mode="after")
    def _is_identified(self) -> Self:
        if not (self.id or self.external_id or self.name):
            raise ValueError("needs an id, an externalId or a name")
        return self


class EntitySummary(Record):
    id: str
    name: str
    type: str
    user: str | None = None
    """The end user whose own it is. None means the team's."""


class Alias(Record):
    """Another way to call an entity. One that a merge left behind has all that the other had."""

    name: str
    type: str | None = None
    former_id: str | None = None
    external_id: str | None = None


class Entity(EntitySummary):
    version: int = 1
    external_id: str | None = None
    aliases: tuple[Alias, ...] = ()
    properties: dict[str, Any] = Field(default_factory=dict)
    description: str | None = None
    priority: int = 0
    implicit: bool = False
    """It exists only because a memory named it, and is erased with its last memory."""
    created_at: datetime
    updated_at: datetime

    @property
    def identifiers(self) -> list[Alias]:
        """Its own name and external id, and then its aliases."""
        return [Alias(name=self.name, external_id=self.external_id), *self.aliases]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(called.name for called in self.identifiers))

    @property
    def external_ids(self) -> set[str]:
        return {called.external_id for called in self.identifiers if called.external_id}


class Link(StrEnum):
    """How a memory concerns an entity: as its subject, in passing, or as a relation's far end."""

    ABOUT = "ABOUT"
    MENTIONS = "MENTIONS"
    HAS_OBJECT = "HAS_OBJECT"


class Attachment(EntitySummary):
    link: Link
    inferred: bool = False
    """Found in the text, not listed by the writer."""


def is_named(entity: EntitySummary, references: Iterable[EntityRef]) -> bool:
    """By its id or its present name."""
    called = {normalise(it.id or it.name or "") for it in references}
    return not called.isdisjoint({entity.id, normalise(entity.name)})


def edge_type(relation_type: str) -> str:
    """Only built-in types become edge types, so that callers can't use up Neo4j's supply."""
    return relation_type.upper() if relation_type in BUILT_IN_RELATIONS else "RELATED_TO"


def slot_about(subject_id: str, slot: str) -> str:
    """Each subject has slots of its own."""
    return f"{subject_id}:{slot}"


def phrase_of(name: str) -> str:
    """A name as `phrases_in` would find it in running text."""
    return " ".join(words_in(name))


def longest_word(name: str) -> str:
    """Every text that names it holds this, once both are in lower case."""
    lowered = unicodedata.normalize("NFC", name).lower()
    return str(max(re.findall(r"\w+", lowered), key=len, default=lowered))


def words_in(text: str) -> list[str]:
    return _WORD.findall(normalise(text))


def phrases_in(text: str, first_words: Container[str] | None = None) -> set[str]:
    """Every short run of words that could be an entity's name, or those with these first words."""
    words = words_in(text)
    runs = {
        " ".join(words[start : start + length])
        for start, word in enumerate(words)
        if first_words is None or word in first_words
        for length in range(1, _LONGEST_MENTION + 1)
    }
    return {run for run in runs if len(run) > 1}
