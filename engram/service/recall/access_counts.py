"""Stores how often and when memories were recalled. It is best effort, and takes no lock."""

import asyncio
from contextlib import suppress
from functools import partial

from engram.domain.errors import DatabaseUnavailable
from engram.domain.recall.access_counts import AccessCount
from engram.service.runtime import Runtime
from engram.store.database import Run
from engram.store.recall.search import add_accesses

PAUSE_SECONDS = 2


async def store_periodically(runtime: Runtime) -> None:
    try:
        while True:
            await asyncio.sleep(PAUSE_SECONDS)
            await store(runtime)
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
