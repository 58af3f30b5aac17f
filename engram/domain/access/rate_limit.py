"""Rate limits."""

import math
from collections import Counter
from datetime import UTC, datetime, timedelta

from engram.domain.errors import RateLimited

MINUTE = timedelta(minutes=1)


class RateLimit:
    """How often each party may do something in a minute. It remembers nothing for longer."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._since = datetime.min.replace(tzinfo=UTC)
        self._counts: Counter[str | None] = Counter()

    def count(self, client: str | None, per_minute: int, now: datetime) -> None:
        """Count one, and raise `RateLimited` if that is one too many."""
        if not self._since <= now < self._since + MINUTE:
            self._since, self._counts = now, Counter()
        self._counts[client] += 1
        if self._counts[client] > per_minute:
            wait = math.ceil((self._since + MINUTE - now).total_seconds())
            raise RateLimited(
                f"More than {per_minute:,} {self._what} in a minute. Try again in {wait} s.",
                retry_after=wait,
            )
