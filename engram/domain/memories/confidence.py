"""Confidence is computed on read from what is stored, so decay never compounds."""

import math
from datetime import datetime, timedelta

from engram.domain.memories.memory import Memory, MemoryClass
from engram.domain.review.policy import Policy

INITIAL = {MemoryClass.OBSERVATION: 70.0, MemoryClass.RULE: 80.0, MemoryClass.FACT: 100.0}

_SHARE_OF_DOUBT_REMOVED = 0.25
_SHARE_KEPT_WHEN_CONTRADICTED = 0.6


def half_life_days(memory_class: MemoryClass, policy: Policy) -> float | None:
    return {
        MemoryClass.OBSERVATION: policy.observation_half_life_days,
        MemoryClass.RULE: policy.rule_half_life_days,
    }.get(memory_class)


def decayed(base: float, days: float, half_life: float | None, floor: float) -> float:
    if half_life is None or base <= floor or days <= 0:
        return base
    return floor + (base - floor) * math.pow(0.5, days / half_life)


def confidence_at(memory: Memory, moment: datetime, policy: Policy) -> float:
    days = (moment - memory.evidence_at) / timedelta(days=1)
    half_life = half_life_days(memory.memory_class, policy)
    return round(decayed(memory.base_confidence, days, half_life, policy.confidence_floor), 2)


def after_evidence(confidence: float, *, supports: bool) -> float:
    if supports:
        return confidence + (100 - confidence) * _SHARE_OF_DOUBT_REMOVED
    return confidence * _SHARE_KEPT_WHEN_CONTRADICTED
