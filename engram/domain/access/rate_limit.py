"""Rate limits."""

import math
from collections import Counter
from datetime import UTC, datetime, timedelta

from engram.domain.errors import RateLimited

MINUTE = timedelta(minutes=1)


class Allowance:
    """How often each party may do something in a minute. It remembers nothing for longer."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._since = datetime.min.replace(tzinfo=UTC)
        self._spent: Counter[str | None] = Counter()

    def spend(self, party: str | None, per_minute: int, now: datetime) -> None:
        """Count one, and raise `RateLimited` if that is one too many."""
        if not self._since <= now < self._since + MINUTE:
            self._since, self._spent = now, Counter()
        self._spent[party] += 1
        if self._spent[party] > per_minute:
            wait = math.ceil((self._since + MINUTE - now).total_seconds())
            raise RateLimited(
                f"More than {per_minute:,} {self._what} in a minute. Try again in {wait} s.",
                retry_after=wait,
            )
