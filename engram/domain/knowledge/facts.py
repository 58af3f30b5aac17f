"""Facts by concept. A concept is a question, and each of a subject's answers is one memory."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from engram.domain import limits
from engram.domain.errors import InvalidState
from engram.domain.knowledge.entities import Entity, EntityRef
from engram.domain.memories.drafts import Claim
from engram.domain.memories.memory import Memory, Scope
from engram.domain.review import promotion
from engram.domain.values import (
    Confidence,
    Content,
    Id,
    Input,
    Label,
    Reason,
    Record,
    canonical_json,
)

_LEAST_RELATED = 0.25
_ABOUT_AS_GOOD = 0.08
_FEW = Field(max_length=limits.FILTER_VALUES)


class Cardinality(StrEnum):
    """Whether a new value replaces the earlier one, or joins it."""

    SINGLE = "SINGLE"
    MULTIPLE = "MULTIPLE"


class ConceptDraft(Input):
    keyword: Label
    description: Reason = ""
    cardinality: Cardinality | None = None


class Concept(Record):
    id: str
    keyword: str
    description: str = ""
    cardinality: Cardinality
    implicit: bool = False
    """It exists only because a fact named it, and is erased with its last fact."""
    user: str | None = None
    """The end user whose own it is. None means the team's."""
    created_at: datetime

    @property
    def text(self) -> str:
        """What its meaning is taken from."""
        return f"{_in_words(self.keyword)}\n{self.description}".strip()

    def require(self, cardinality: Cardinality | None, field: str) -> None:
        if cardinality not in (None, self.cardinality):
            raise InvalidState(f"{field}: this concept is {self.cardinality}", field=field)


class FactDraft(Input):
    concept: ConceptDraft
    values: Annotated[tuple[Content, ...], Field(min_length=1, max_length=limits.BATCH)]
    subject: EntityRef | None = None
    scope: Scope = Field(default_factory=Scope)
    confidence: Confidence | None = None
    sensitive: bool = False
    propose: bool = False


class FactQuery(Input):
    concept: Label | None = None
    description: Content | None = None
    subjects: Annotated[tuple[Id, ...], _FEW] = ()
    scopes: Annotated[tuple[Scope, ...], _FEW] = ()
    include_overridden: bool = False


class Fact(Record):
    """One subject's answer to one concept in one scope. Without a subject it is for everything."""

    concept: Concept
    subject: Entity | None
    scope: Scope
    memories: tuple[Memory, ...]

    @property
    def values(self) -> list[str]:
        return [memory.content for memory in self.memories]

    @property
    def rank(self) -> float:
        return self.subject.priority if self.subject else float("-inf")

    @property
    def class_rank(self) -> int:
        return max(promotion.class_rank(memory.memory_class) for memory in self.memories)


def fact_claim(
    concept: ConceptDraft, value: str, subject: EntityRef | None = None, scope: Scope | None = None
) -> Claim:
    """The value alone is the content, so that an edit of the memory edits the value."""
    scope = scope or Scope()
    question = _in_words(concept.keyword)
    is_single = concept.cardinality is Cardinality.SINGLE
    return Claim(
        kind="concept-fact",
        title=(f"{subject.name}: {question}" if subject else question)[: limits.TITLE_CHARS],
        content=value,
        concept=concept.keyword,
        subject=subject,
        scope=scope,
        slot=fact_slot(scope, concept.keyword) if is_single else None,
        search_context=concept.description,
    )


def fact_slot(scope: Scope, keyword: str) -> str:
    return canonical_json(["concept", scope.key, keyword])


def prevailing(facts: Iterable[Fact], users: Container[str | None]) -> list[Fact]:
    """A SINGLE answer gives way to one of a higher priority, if that is at least as settled.

    Otherwise any writer could hide a confirmed FACT behind a subject of its own. An end user's
    answer hides only their own, unless they are among the `users` who were asked about.
    """
    facts = list(facts)
    highest: dict[tuple[str, int, str | None], float] = defaultdict(lambda: float("-inf"))
    for fact in facts:
        limited_to = None if fact.scope.user in users else fact.scope.user
        for class_rank in range(fact.class_rank + 1):
            key = (fact.concept.id, class_rank, limited_to)
            highest[key] = max(highest[key], fact.rank)
    return [
        fact
        for fact in facts
        if fact.concept.cardinality is Cardinality.MULTIPLE
        or all(
            fact.rank >= highest[fact.concept.id, fact.class_rank, user]
            for user in (None, fact.scope.user)
        )
    ]


def closest(cosines: Mapping[str, float], unrelated: float) -> list[str]:
    """The concepts that a description means: the best, if it is related, and any about as good."""
    scores = {
        keyword: (cosine - unrelated) / (1 - unrelated) for keyword, cosine in cosines.items()
    }
    least = max(_LEAST_RELATED, max(scores.values(), default=0) - _ABOUT_AS_GOOD)
    return sorted((k for k in scores if scores[k] >= least), key=lambda k: -scores[k])


def _in_words(keyword: str) -> str:
    return keyword.replace("_", " ").replace("-", " ").strip() or keyword
