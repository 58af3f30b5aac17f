"""A memory's class, enforcement and weight: what makes it bind agents, and keeps them off it."""

from collections.abc import Iterable
from datetime import datetime

from engram.domain.memories.memory import Memory, MemoryClass, Weight
from engram.domain.review.policy import Policy
from engram.domain.review.promotion import DEFAULT_ENFORCEMENT, class_rank, reclassed

FIELDS = frozenset({"memory_class", "enforcement", "weight"})

_WEIGHTS = list(Weight)


def is_protected(memory: Memory) -> bool:
    return memory.is_settled or memory.weight is Weight.CRITICAL


def weight_rank(weight: Weight) -> int:
    return _WEIGHTS.index(weight)


def adds_protection(memory: Memory, duplicate: Memory) -> bool:
    """Whether a text that is written again asks for more than it has. A default asks nothing."""
    return (
        class_rank(memory.memory_class) > class_rank(duplicate.memory_class)
        or (memory.enforcement or 0) > max(duplicate.enforcement or 0, DEFAULT_ENFORCEMENT)
        or (memory.weight is Weight.CRITICAL and duplicate.weight is not Weight.CRITICAL)
    )


def with_protection_of(
    memory: Memory, others: Iterable[Memory], now: datetime, policy: Policy
) -> Memory:
    """The highest class, enforcement and weight that any of them has."""
    everyone = [memory, *others]
    to = max((each.memory_class for each in everyone), key=class_rank)
    enforcement = max(each.enforcement or 0 for each in everyone) or None
    if to is not memory.memory_class:
        memory = reclassed(memory, to, enforcement, now, policy)
    weight = max((each.weight for each in everyone), key=weight_rank)
    return memory.replace(enforcement=enforcement, weight=weight)


def unconfirmed(memory: Memory) -> Memory:
    """The most that it hands on to a text which no admin has confirmed."""
    if memory.memory_class is not MemoryClass.FACT:
        return memory
    enforcement = memory.enforcement or DEFAULT_ENFORCEMENT
    return memory.replace(memory_class=MemoryClass.RULE, enforcement=enforcement)
