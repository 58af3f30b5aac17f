"""Stores how often and when memories were recalled. It is best effort, and takes no lock."""

import asyncio
from contextlib import suppress

from engram.domain.errors import DatabaseUnavailable
from engram.service.runtime import Runtime
from engram.store.recall.search import add_accesses

PAUSE_SECONDS = 2


async def store_periodically(runtime: Runtime) -> None:
    try:
        while True:
            await asyncio.sleep(PAUSE_SECONDS)
            await _store(runtime)
    except asyncio.CancelledError:
        await _store(runtime)
        raise


async def _store(runtime: Runtime) -> None:
    with suppress(DatabaseUnavailable):
        for workspace_id, counts in runtime.access_counts.take().items():
            await add_accesses(runtime.graph(workspace_id, runtime.database.run_on_leader), counts)
