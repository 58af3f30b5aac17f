"""Work that no request waits for. Every process looks for it, and a lease gives it to one."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from engram.domain.errors import (
    DatabaseUnavailable,
    DiskFull,
    NotFound,
    Unauthenticated,
    WorkspaceBusy,
)
from engram.service import disk
from engram.service.runtime import Runtime
from engram.store.database import Row
from engram.store.leases import LEASE, Lease

logger = logging.getLogger(__name__)

L = TypeVar("L", bound=Lease)
Turn = Callable[[Runtime, L, Mapping[str, Any]], Awaitable[None]]
"""It is given the leased node's properties, and ends the lease."""

POLL_SECONDS = 1
_RELEASE_SECONDS = 2
_OUTAGE_SECONDS = 5


async def work_continually(
    runtime: Runtime,
    lease_type: type[L],
    due: Callable[[int], Awaitable[Sequence[Row]]],
    turn: Turn[L],
    at_once: int,
) -> None:
    """`due` gives the workspace and the id of up to so many nodes that have work."""
    turns: set[asyncio.Task[None]] = set()
    async with asyncio.TaskGroup() as group:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            turns = {task for task in turns if not task.done()}
            try:
                disk.require_room(runtime.settings)
                room = at_once - len(turns)
                for workspace_id, id in await due(room) if room else ():
                    graph = runtime.graph(workspace_id, runtime.database.run_on_leader)
                    turns.add(group.create_task(_guarded(runtime, lease_type(graph, id), turn)))
            except DatabaseUnavailable:
                await asyncio.sleep(_OUTAGE_SECONDS)


async def _guarded(runtime: Runtime, lease: L, turn: Turn[L]) -> None:
    """A turn that fails keeps its lease, and so is not repeated at once."""
    renewal = asyncio.create_task(_renew_continually(runtime, lease))
    try:
        if (leased := await lease.take(runtime.clock())) is not None:
            await turn(runtime, lease, leased)
    except asyncio.CancelledError:  # The server is stopping, and another can go on at once.
        with suppress(DatabaseUnavailable, TimeoutError):
            async with asyncio.timeout(_RELEASE_SECONDS):
                await lease.end(runtime.clock())
        raise
    except (DatabaseUnavailable, DiskFull, WorkspaceBusy, NotFound, Unauthenticated):
        pass  # These pass, or mean that the workspace is gone.
    except Exception:
        logger.exception("Background work failed.", extra={"details": {"id": lease.id}})
    finally:
        renewal.cancel()


async def _renew_continually(runtime: Runtime, lease: Lease) -> None:
    """A slow model may take longer over one answer than a lease lasts."""
    while True:
        await asyncio.sleep(LEASE.total_seconds() / 3)
        with suppress(DatabaseUnavailable):
            await lease.renew(runtime.clock())
