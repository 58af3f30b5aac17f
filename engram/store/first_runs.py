"""Lets one request run a query that Neo4j has yet to plan, while the others wait for that plan.

Neo4j would plan it once for each of them, and after a start every plan takes up to seconds.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from cachetools import LRUCache

PATIENCE_SECONDS = 10
"""The first may be waiting for a lock, or have much to read."""


class FirstRuns:
    def __init__(self) -> None:
        self._ended: LRUCache[str, asyncio.Event] = LRUCache(maxsize=1000)

    @asynccontextmanager
    async def taking_turns(self, query: str) -> AsyncIterator[None]:
        """For a query outside any transaction, whose wait can't hold up the first run."""
        if (ended := self._ended.get(query)) is None:
            ended = self._ended[query] = asyncio.Event()
        elif not ended.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), PATIENCE_SECONDS)
            ended.set()
        try:
            yield
        finally:
            ended.set()

    def forget(self) -> None:
        self._ended.clear()
