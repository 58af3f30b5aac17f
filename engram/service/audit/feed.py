"""The change feed. It is read from Neo4j, so it doesn't matter which process took a write."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Annotated

from pydantic import Field

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.audit.feed import ChangePage, MemoryChange
from engram.domain.errors import InvalidInput
from engram.service.gate import Caller, operation
from engram.service.runtime import Runtime
from engram.store.audit import feed

POLL_SECONDS = 0.2
RECHECK_SECONDS = 5
"""A revocation extends the chain, and so wakes a follower. An expiry is only noticed this way."""

Cursor = Annotated[int, Field(ge=0)]


@operation("memory.changes", Capability.READ)
async def page(
    caller: Caller,
    after: Cursor | None = None,
    first: Annotated[int, Field(ge=1, le=limits.PAGE)] = limits.PAGE,
) -> ChangePage:
    """Oldest first. Without `after` it is empty, and its cursor marks the present."""
    workspace_id = caller.actor.workspace.id
    length = (await feed.chain_lengths(caller.runtime.database, [workspace_id])).get(
        workspace_id, 0
    )
    start = length if after is None else after
    if start > length:
        raise InvalidInput("after: lies past the end of this workspace's feed", field="after")
    end = min(start + first, length)
    changes = await _between(caller, start, end) if end > start else []
    return ChangePage(changes, cursor=end, has_more=end < length)


async def follow(
    caller: Caller, after: int | None = None
) -> AsyncGenerator[tuple[Caller, MemoryChange], None]:
    """Each change with the caller as it is by then, for as long as its key is good."""
    while True:
        found = await page(caller, after)
        # After the read, so that nothing written since a revocation gets out.
        caller = await caller.refreshed()
        for change in found.changes:
            yield caller, change
        after = found.cursor
        if not found.has_more:
            await _wait_for_more(caller, after)


async def wake_followers(runtime: Runtime) -> None:
    """One query watches the chains for all of a process's followers."""
    while True:
        await asyncio.sleep(POLL_SECONDS)
        if workspace_ids := {id for id, _ in runtime.followers.values()}:
            lengths = await feed.chain_lengths(runtime.database, workspace_ids)
            for woken, (id, cursor) in runtime.followers.items():
                if id in workspace_ids and lengths.get(id) != cursor:
                    woken.set()


async def _wait_for_more(caller: Caller, cursor: int) -> None:
    woken = asyncio.Event()
    caller.runtime.followers[woken] = caller.actor.workspace.id, cursor
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(RECHECK_SECONDS):
                await woken.wait()
    finally:
        del caller.runtime.followers[woken]


async def _between(caller: Caller, after: int, until: int) -> list[MemoryChange]:
    changes, is_whole = await feed.between(caller.graph, after, until)
    if not is_whole:
        # A read without the lock can see half of a commit, and a change skipped is lost for good.
        changes, _ = await caller.transact(lambda change: feed.between(change.graph, after, until))
    return changes
