"""Writes a moment briefly, for a model to read."""

from datetime import UTC, datetime, time


def brief(moment: datetime) -> str:
    """Midnight in UTC stands for a whole day. Any other time is needed to tell the local date."""
    utc = moment.astimezone(UTC).replace(tzinfo=None)
    if utc.time() == time.min:
        return utc.date().isoformat()
    return f"{utc.isoformat(timespec='minutes')}Z"
