"""Hands out this process's search indexes, and keeps them current between requests."""

import asyncio
from contextlib import suppress
from itertools import count

from engram.domain.errors import DatabaseUnavailable
from engram.domain.recall.updates.signals import forget_texts
from engram.service.gate import Caller
from engram.service.runtime import Runtime
from engram.store.search_index.index import SearchIndex, forget_memories

PAUSE_SECONDS = 1
FORGET_EVERY = 60
"""Pauses. An erasure in a workspace that has no index here goes unnoticed."""


async def current_index(caller: Caller) -> SearchIndex | None:
    """It takes one round trip. None if Neo4j must answer."""
    return await caller.runtime.search_indexes.current(caller.actor.workspace.id)


async def tend_periodically(runtime: Runtime) -> None:
    """Or erased text would stay in the process until its workspace is next searched."""
    for pauses in count(1):
        await asyncio.sleep(PAUSE_SECONDS)
        has_erased = False
        with suppress(DatabaseUnavailable):
            has_erased = await runtime.search_indexes.tend()
        if has_erased or pauses % FORGET_EVERY == 0:
            forget_memories()
            forget_texts()
