"""How entities are named and matched."""

import re
from enum import StrEnum
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from engram.domain.values import Id, Input, Label, Name, Record, normalise

BUILT_IN_TYPES = frozenset(
    {"person", "organization", "project", "concept", "event", "location", "document", "tool"}
)
DEFAULT_TYPE = "concept"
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


def _canonical_relation(text: str) -> str:
    built_in = re.sub("[ -]", "_", normalise(text))
    return built_in if built_in in BUILT_IN_RELATIONS else text


EntityType = Annotated[Label, AfterValidator(_canonical_type)]
RelationType = Annotated[Name, AfterValidator(_canonical_relation)]


class EntityRef(Input):
    """An entity by id, or by name. A name that is new creates the entity."""

    id: Id | None = None
    name: Name | None = None
    type: EntityType | None = None

    @model_validator(mode="after")
    def _is_identified(self) -> Self:
        if self.id is None and self.name is None:
            raise ValueError("needs an id or a name")
        return self


class EntitySummary(Record):
    id: str
    name: str
    type: str


class Link(StrEnum):
    """How a memory concerns an entity: as its subject, in passing, or as a relation's far end."""

    ABOUT = "ABOUT"
    MENTIONS = "MENTIONS"
    HAS_OBJECT = "HAS_OBJECT"


class Attachment(EntitySummary):
    link: Link
    inferred: bool = False
    """Found in the text, not listed by the writer."""


def phrase_of(name: str) -> str:
    """A name as `phrases_in` would find it in running text."""
    return " ".join(_WORD.findall(normalise(name)))


def phrases_in(text: str) -> set[str]:
    """Every short run of words that could be an entity's name."""
    words = _WORD.findall(normalise(text))
    runs = {
        " ".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, _LONGEST_MENTION + 1)
    }
    return {run for run in runs if len(run) > 1}
