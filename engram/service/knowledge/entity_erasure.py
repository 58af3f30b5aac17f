"""Erases all about an entity, for good."""

from hashlib import sha256
from typing import NamedTuple

from engram.domain.access.permissions import Capability
from engram.domain.memories.memory import Memory
from engram.domain.values import Id
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.knowledge.entities import existing
from engram.service.memories.erasure import Erased, erase_ids, erase_in_batches
from engram.store.knowledge import entities, erasure_targets
from engram.store.memories import erasure, memories


class ErasurePreview(NamedTuple):
    memory_count: int
    settled: list[Memory]
    """The active rules and facts among them."""

    @property
    def digest(self) -> str:
        """Differs once the erasure would take more, or another rule or fact."""
        taken = (self.memory_count, sorted(memory.id for memory in self.settled))
        return sha256(repr(taken).encode()).hexdigest()


@operation("entity.erase", Capability.ADMINISTER)
async def preview(caller: Caller, id: Id, include_mentions: bool) -> ErasurePreview:
    entity = await existing(caller.graph, id)
    ids = await erasure_targets.of_entity(caller.graph, entity, mentions=include_mentions)
    count = len(await erasure.with_copies(caller.graph, ids))
    settled = await memories.get(caller.graph, await erasure_targets.settled(caller.graph, ids))
    return ErasurePreview(count, list(settled.values()))


@operation("entity.erase", Capability.ADMINISTER)
async def erase_entity(
    caller: Caller, id: Id, include_mentions: bool = True, dry_run: bool = False
) -> Erased:
    entity = await existing(caller.graph, id)
    ids = await erasure_targets.of_entity(caller.graph, entity, mentions=include_mentions)
    if dry_run:
        return Erased(len(await erasure.with_copies(caller.graph, ids)), entities=1)

    async def finish(change: Change) -> Erased:
        # Looked for under the lock, so that a memory written meanwhile can't lose its subject.
        late = await erase_ids(
            change, await erasure_targets.of_entity(change.graph, entity, mentions=False)
        )
        change.audit(id)
        return late + Erased(entities=await entities.delete(change.graph, id))

    return await erase_in_batches(caller, ids) + await caller.transact(finish)
