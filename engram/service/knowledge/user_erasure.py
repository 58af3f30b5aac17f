"""Erases all about an end user, for good."""

from engram.domain.access.permissions import Capability
from engram.domain.values import Name
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.memories.erasure import Erased, erase_in_batches
from engram.store.knowledge import erasure_targets
from engram.store.memories import erasure


@operation("user.erase", Capability.ADMINISTER)
async def erase_user(caller: Caller, user: Name, dry_run: bool = False) -> Erased:
    ids = await erasure_targets.of_user(caller.graph, user)
    if dry_run:
        return Erased(len(await erasure.with_copies(caller.graph, ids)))

    async def finish(change: Change) -> None:
        change.audit(None)

    erased = await erase_in_batches(caller, ids)
    await caller.transact(finish)
    return erased
