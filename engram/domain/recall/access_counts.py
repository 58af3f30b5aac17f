"""Counts recalls in memory, so that a read never waits for a write."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple


class Tally(NamedTuple):
    times: int
    latest: datetime


class Accesses:
    """What this process has recalled since it last stored its counts."""

    def __init__(self) -> None:
        self._tallies: defaultdict[str, dict[str, Tally]] = defaultdict(dict)

    def note(self, workspace_id: str, memory_ids: Iterable[str], now: datetime) -> None:
        for id in memory_ids:
            earlier = self._tallies[workspace_id].get(id)
            self._tallies[workspace_id][id] = Tally(earlier.times + 1 if earlier else 1, now)

    def take(self) -> dict[str, dict[str, Tally]]:
        """Hand over each workspace's tallies by memory id, and start again."""
        taken, self._tallies = self._tallies, defaultdict(dict)
        return taken
