"""How the change log becomes deliveries, and when a delivery is tried again."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple, Self

from engram.domain.audit.change_log import LogEntry, Touch
from engram.domain.audit.feed import REPORTED_AS, ChangeKind
from engram.domain.ids import new_id
from engram.domain.values import Record
from engram.domain.webhooks.webhook import EventType, Format, Webhook

RETRY_DELAYS = (
    *(timedelta(seconds=seconds) for seconds in (5, 30)),
    *(timedelta(minutes=minutes) for minutes in (2, 10, 30)),
    *(timedelta(hours=hours) for hours in (1, 2, 4, 8, 12, 24, 24)),
)
LONGEST_RETRY_AFTER = timedelta(hours=1)
KEPT_FOR = timedelta(days=30)
BURST_GAP = timedelta(seconds=5)
LONGEST_BURST = timedelta(minutes=1)
LISTED = 5
"""How many events of one type a chat message lists. It counts the rest."""

_EVENT_TYPES = {
    Touch.PROPOSED: EventType.MEMORY_PROPOSED,
    Touch.RESUBMITTED: EventType.MEMORY_PROPOSED,
    Touch.APPROVED: EventType.PROPOSAL_DECIDED,
    Touch.REJECTED: EventType.PROPOSAL_DECIDED,
    Touch.CONTRADICTING: EventType.CONFLICT_FOUND,
    Touch.VIOLATED: EventType.RULE_VIOLATED,
}


class Event(Record):
    """It holds no text of a memory, so an erasure has nothing to remove from it."""

    type: EventType
    touch: Touch
    at: datetime
    memory_id: str
    by: str | None = None
    """A member's name."""
    other_id: str | None = None
    """The older memory of a conflict."""


class DeliveryStatus(StrEnum):
    """A PENDING delivery will be tried, or tried again. A FAILED one has been given up."""

    PENDING = "PENDING"
    DELIVERED = "DELIVERED"
    FAILED = "FAILED"


class Attempt(NamedTuple):
    problem: str | None = None
    response_status: int | None = None
    retry_after: timedelta = timedelta()


class Delivery(Record):
    """One message to one webhook. A test has no events."""

    id: str
    webhook_id: str
    events: tuple[Event, ...] = ()
    counts: dict[EventType, int]
    """Also of the events that it doesn't list."""
    created_at: datetime
    attempts: int = 0
    attempted_at: datetime | None = None
    next_attempt_at: datetime | None = None
    response_status: int | None = None
    problem: str | None = None

    @property
    def status(self) -> DeliveryStatus:
        if self.next_attempt_at:
            return DeliveryStatus.PENDING
        return DeliveryStatus.FAILED if self.problem else DeliveryStatus.DELIVERED

    @property
    def is_test(self) -> bool:
        return not self.events

    def after(self, attempt: Attempt, now: datetime) -> Self:
        next_attempt_at = None
        if attempt.problem and not self.is_test and self.attempts < len(RETRY_DELAYS):
            asked = min(attempt.retry_after, LONGEST_RETRY_AFTER)
            next_attempt_at = now + max(RETRY_DELAYS[self.attempts], asked)
        return self.replace(
            attempts=self.attempts + 1,
            attempted_at=now,
            next_attempt_at=next_attempt_at,
            response_status=attempt.response_status,
            problem=attempt.problem,
        )


def events_in(entries: Iterable[LogEntry], webhook: Webhook) -> list[Event]:
    """A decision also changes a memory. A program is told both, and a chat only the first."""
    most = 1 if webhook.format is Format.SLACK else None
    return [
        Event(type=type, touch=entry.touch, at=entry.at, memory_id=entry.target_id)
        for entry in entries
        for type in [it for it in _types_of(entry.touch) if it in webhook.events][:most]
    ]


def end_of_burst(events: Sequence[Event]) -> datetime:
    return min(events[-1].at + BURST_GAP, events[0].at + LONGEST_BURST)


def deliveries_of(events: Sequence[Event], webhook: Webhook, now: datetime) -> list[Delivery]:
    if events and webhook.format is Format.SLACK:
        return [new_delivery(events, webhook, now)]
    return [new_delivery([event], webhook, now) for event in events]


def new_delivery(events: Sequence[Event], webhook: Webhook, now: datetime) -> Delivery:
    listed, counts = [], Counter[EventType]()
    for event in events:
        counts[event.type] += 1
        if counts[event.type] <= LISTED:
            listed.append(event)
    return Delivery(
        id=new_id("dlv"),
        webhook_id=webhook.id,
        events=tuple(listed),
        counts={type: counts[type] for type in EventType if counts[type]},
        created_at=now,
        next_attempt_at=now,
    )


def _types_of(touch: Touch) -> list[EventType]:
    types = [_EVENT_TYPES[touch]] if touch in _EVENT_TYPES else []
    is_change = REPORTED_AS.get(touch) not in (None, ChangeKind.PROPOSED)
    return [*types, EventType.MEMORY_CHANGED] if is_change else types
