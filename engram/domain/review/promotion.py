"""Promotion from OBSERVATION to RULE to FACT, and the citations that argue for it."""

from datetime import datetime

from engram.domain.memories.confidence import INITIAL, confidence_at
from engram.domain.memories.memory import Adherence, Citation, Influence, Memory, MemoryClass
from engram.domain.review.policy import Policy

DEFAULT_ENFORCEMENT = 50
BINDING_ENFORCEMENT = 70

_CLASSES = list(MemoryClass)
_CITATION_WORTH = {
    Influence.DECISIVE: 3.0,
    Influence.CONTRIBUTING: 2.0,
    Influence.CONSIDERED: 0.5,
    Influence.IGNORED: 0.0,
}
_DEVIATION_WORTH = -1.0


def class_rank(memory_class: MemoryClass) -> int:
    return _CLASSES.index(memory_class)


def enforcement_for(memory_class: MemoryClass, wanted: int | None) -> int | None:
    """A rule that is confirmed as a FACT keeps its enforcement, and so keeps binding."""
    if memory_class is MemoryClass.OBSERVATION:
        return None
    if memory_class is MemoryClass.RULE:
        return wanted or DEFAULT_ENFORCEMENT
    return wanted


def reclassed(
    memory: Memory, to: MemoryClass, enforcement: int | None, now: datetime, policy: Policy
) -> Memory:
    """The new class's half-life runs from now, and only a climb can raise confidence."""
    confidence = confidence_at(memory, now, policy)
    bound = max if class_rank(to) >= class_rank(memory.memory_class) else min
    return memory.replace(
        memory_class=to,
        enforcement=enforcement_for(to, enforcement or memory.enforcement),
        base_confidence=bound(confidence, INITIAL[to]),
        evidence_at=now,
    )


def unconfirmed_class(fact: Memory) -> MemoryClass:
    return MemoryClass.RULE if fact.enforcement else MemoryClass.OBSERVATION


def is_binding(memory: Memory) -> bool:
    return (memory.enforcement or 0) >= BINDING_ENFORCEMENT


def with_citation(memory: Memory, citation: Citation) -> Memory:
    deviated = citation.adherence is Adherence.DEVIATED
    worth = _DEVIATION_WORTH if deviated else _CITATION_WORTH[citation.influence]
    return memory.replace(
        citation_count=memory.citation_count + 1,
        citation_score=memory.citation_score + worth,
        violation_count=memory.violation_count + citation.is_violation,
    )
