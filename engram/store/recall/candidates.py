"""What a search gathers, whether from Neo4j or from the process's own index."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from engram.domain.memories.memory import MemoryClass, Weight
from engram.domain.recall.question import Question
from engram.domain.recall.ranking import Turn

_CODE_BOOST = 20


class Summary(msgspec.Struct, array_like=True, gc=False):
    """What ranking reads of a memory, as `search.summary` returns it. Times are in seconds."""

    id: str
    terms: str
    memory_class: MemoryClass
    weight: Weight
    base_confidence: float
    evidence_at: int
    dated_at: int
    turn: Turn | None


class Lead(NamedTuple):
    """An entity that the best candidates share, or that the question names."""

    name: str
    phrase: str | None
    """The question's words for it."""
    degree: int
    memory_ids: list[str]


class Gathered(NamedTuple):
    summaries: Sequence[tuple[Summary, float | None]]
    """Each with its cosine to the question."""
    leads: list[Lead]


def boosts_of(question: Question) -> dict[str, int]:
    return {term: _CODE_BOOST if term in question.codes else 1 for term in question.terms}
