"""The change feed. It is read from Neo4j, so it doesn't matter which process took a write."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.audit.change_log import START
from engram.domain.audit.feed import ChangePage, Delivery, Follower, MemoryChange
from engram.domain.errors import DatabaseUnavailable, Unauthenticated
from engram.service.gate import Caller, engram_itself, operation
from engram.service.runtime import Runtime
from engram.store.access import members
from engram.store.audit import change_log, feed

ACTION = "memory.changes"
POLL_SECONDS = 0.2
RECHECK_SECONDS = 5
"""A revocation extends the chain, and so wakes a follower. An expiry is only noticed this way."""

Cursor = Annotated[int, Field(ge=0, lt=2**63)]
_Followers = dict[asyncio.Future[Delivery | None], Follower]


@operation(ACTION, Capability.READ)
async def page(
    caller: Caller,
    after: Cursor | None = None,
    first: Annotated[int, Field(ge=1, le=limits.PAGE)] = limits.PAGE,
) -> ChangePage:
    """Oldest first. Without `after` it is empty, and its cursor marks the present."""
    runtime, workspace_id = caller.runtime, caller.actor.workspace.id
    if after is None:
        return ChangePage([], await _start(caller, None), has_more=False)
    return feed.narrowed(await _read(runtime, workspace_id, after, first), caller.actor.user)


@operation(ACTION, Capability.READ)
async def _start(caller: Caller, after: Cursor | None) -> int:
    if after is not None:
        return after
    heads = await change_log.heads(caller.runtime.database, [caller.actor.workspace.id])
    return next((head.position for head in heads.values()), START)


async def follow(
    caller: Caller, after: int | None = None
) -> AsyncGenerator[tuple[Caller, MemoryChange], None]:
    """Each change with the caller as it is by then, for as long as its key is good."""
    cursor, has_more = await _start(caller, after), False
    while True:
        # Even the first read is shared, because after a restart all subscribe at once.
        if not has_more and (delivery := await _wait_for_more(caller, cursor)):
            found, caller = delivery.page, replace(caller, actor=delivery.actor)
        else:
            # The key is checked after the read, so that nothing since a revocation gets out.
            found, caller = await page(caller, cursor), await caller.refreshed()
        if caller.token_expires_at and caller.token_expires_at <= caller.now():
            raise Unauthenticated("The access token has expired.")
        for change in found.changes:
            yield caller, change
        cursor, has_more = found.cursor, found.has_more


async def serve_followers(runtime: Runtime) -> None:
    """Read each change once for all of a process's followers that wait at the same cursor."""
    async with asyncio.TaskGroup() as tasks:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            with suppress(DatabaseUnavailable):
                for (workspace_id, cursor), group in (await _take_due(runtime)).items():
                    tasks.create_task(_deliver(runtime, workspace_id, cursor, group))


async def _wait_for_more(caller: Caller, cursor: int) -> Delivery | None:
    loop, followers = asyncio.get_running_loop(), caller.runtime.followers
    delivered: asyncio.Future[Delivery | None] = loop.create_future()
    # Rounded up, so that followers fall due together.
    recheck_at = (loop.time() // RECHECK_SECONDS + 1) * RECHECK_SECONDS
    followers[delivered] = Follower(caller.actor, cursor, recheck_at)
    try:
        return await delivered
    finally:
        followers.pop(delivered, None)


async def _take_due(runtime: Runtime) -> dict[tuple[str, int], _Followers]:
    ids = {follower.actor.workspace.id for follower in runtime.followers.values()}
    heads = await change_log.heads(runtime.database, ids) if ids else {}
    now = asyncio.get_running_loop().time()
    due: dict[tuple[str, int], _Followers] = defaultdict(dict)
    for delivered, (actor, cursor, recheck_at) in list(runtime.followers.items()):
        id = actor.workspace.id
        if id in ids and (heads.get(id) != (cursor, actor.audit_length) or recheck_at <= now):
            due[id, cursor][delivered] = runtime.followers.pop(delivered)
    return due


async def _deliver(runtime: Runtime, workspace_id: str, cursor: int, group: _Followers) -> None:
    """One that gets nothing reads for itself, and so meets the error that ends it."""
    try:
        with suppress(Exception):
            found = await _read(runtime, workspace_id, cursor, limits.PAGE)
            graph = runtime.graph(workspace_id, runtime.database.run_on_leader)
            key_ids = {follower.actor.key_id for follower in group.values()}
            actors = await members.actors_by_key(graph, key_ids, runtime.clock())
            for delivered, follower in group.items():
                if (actor := actors.get(follower.actor.key_id)) and not delivered.done():
                    actor = actor.narrowed_to(follower.actor.user)
                    delivered.set_result(Delivery(feed.narrowed(found, actor.user), actor))
                    await asyncio.sleep(0)  # One at a time, so that requests run in between.
    finally:
        for delivered in group:
            if not delivered.done():
                delivered.set_result(None)


async def _read(runtime: Runtime, workspace_id: str, after: int, limit: int) -> ChangePage:
    found, is_whole = await feed.since(runtime.graph(workspace_id), after, limit)
    if not is_whole:
        # A read without the lock can see half of a commit, and a change skipped is lost for good.
        engram = await engram_itself(runtime, workspace_id)
        found, _ = await engram.transact_as(ACTION, lambda it: feed.since(it.graph, after, limit))
    return found
