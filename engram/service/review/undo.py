"""Takes back what one principal wrote since a time. Nothing is erased."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.errors import NotFound
from engram.domain.memories.drafts import MemoryEdit
from engram.domain.memories.memory import Memory, Status
from engram.domain.values import Id, Moment
from engram.service.access import members
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.memories.prepared_edit import PreparedEdit, editable_fields
from engram.service.memories.writing import admission_of
from engram.store.memories import memories
from engram.store.review import undo
from engram.store.review.undo import Alteration

PREVIEW_LENGTH = 25


@dataclass(frozen=True)
class UndoPreview:
    archived_count: int
    restored_count: int
    archived: list[Memory]
    restored: list[Memory]


@dataclass(frozen=True)
class Undone:
    archived_count: int
    restored_count: int


@operation("principal.preview_undo", Capability.INSPECT)
async def preview(caller: Caller, principal: Id, since: Moment) -> UndoPreview:
    written, altered = await _changes_by(caller, principal, since)
    shown = await memories.get(caller.graph, written[:PREVIEW_LENGTH])
    restored = [alteration.earlier for alteration in altered[:PREVIEW_LENGTH]]
    return UndoPreview(len(written), len(altered), list(shown.values()), restored)


@operation("principal.undo", Capability.REVIEW)
async def undo_writes(caller: Caller, principal: Id, since: Moment) -> Undone:
    """In many transactions, so that other writers get their turn. Run again, it resumes."""
    written, altered = await _changes_by(caller, principal, since)
    archived = restored = 0
    for start in range(0, len(written), limits.BATCH):
        ids = written[start : start + limits.BATCH]
        archived += await caller.transact(partial(_archive, ids=ids))
    for alteration in altered:
        restored += await _restore(caller, alteration)
    return Undone(archived, restored)


async def _changes_by(
    caller: Caller, principal: str, since: datetime
) -> tuple[list[str], list[Alteration]]:
    if principal not in await members.principals(caller, [principal]):
        raise NotFound("principal: there is no such member", field="principal")
    altered = await undo.altered(caller.graph, principal, since)
    return (
        await undo.written(caller.graph, principal, since),
        [a for a in altered if a.current.status is not Status.ACTIVE or _earlier_fields(a)],
    )


async def _archive(change: Change, ids: Sequence[str]) -> int:
    found = (await memories.get(change.graph, ids)).values()
    live = [memory for memory in found if memory.status in (Status.ACTIVE, Status.PROPOSED)]
    await change.revise(*(change.next_version(m, status=Status.ARCHIVED) for m in live))
    return len(live)


async def _restore(caller: Caller, alteration: Alteration) -> bool:
    """It stays as it is if it has just changed, or if another memory has taken its place."""
    seen = alteration.current
    prepared = await PreparedEdit.prepare(caller, seen, MemoryEdit(**_earlier_fields(alteration)))

    async def put_back(change: Change) -> bool:
        memory = (await memories.get(change.graph, [seen.id])).get(seen.id)
        if memory is None or memory.version != seen.version:
            return False
        memory = await prepared.apply(change, memory)
        admission = await admission_of(change, memory)
        rival = admission.duplicate_of(memory) or admission.active_in_slot(memory.slot)
        if rival and memory.status is not Status.ACTIVE:
            return False
        restored = change.next_version(memory, status=Status.ACTIVE, replaced_by_id=None)
        await change.revise(prepared.indexed(restored))
        return True

    return await caller.transact(put_back)


def _earlier_fields(alteration: Alteration) -> dict[str, Any]:
    """Without entities, because a revision doesn't say how each was attached, and without
    enforcement, because that goes with the class, which stays."""
    current, earlier = map(editable_fields, alteration)
    changed = {name for name in earlier if earlier[name] != current[name]}
    return {name: earlier[name] for name in changed - {"entities", "enforcement"}}
