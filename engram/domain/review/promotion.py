"""Promotion from OBSERVATION to RULE to FACT, and the citations that argue for it."""

from collections.abc import Sequence
from datetime import datetime

from engram.domain.memories.confidence import INITIAL, after_evidence, confidence_at
from engram.domain.memories.memory import (
    Adherence,
    Citation,
    Evidence,
    Influence,
    Memory,
    MemoryClass,
    Promotion,
)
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


def without_undone_evidence(
    memory: Memory, evidence: Sequence[Evidence], promotions: Sequence[Promotion], policy: Policy
) -> Memory:
    """With the confidence that it would have if those reports had never been made."""
    moves = [event for event in evidence if event.confidence_after != event.confidence_before]
    start = next((event for event in moves if event.undone_at), None)
    if start is None:
        return memory
    later = [event for event in promotions if event.at >= start.at]
    state = memory.replace(
        memory_class=later[0].from_class if later else memory.memory_class,
        base_confidence=start.confidence_before,
        evidence_at=start.at,
    )
    events: list[Evidence | Promotion] = [*moves[moves.index(start) :], *later]
    for event in sorted(events, key=lambda event: event.at):
        if isinstance(event, Promotion):
            state = reclassed(state, event.to_class, None, event.at, policy)
        elif not event.undone_at:
            moved = after_evidence(confidence_at(state, event.at, policy), supports=event.supports)
            state = state.replace(base_confidence=round(moved, 2), evidence_at=event.at)
    return memory.replace(base_confidence=state.base_confidence, evidence_at=state.evidence_at)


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
