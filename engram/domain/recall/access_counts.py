"""Counts recalls in memory, so that a read never waits for a write."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple


class AccessCount(NamedTuple):
    times: int
    latest: datetime


class AccessCounts:
    """What this process has recalled since it last stored its counts."""

    def __init__(self) -> None:
        self._counts: defaultdict[str, dict[str, AccessCount]] = defaultdict(dict)

    def note(self, workspace_id: str, memory_ids: Iterable[str], now: datetime) -> None:
        for id in memory_ids:
            earlier = self._counts[workspace_id].get(id)
            self._counts[workspace_id][id] = AccessCount(earlier.times + 1 if earlier else 1, now)

    def take(self) -> dict[str, dict[str, AccessCount]]:
        """Hand over each workspace's tallies by memory id, and start again."""
        taken, self._counts = self._counts, defaultdict(dict)
        return taken
