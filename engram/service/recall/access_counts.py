"""Stores how often and when memories were recalled. It is best effort, and takes no lock."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from engram.domain.errors import DatabaseUnavailable
from engram.domain.recall.access_counts import AccessCount
from engram.service.runtime import Runtime
from engram.store.database import Run
from engram.store.recall.search import add_accesses

PAUSE_SECONDS = 2
LONGEST_PAUSE_SECONDS = 10
PAUSE_FACTOR = 50
"""A pause is so many times the last round. A longer one adds up more of a memory's recalls."""


async def store_periodically(runtime: Runtime) -> None:
    took = 0.0
    try:
        while True:
            await asyncio.sleep(min(max(PAUSE_SECONDS, PAUSE_FACTOR * took), LONGEST_PAUSE_SECONDS))
            began = time.monotonic()
            await store(runtime)
            took = time.monotonic() - began
    except asyncio.CancelledError:
        await store(runtime)
        raise


async def store(runtime: Runtime) -> None:
    async def add(workspace_id: str, counts: dict[str, AccessCount], transaction: Run) -> None:
        await add_accesses(runtime.graph(workspace_id, transaction), counts)

    with suppress(DatabaseUnavailable):
        for workspace_id, counts in runtime.access_counts.take().items():
            # Unlike an auto-commit query, a transaction whose answer is lost is not sent again.
            await runtime.database.transact(partial(add, workspace_id, counts))
