"""Merges two entities that turn out to be one."""

from typing import NamedTuple

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.errors import InvalidInput
from engram.domain.knowledge.entities import Entity
from engram.domain.knowledge.entity_drafts import merged
from engram.domain.knowledge.entity_duplicates import name_pieces, seem_the_same
from engram.domain.knowledge.entity_resolver import EntityResolver
from engram.domain.memories.admission import Admission
from engram.domain.memories.memory import Memory, Status
from engram.domain.review import promotion, protection
from engram.domain.values import Id
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.service.knowledge.entities import existing
from engram.service.memories.writing import admission_of
from engram.store.knowledge import entities
from engram.store.memories import memories

SUGGESTIONS = 10
_COMPARED = 200


class _Rivals(NamedTuple):
    loser: Memory
    winner: Memory
    fate: Status


@operation("entity.possible_duplicates", Capability.INSPECT)
async def possible_duplicates(caller: Caller, id: Id) -> list[Entity]:
    entity = await existing(caller.graph, id)
    alike = await entities.similarly_named(caller.graph, entity, name_pieces(entity), _COMPARED)
    return [other for other in alike if seem_the_same(entity, other)][:SUGGESTIONS]


@transaction("entity.merge", Capability.ADMINISTER)
async def merge(change: Change, id: Id, into: Id) -> Entity:
    """Every memory of `id` moves, as a new version. Its names and ids lead to the survivor."""
    if id == into:
        raise InvalidInput("into: must be another entity", field="into")
    other, survivor = await existing(change.graph, id), await existing(change.graph, into, "into")
    survivor = merged(survivor, other).replace(version=survivor.version + 1, updated_at=change.now)
    ids = await entities.memory_ids(change.graph, id)
    for start in range(0, len(ids), limits.BATCH):
        batch = await memories.get(change.graph, ids[start : start + limits.BATCH])
        moved = [_moved(memory, id, survivor) for memory in batch.values()]
        settled = _reconciled(change, moved, await admission_of(change, *moved))
        await change.revise(*map(change.next_version, settled))
    await entities.repoint_revisions(change.graph, id, into)
    await entities.delete(change.graph, id)
    await entities.save(change.graph, [survivor])
    change.audit(id)
    change.audit(into)
    return survivor


def _moved(memory: Memory, old_id: str, survivor: Entity) -> Memory:
    attached = [e.replace(id=survivor.id) if e.id == old_id else e for e in memory.entities]
    return memory.replace(
        entities=EntityResolver().with_mentions(attached, ""),
        slot=memory.slot and memory.slot.replace(old_id, survivor.id),
    )


def _reconciled(change: Change, moved: list[Memory], admission: Admission) -> list[Memory]:
    """The moved memories, and those of the survivor that they displace."""
    result = {memory.id: memory for memory in moved}
    for id in list(result):
        if rivals := _rivals(result[id], admission):
            loser, winner = (
                result.get(memory.id, memory) for memory in (rivals.loser, rivals.winner)
            )
            result[loser.id] = loser.replace(status=rivals.fate, replaced_by_id=winner.id)
            kept = protection.with_protection_of(winner, [loser], change.now, change.actor.policy)
            if kept != winner:
                result[winner.id] = kept
            admission.note(result[loser.id])
            admission.note(kept)
        admission.note(result[id])
    return list(result.values())


def _rivals(memory: Memory, admission: Admission) -> _Rivals | None:
    """The more settled one stays. Among equals, the older duplicate or the newer value does."""
    if memory.status is not Status.ACTIVE:
        return None
    duplicate, holder = admission.duplicate_of(memory), admission.active_in_slot(memory.slot)
    if duplicate and duplicate.status is Status.ACTIVE:
        rival, status = duplicate, Status.MERGED
    elif holder and holder.id != memory.id:
        rival, status = holder, Status.SUPERSEDED
    else:
        return None
    pair = sorted([memory, rival], key=lambda m: m.created_at, reverse=status is Status.MERGED)
    loser, winner = sorted(pair, key=lambda m: promotion.class_rank(m.memory_class))
    return _Rivals(loser, winner, status)
