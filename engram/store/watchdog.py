"""Ends every wait for a Neo4j that has stopped answering.

A fixed deadline would also end the queries that are merely long. So when one takes a while, Neo4j
is asked on another connection whether it is alive.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 2
ANSWER_SECONDS = 8
"""Long enough for a garbage collection on a busy machine."""
FIRST_ANSWER_SECONDS = 30
"""A Neo4j that has just started loads its whole query engine for its first query."""
PAUSE_SECONDS = 0.5


class Watchdog:
    def __init__(self, is_alive: Callable[[], Awaitable[bool]]) -> None:
        self._is_alive = is_alive
        self._is_down = False
        self._answer_seconds = FIRST_ANSWER_SECONDS
        self._waits: set[asyncio.Timeout] = set()
        self._watch: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def guarding(self) -> AsyncIterator[None]:
        """Raises `TimeoutError` once Neo4j is found to be down, and at once while it stays so."""
        if self._is_down:
            raise TimeoutError
        async with asyncio.timeout(None) as wait:
            self._waits.add(wait)
            alarm = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self.check)
            try:
                yield
                self._answer_seconds = ANSWER_SECONDS
            finally:
                alarm.cancel()
                self._waits.discard(wait)

    def check(self) -> None:
        if self._watch is None or self._watch.done():
            self._watch = asyncio.create_task(self._keep_watch())

    async def aclose(self) -> None:
        if self._watch:
            self._watch.cancel()
            await asyncio.wait([self._watch])

    async def _keep_watch(self) -> None:
        while True:
            if not await self._answers():
                await self._wait_out()
            if not self._waits:
                return
            await asyncio.sleep(PATIENCE_SECONDS)

    async def _wait_out(self) -> None:
        logger.warning("Neo4j doesn't answer. Requests are refused until it does.")
        self._is_down = True
        while self._waits:
            self._waits.pop().reschedule(0)
        try:
            while not await self._answers():  # noqa: ASYNC110
                await asyncio.sleep(PAUSE_SECONDS)
        finally:
            self._is_down = False
        logger.warning("Neo4j answers again.")

    async def _answers(self) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._answer_seconds):
                return await self._is_alive()
        return False
