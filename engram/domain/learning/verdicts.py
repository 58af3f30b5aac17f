"""What a model's verdict on an older and a newer memory may do. A small model's is often wrong."""

from engram.domain.learning import grounding
from engram.domain.memories.memory import Memory
from engram.domain.recall.updates.ordering import POSSIBLE
from engram.domain.recall.updates.signals import log_odds, signals
from engram.domain.review.near_matches import NearMatchKind, kind_of


def as_sentence(memory: Memory) -> str:
    """An entity's fact may leave its subject to its title."""
    has_title = memory.title and memory.title not in memory.content
    return f"{memory.title}: {memory.content}" if has_title else memory.content


def wording_allows_change(older: str, newer: str, similarity: float) -> bool:
    found = signals(older, newer)
    return found is not None and log_odds(found, similarity) >= POSSIBLE


def wording_allows_repeat(older: str, newer: str) -> bool:
    is_alike = kind_of(older, newer) is NearMatchKind.DUPLICATE
    return is_alike and grounding.repeats(newer, [older], other_words=1)
