"""Runs work under a workspace's lock, and commits it together with its records."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import TypeVar

from engram.domain.access.key_cache import KEY_CACHE_TTL
from engram.domain.access.permissions import Actor
from engram.domain.audit.chain import ABANDONMENT
from engram.domain.audit.denials import DENIALS
from engram.domain.errors import Unauthenticated, WorkspaceBusy
from engram.service import disk
from engram.service.change import Change
from engram.service.runtime import Runtime
from engram.store.access import members
from engram.store.access.workspaces import WorkspaceState
from engram.store.database import Graph, Run

T = TypeVar("T")

LOCK_WAIT_SECONDS = 60
BAD_KEY = "The key is unknown, revoked or expired."
BEING_RESTORED = (
    "This workspace is being restored from an export. Try again when that has ended. If it was cut "
    "off, an owner can import the same file again, or run `engram abandon-restore`."
)
_BESIDE_A_RESTORE = frozenset(
    {
        *("workspace.restore", ABANDONMENT, "workspace.delete", "encryption.rotate"),
        *("sign_in.create", "sign_in.follow_link", "sign_in.end", "memory.changes", DENIALS),
        *("key.recover", "key.revoke", "member.remove", "invitation.claim"),
    }
)
"""These add no content, and may be needed to get in or to shut someone out."""


async def commit(
    runtime: Runtime, actor: Actor, action: str, work: Callable[[Change], Awaitable[T]]
) -> T:
    """All of `work` or none. It may be run more than once."""
    workspace_id = actor.workspace.id

    async def locked(transaction: Run) -> tuple[T, Change]:
        graph = runtime.graph(workspace_id, transaction, actor.user)
        if (held := await members.lock(graph, actor, runtime.clock())) is None:
            raise bad_key()
        deadline.reschedule(None)
        current, state = held
        change = begin(graph, current.narrowed_to(actor.user), state, runtime.clock(), action)
        result = await work(change)
        if change.has_records:
            disk.require_room(runtime.settings, urgent=True)
        await change.store_records()
        return result, change

    try:
        async with (
            asyncio.timeout(LOCK_WAIT_SECONDS) as deadline,
            runtime.write_queue(workspace_id),
        ):
            result, change = await runtime.database.transact(locked)
    except TimeoutError:
        raise waited_too_long() from None
    if change.has_records:
        runtime.search_indexes.note_commit(workspace_id)
    if change.alters_access:
        await asyncio.sleep(KEY_CACHE_TTL.total_seconds())
    return result


def begin(graph: Graph, actor: Actor, state: WorkspaceState, now: datetime, action: str) -> Change:
    """The actor and the state are as they were read under the lock."""
    if state.is_restoring and action not in _BESIDE_A_RESTORE:
        raise WorkspaceBusy(BEING_RESTORED)
    return Change(graph, actor, now, action, state.audit, state.log_position)


def bad_key() -> Unauthenticated:
    return Unauthenticated(BAD_KEY)


def waited_too_long() -> WorkspaceBusy:
    return WorkspaceBusy(f"Other writes held this workspace for {LOCK_WAIT_SECONDS} s. Try again.")
