"""Erases for good. The audit chain keeps only opaque ids, so it stays valid."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.audit.chain import ERASURE
from engram.domain.errors import Forbidden, InvalidInput
from engram.domain.memories.drafts import MemoryFilter
from engram.domain.memories.memory import MemoryClass, Status
from engram.domain.review import holds
from engram.domain.values import Id, Name
from engram.service.access.workspaces import require_confirmation
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.service.memories.effects import close_gap
from engram.service.memories.reading import existing
from engram.store.knowledge import entity_lookup
from engram.store.memories import erasure, listing


@dataclass(frozen=True)
class Erased:
    memories: int = 0
    entities: int = 0

    def __add__(self, other: "Erased") -> "Erased":
        return Erased(self.memories + other.memories, self.entities + other.entities)


@transaction(ERASURE, Capability.ERASE)
async def erase(change: Change, id: Id) -> Erased:
    memory = await existing(change.graph, id)
    if not holds.may_manage(change.actor, memory):
        raise Forbidden("This is someone else's memory.")
    if memory.memory_class is MemoryClass.FACT:
        change.actor.require(Capability.PROMOTE)
    await close_gap(change, memory, None)
    return await erase_ids(change, [id])


@operation("memory.erase_matching", Capability.ADMINISTER)
async def erase_matching(caller: Caller, filter: MemoryFilter) -> Erased:
    if filter == MemoryFilter():
        raise InvalidInput("filter: name at least one condition", field="filter")
    return await erase_all(caller, await entity_lookup.following_merges(caller.graph, filter))


@operation("workspace.erase", Capability.OWN)
async def erase_workspace(caller: Caller, confirm_name: Name) -> Erased:
    """Erase all content. Members, keys, policy, webhooks and the audit chain stay."""
    require_confirmation(caller.actor, confirm_name)

    async def step(change: Change) -> tuple[Erased, bool]:
        erased, is_done = await erase_some_content(change)
        if is_done:
            change.audit(change.actor.workspace.id)
        return erased, is_done

    return await erase_until_done(caller, step)


async def erase_some_content(change: Change) -> tuple[Erased, bool]:
    """One step of erasing all content, and whether it was the last."""
    # Checked under the lock, so that a memory written meanwhile can't lose its entities.
    if ids := await _matching(change, MemoryFilter()):
        return await erase_ids(change, ids), False
    nodes, entities = await erasure.erase_other_contents(change.graph, limits.BATCH)
    return Erased(entities=entities), nodes < limits.BATCH


async def erase_all(caller: Caller, wanted: MemoryFilter) -> Erased:
    """A filter without statuses means all."""

    async def step(change: Change) -> tuple[Erased, bool]:
        erased = await erase_ids(change, await _matching(change, wanted))
        return erased, not erased.memories

    return await erase_until_done(caller, step)


async def erase_until_done(
    caller: Caller, step: Callable[[Change], Awaitable[tuple[Erased, bool]]]
) -> Erased:
    """Each step is a transaction of its own, so that other writers get their turn."""
    total, is_done = Erased(), False
    while not is_done:
        erased, is_done = await caller.transact(step)
        total += erased
    return total


async def erase_in_batches(caller: Caller, ids: list[str]) -> Erased:
    total = Erased()
    for some in limits.in_steps(ids):
        total += await caller.transact(partial(erase_ids, ids=some))
    return total


async def erase_ids(change: Change, ids: Sequence[str]) -> Erased:
    ids = await erasure.with_copies(change.graph, ids)
    erased, entities = await erasure.erase_memories(change.graph, ids)
    for id in erased:
        change.audit(id, action=ERASURE)
    return Erased(len(erased), entities)


async def _matching(change: Change, wanted: MemoryFilter) -> list[str]:
    wanted = wanted.replace(statuses=wanted.statuses or tuple(Status))
    where = listing.conditions(wanted, change.actor.policy, change.now)
    return await listing.ids(change.graph, where, limits.STEP)
