"""Links an entity to the memories that named it before it had that name."""

from functools import partial

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.values import Id
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.knowledge.entities import existing
from engram.store.knowledge import entities, entity_lookup
from engram.store.memories import memories


@operation("entity.link_mentions", Capability.ADMINISTER)
async def link_mentions(caller: Caller, id: Id) -> int:
    """Return how many active memories gained a link, each as a new version."""
    ids = await entities.may_mention(caller.graph, await existing(caller.graph, id))
    linked = 0
    for some in limits.in_steps(ids):
        linked += await caller.transact(partial(_link, id=id, ids=some))
    return linked


async def _link(change: Change, id: str, ids: list[str]) -> int:
    """Each text is read as if it were written now."""
    found = (await memories.get(change.graph, ids)).values()
    texts, users = [memory.text for memory in found], {memory.user for memory in found}
    resolver = await entity_lookup.resolver(change.graph, [], texts, users)
    linked = [
        change.next_version(memory, entities=(*memory.entities, mention))
        for memory in found
        if id not in {entity.id for entity in memory.entities}
        for mention in resolver.for_user(memory.user).with_mentions([], memory.text)
        if mention.id == id
    ]
    await change.revise(*linked)
    return len(linked)
