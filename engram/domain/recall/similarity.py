"""How alike two stored texts are, on the scale that the thresholds were measured on.

An English model puts any two Chinese texts close together, and any two Russian ones. So texts in
other languages are compared by the terms that they share.
"""

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass

from engram.domain.recall.languages import Language, guess, is_other_language
from engram.domain.recall.terms import NOT_ENGLISH, index_terms

COMPARED_CHARS = 1_000
"""About as much as a small model reads."""
_COMPARED_TERMS = 1_000


@dataclass(frozen=True)
class ModelProfile:
    """What is known about an embedding model's cosines."""

    multilingual: bool = True
    exponent: float = 1
    """Brings them to the default model's scale."""
    unrelated_cosine: float = 0

    def similarity(self, one: str, another: str, cosine: float) -> float:
        scaled = math.pow(cosine, self.exponent) if cosine > 0 else cosine
        if not (is_compared_by_terms(one) or is_compared_by_terms(another)):
            return scaled
        if is_english(one) or is_english(another):
            return scaled
        by_terms = self.by_terms(terms_of(one), terms_of(another))
        return max(scaled, by_terms) if self.multilingual else by_terms

    def by_terms(self, one: Set[str], another: Set[str]) -> float:
        """The root of the sets' cosine is spread much as the default model's cosine in English."""
        shared = len(one & another)
        likeness = shared and math.sqrt(shared / math.sqrt(len(one) * len(another)))
        return self.unrelated_cosine + (1 - self.unrelated_cosine) * likeness

    def cosine_at(self, similarity: float) -> float:
        return math.pow(similarity, 1 / self.exponent)


def is_compared_by_terms(text: str) -> bool:
    return is_other_language(text[:COMPARED_CHARS])


def is_english(text: str) -> bool:
    """One that shows no sign of its language is taken to be in that of the other text."""
    return guess(text[:COMPARED_CHARS]).language is Language.ENGLISH


def terms_of(text: str) -> frozenset[str]:
    return compared(index_terms(text[:COMPARED_CHARS], as_not_english=True).split())


def compared(terms: Sequence[str]) -> frozenset[str]:
    return frozenset(terms[:_COMPARED_TERMS]) - {NOT_ENGLISH}
