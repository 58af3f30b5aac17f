"""Moves every sensitive value to a new encryption key, while servers go on running."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from engram.domain import limits
from engram.domain.errors import NotFound, Unauthenticated
from engram.maintenance.progress import progress_bar
from engram.service.change import Change
from engram.service.gate import engram_itself
from engram.service.memories import encryption_keys
from engram.service.runtime import Runtime, open_runtime
from engram.service.settings import Settings
from engram.store.access import workspaces
from engram.store.memories import encrypted_values

ACTION = "encryption.rotate"


async def rotate(settings: Settings) -> int:
    """Return how many values were encrypted afresh.

    Keys in the data folder gain a new one. Keys from the environment are their owner's to
    change, so there the values move to the first of them.
    """
    async with open_runtime(settings) as runtime:
        await encrypted_values.require_keys(runtime.database, runtime.keyring)
        if not settings.server.encryption_keys:
            encryption_keys.add_key(settings.server)
        # Taking each lock outwaits any write that began under the old key.
        for state in await workspaces.every(runtime.database):
            await _in_workspace(runtime, state.workspace.id, _record)
        return await _reseal_all(runtime)


async def _reseal_all(runtime: Runtime) -> int:
    stale = await encrypted_values.under_older_keys(runtime.database, runtime.keyring)
    total = sum(map(len, stale.values()))
    with progress_bar("Encrypting", total) as advance:
        for workspace_id, elements in stale.items():
            for start in range(0, len(elements), limits.BATCH):
                batch = elements[start : start + limits.BATCH]
                await _in_workspace(runtime, workspace_id, partial(_reseal, batch))
                advance(len(batch))
    return total


async def _record(change: Change) -> None:
    change.audit(change.actor.workspace.id)


async def _reseal(elements: list[str], change: Change) -> None:
    await encrypted_values.reseal(change.graph, elements)


async def _in_workspace(
    runtime: Runtime, workspace_id: str, work: Callable[[Change], Awaitable[None]]
) -> None:
    with suppress(NotFound, Unauthenticated):  # The workspace was deleted meanwhile.
        caller = await engram_itself(runtime, workspace_id)
        await caller.transact_as(ACTION, work)
