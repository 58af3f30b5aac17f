"""The change log: all that each commit touched, in the order of the commits.

Whatever keeps a copy follows it. Unlike the audit chain, it is never renumbered or exported.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

START = 0
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Subject(StrEnum):
    MEMORY = "MEMORY"
    ENTITY = "ENTITY"
    MEMBER = "MEMBER"
    KEY = "KEY"
    POLICY = "POLICY"


class Touch(StrEnum):
    """What a commit did to one thing. If it did several of these, the log has the first listed."""

    ERASED = "ERASED"
    CREATED = "CREATED"
    PROPOSED = "PROPOSED"
    APPROVED = "APPROVED"
    REJECTED = "REJECTED"
    RESUBMITTED = "RESUBMITTED"
    """It was retired, and waits for review to come back."""
    REVISED = "REVISED"
    DETACHED = "DETACHED"
    """An entity of the memory was erased."""
    AFFECTED = "AFFECTED"
    """An entity of the memory was renamed, or a memory that it refers to was erased."""
    REASSESSED = "REASSESSED"
    """Its confidence moved."""
    VIOLATED = "VIOLATED"
    """It is binding, and a citation deviated from it."""
    CONTRADICTING = "CONTRADICTING"
    """It was found to conflict with an older memory."""
    REINDEXED = "REINDEXED"
    """Its vector or its neighbouring turns changed."""
    ANNOTATED = "ANNOTATED"
    """Its history or its citation counts changed."""

    # Each of these was created, changed or erased.
    ENTITY = "ENTITY"
    MEMBER = "MEMBER"
    KEY = "KEY"
    POLICY = "POLICY"

    @property
    def subject(self) -> Subject:
        return Subject.__members__.get(self.name, Subject.MEMORY)


_PRECEDENCE = {touch: rank for rank, touch in enumerate(Touch)}
_LEAVES_STATE = frozenset(
    {Touch.AFFECTED, Touch.VIOLATED, Touch.CONTRADICTING, Touch.REINDEXED, Touch.ANNOTATED}
)


class LogEntry(NamedTuple):
    previous: int
    position: int
    target_id: str
    touch: Touch
    at: datetime


@dataclass(frozen=True)
class LogPage:
    entries: list[LogEntry]
    position: int
    """Where to go on from."""
    has_more: bool
    is_whole: bool
    """False if the read overlapped a commit, and saw a part of it. Read again under the lock."""

    def ids_of(self, subject: Subject) -> set[str]:
        return {entry.target_id for entry in self.entries if entry.touch.subject is subject}


@dataclass
class Touched:
    """What one transaction has touched so far."""

    touches: dict[str, Touch] = field(default_factory=dict)
    unrecorded: dict[str, Subject] = field(default_factory=dict)
    """Those whose new state the audit chain has yet to commit to."""

    def note(self, touches: Iterable[Sequence[str]]) -> None:
        for id, name in touches:
            touch = Touch(name)
            self.touches[id] = min(touch, self.touches.get(id, touch), key=_PRECEDENCE.__getitem__)
            if touch is Touch.ERASED:
                self.unrecorded.pop(id, None)
            elif touch not in _LEAVES_STATE:
                self.unrecorded[id] = touch.subject

    def entries(self, previous: int, now: datetime) -> list[LogEntry]:
        """Positions follow the clock. So one from another log, or from after the backup that this
        log was restored from, is found nowhere in it, and is refused."""
        first = max(previous + 1, (now - _EPOCH) // timedelta(microseconds=1))
        return [
            LogEntry(previous if position == first else position - 1, position, id, touch, now)
            for position, (id, touch) in enumerate(self.touches.items(), first)
        ]
