"""Learning that goes on after the call has returned."""

import hashlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum

from engram.domain.access.permissions import Actor
from engram.domain.learning.extraction import NotExtracted
from engram.domain.learning.extraction_input import ExtractionInput, LearningOptions
from engram.domain.values import Record, canonical_json

KEPT_FOR = timedelta(days=7)
ATTEMPTS = 12
"""With their pauses they span about three hours."""
ATTEMPTS_AFTER_BAD_ANSWERS = 3
_FIRST_PAUSE = timedelta(seconds=10)
_LONGEST_PAUSE = timedelta(hours=1)


class LearningStatus(StrEnum):
    """How far a job is. A WAITING one has not begun, or will be tried again."""

    WAITING = "WAITING"
    RUNNING = "RUNNING"
    DONE = "DONE"
    FAILED = "FAILED"


class LearningJob(Record):
    """It names its turns, and holds none of their text."""

    id: str
    status: LearningStatus = LearningStatus.WAITING
    session: str
    options: LearningOptions | None = None
    """Kept only until it ends, since it may name entities."""
    turn_ids: tuple[str, ...]
    utc_offsets: tuple[int, ...]
    """Of each turn's speaker, in seconds."""
    key_id: str | None = None
    user: str | None = None
    """The end user to whom its caller was narrowed."""
    users: tuple[str, ...] = ()
    """All with whose data it is erased."""
    created_at: datetime
    attempts: int = 0
    finished_at: datetime | None = None
    memory_ids: tuple[str, ...] = ()
    not_extracted: tuple[NotExtracted, ...] = ()

    @classmethod
    def of(
        cls, options: LearningOptions, given: ExtractionInput, actor: Actor, now: datetime
    ) -> "LearningJob":
        """The same call gives the same id, so that a retry adds no job."""
        turns = given.turns
        turn_ids = tuple(said.turn.id for said in turns)
        call = [turn_ids, options.model_dump(mode="json"), actor.key_id, actor.user]
        return cls(
            id=f"job_{hashlib.sha256(canonical_json(call).encode()).hexdigest()[:24]}",
            session=given.session,
            options=options,
            turn_ids=turn_ids,
            utc_offsets=tuple(
                int((it.at.utcoffset() or timedelta()).total_seconds()) for it in turns
            ),
            key_id=actor.key_id,
            user=actor.user,
            users=tuple(sorted(filter(None, {actor.user, given.user, given.scope.user}))),
            created_at=now,
        )

    @property
    def pause(self) -> timedelta:
        """Before the next attempt."""
        return min(_FIRST_PAUSE * (1 << (self.attempts - 1)), _LONGEST_PAUSE)

    @property
    def is_worth_repeating(self) -> bool:
        """If its call is sent again."""
        has_gaps = any(gap.retryable for gap in self.not_extracted)
        return self.status is LearningStatus.FAILED or (self.finished_at is not None and has_gaps)

    def finished(
        self, now: datetime, gaps: Sequence[NotExtracted], memory_ids: Sequence[str] = ()
    ) -> "LearningJob":
        has_failed = any(gap.part is None for gap in gaps)
        return self.replace(
            status=LearningStatus.FAILED if has_failed else LearningStatus.DONE,
            options=None,
            finished_at=now,
            memory_ids=tuple(memory_ids),
            not_extracted=tuple(gaps),
        )
