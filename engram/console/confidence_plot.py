"""A memory's confidence over time, worked out from its history under today's policy."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from engram.domain.memories.confidence import confidence_at, decayed, half_life_days
from engram.domain.memories.memory import Evidence, Memory, Revision
from engram.domain.review.policy import Policy

FORECAST = timedelta(days=30)
_SAMPLES = 12
_LEAST_SHARE = 1e-6


class Point(NamedTuple):
    x: float
    """How far along the plot, 0 to 100."""
    confidence: float


class Plot(NamedTuple):
    start: datetime
    end: datetime
    past: list[Point]
    forecast: list[Point]
    evidence: list[tuple[Point, Evidence]]


def plot(
    memory: Memory,
    revisions: Sequence[Revision],
    evidence: Sequence[Evidence],
    policy: Policy,
    now: datetime,
) -> Plot:
    versions = [*revisions, Revision(memory=memory, replaced_at=now)]
    start = min(now, versions[0].memory.updated_at, *(event.at for event in evidence))
    end = now + FORECAST

    def point(moment: datetime, confidence: float) -> Point:
        return Point(round(100 * ((moment - start) / (end - start)), 2), confidence)

    def curve(state: Memory, since: datetime, until: datetime) -> list[Point]:
        moments = (since + (until - since) * step / _SAMPLES for step in range(_SAMPLES + 1))
        return [point(moment, confidence_at(state, moment, policy)) for moment in moments]

    past, since = [], start
    for version in versions:
        for event in (e for e in evidence if since <= e.at < version.replaced_at):
            past += curve(_leading_to(event, version.memory, since, policy), since, event.at)
            since = event.at
        past += curve(version.memory, since, version.replaced_at)
        since = version.replaced_at
    marks = [(point(event.at, event.confidence_after), event) for event in evidence]
    return Plot(start, end, past, curve(memory, now, end), marks)


def _leading_to(event: Evidence, memory: Memory, since: datetime, policy: Policy) -> Memory:
    """Evidence overwrites the confidence before it, so that stretch is run backwards."""
    floor, days = policy.confidence_floor, (event.at - since) / timedelta(days=1)
    share = decayed(1, days, half_life_days(memory.memory_class, policy), floor=0)
    above_floor = max(0, event.confidence_before - floor)
    base = event.confidence_before - above_floor + above_floor / max(share, _LEAST_SHARE)
    return memory.replace(base_confidence=min(base, 100), evidence_at=since)
