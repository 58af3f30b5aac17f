"""Writes a moment briefly, for a model to read."""

from datetime import UTC, datetime, time


def brief(moment: datetime) -> str:
    """Midnight in UTC stands for a whole day. Any other time is needed to tell the local date."""
    utc = moment.astimezone(UTC).replace(tzinfo=None)
    if utc.time() == time.min:
        return utc.date().isoformat()
    return f"{utc.isoformat(timespec='minutes')}Z"


def date_of(occurred_at: datetime | None, created_at: datetime, *, exactly: bool) -> str:
    """The day of a memory or, if it says when it occurred and `exactly` is set, that time."""
    if occurred_at and exactly:
        return brief(occurred_at)
    return (occurred_at or created_at).astimezone(UTC).date().isoformat()
