"""The overview's figures, and how daily tallies add up to them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from typing import NamedTuple

from engram.domain.access.permissions import Principal
from engram.domain.review.policy import Policy

DAYS = 30
_FADING_MARGIN = 30


class OverviewList(StrEnum):
    """A list of active memories behind one of the overview's figures."""

    MOST_USED = "MOST_USED"
    NEVER_USED = "NEVER_USED"
    FADING = "FADING"
    DEVIATED_FROM = "DEVIATED_FROM"


class Tally(NamedTuple):
    """Some of what one member did on one day."""

    day: date
    principal_id: str
    recalls: int = 0
    unanswered: int = 0
    writes: int = 0


@dataclass(frozen=True)
class DayActivity:
    day: date
    recalls: int
    unanswered: int
    writes: int


@dataclass(frozen=True)
class Activity:
    days: list[DayActivity]

    @property
    def recalls(self) -> int:
        return sum(day.recalls for day in self.days)

    @property
    def unanswered(self) -> int:
        return sum(day.unanswered for day in self.days)

    @property
    def writes(self) -> int:
        return sum(day.writes for day in self.days)

    @property
    def unanswered_share(self) -> float | None:
        return self.unanswered / self.recalls if self.recalls else None


@dataclass(frozen=True)
class MemberActivity:
    principal: Principal
    activity: Activity


@dataclass(frozen=True)
class Overview:
    proposals: int
    oldest_proposal_at: datetime | None
    conflicts: int
    disputed_rules: int
    conflicts_up_to_date: bool
    promotion_candidates: int
    rules_deviated_from: int
    activity: Activity
    by_member: list[MemberActivity]
    used: int
    never_used: int
    fading: int


def period_start(now: datetime) -> datetime:
    """The period is `DAYS` days of UTC, of which today is the last."""
    return datetime.combine(now.date() - timedelta(days=DAYS - 1), time.min, UTC)


def fading_below(policy: Policy) -> float:
    """Above where a memory has faded, so that there is time to confirm it."""
    return min(policy.faded_below + _FADING_MARGIN, 100)


def activity_of(tallies: Iterable[Tally], now: datetime) -> Activity:
    """With every day of the period, however quiet."""
    by_day = defaultdict(list)
    for tally in tallies:
        by_day[tally.day].append(tally)
    days = (period_start(now).date() + timedelta(days=number) for number in range(DAYS))
    return Activity([_sum(day, by_day[day]) for day in days])


def by_member(
    tallies: Iterable[Tally], principals: Mapping[str, Principal], now: datetime
) -> list[MemberActivity]:
    """The busiest first."""
    own = defaultdict(list)
    for tally in tallies:
        own[tally.principal_id].append(tally)
    found = (MemberActivity(principals[id], activity_of(its, now)) for id, its in own.items())
    return sorted(
        found, key=lambda it: (-it.activity.recalls - it.activity.writes, it.principal.id)
    )


def _sum(day: date, tallies: Sequence[Tally]) -> DayActivity:
    return DayActivity(
        day,
        recalls=sum(tally.recalls for tally in tallies),
        unanswered=sum(tally.unanswered for tally in tallies),
        writes=sum(tally.writes for tally in tallies),
    )
