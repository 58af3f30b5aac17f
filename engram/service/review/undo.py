"""Takes back what one principal did since a time. Nothing is erased."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Annotated

from pydantic import Field

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.errors import NotFound, UserError
from engram.domain.memories.admission import Admission
from engram.domain.memories.drafts import MemoryEdit
from engram.domain.memories.memory import Evidence, Memory, Promotion, Status
from engram.domain.pages import PageSize
from engram.domain.review import promotion
from engram.domain.review.undo import History, Leftover, changes, lasting_actions
from engram.domain.values import Id, Moment
from engram.service.access import members
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.memories.effects import close_gap, promotion_of
from engram.service.memories.prepared_edit import PreparedEdit
from engram.service.memories.writing import admission_of
from engram.store.memories import history, memories
from engram.store.review.undo import Activity

PREVIEW_LENGTH = 25
_EVERY_EVENT = 2**31 - 1
_TAKEN = "It stays retired, because another memory has taken its place."


@dataclass(frozen=True)
class UndoPreview:
    """Each list is one page. The counts are of all."""

    archived_count: int
    restored_count: int
    evidence_count: int
    reassessed_count: int
    remaining_count: int
    archived: list[Memory]
    restored: list[Memory]
    reassessed: list[Memory]
    remaining: list[Leftover]


@dataclass(frozen=True)
class Undone:
    archived_count: int
    restored_count: int
    evidence_count: int
    remaining_count: int


@dataclass(frozen=True)
class _Plan:
    to_archive: list[str]
    to_restore: list[History]
    evidence: dict[str, int]
    remaining: list[Leftover]


@operation("principal.preview_undo", Capability.INSPECT)
async def preview(
    caller: Caller,
    principal: Id,
    since: Moment,
    first: PageSize = PREVIEW_LENGTH,
    skip: Annotated[int, Field(ge=0)] = 0,
) -> UndoPreview:
    plan, page = await _plan(caller, principal, since), slice(skip, skip + first)
    archived = await memories.get(caller.graph, plan.to_archive[page])
    reassessed = await memories.get(caller.graph, list(plan.evidence)[page])
    return UndoPreview(
        archived_count=len(plan.to_archive),
        restored_count=len(plan.to_restore),
        evidence_count=sum(plan.evidence.values()),
        reassessed_count=len(plan.evidence),
        remaining_count=len(plan.remaining),
        archived=list(archived.values()),
        restored=[past.earlier for past in plan.to_restore[page]],
        reassessed=list(reassessed.values()),
        remaining=plan.remaining[page],
    )


@operation("principal.undo", Capability.REVIEW)
async def undo_writes(caller: Caller, principal: Id, since: Moment) -> Undone:
    """In many transactions, so that other writers get their turn. Run again, it resumes."""
    plan = await _plan(caller, principal, since)
    archived = evidence = 0
    not_yet_begun: list[Memory] = []
    for ids in limits.in_steps(plan.to_archive):
        retired = await caller.transact(partial(_archive, ids=ids))
        archived += len(retired)
        not_yet_begun += (m for m in retired if m.supersedes_id and not m.is_valid_at(caller.now()))
    for ids in limits.in_steps(list(plan.evidence)):
        work = partial(_take_back_evidence, principal=principal, since=since, ids=ids)
        evidence += await caller.transact(work)
    restored = sum([await _restore(caller, past) for past in plan.to_restore])
    for replacement in not_yet_begun:
        await caller.transact(partial(close_gap, before=replacement, after=None))
    left = await _plan(caller, principal, since)
    return Undone(archived, restored, evidence, len(left.remaining) + len(left.to_restore))


async def _plan(caller: Caller, principal: str, since: datetime) -> _Plan:
    if principal not in await members.principals(caller, [principal]):
        raise NotFound("principal: there is no such member", field="principal")
    activity = Activity(caller.graph, principal, since)
    histories = await activity.histories()
    to_archive = await activity.written()
    to_archive += (past.current.id for past in histories if past.is_to_archive)

    restorable = sorted((past for past in histories if past.is_to_restore), key=_precedence)
    related = await memories.related_to(caller.graph, [past.earlier for past in restorable])
    leaving = set(to_archive)
    admission = Admission(caller.actor, caller.now(), (m for m in related if m.id not in leaving))
    blocked = set()
    for past in restorable:
        if past.current.status is not Status.ACTIVE and _is_taken(past.earlier, admission):
            blocked.add(past.current.id)
        else:
            admission.note(past.earlier)
    remaining = [
        *lasting_actions(await activity.other_actions()),
        *(Leftover(_TAKEN, id) for id in sorted(blocked, reverse=True)),
        *(left for past in histories if (left := past.leftover())),
        *(
            Leftover(f"The entity {entity.name} stays as they created or changed it.", entity.id)
            for entity in await activity.entities()
        ),
    ]
    to_restore = [past for past in restorable if past.current.id not in blocked]
    return _Plan(to_archive, to_restore, await activity.evidence(), remaining)


def _precedence(past: History) -> tuple[bool, int, int]:
    """Of two that say the same only one can be active: the one that is, or else the stronger."""
    earlier = past.earlier
    rank, enforcement = promotion.class_rank(earlier.memory_class), earlier.enforcement or 0
    return past.current.status is not Status.ACTIVE, -rank, -enforcement


def _is_taken(memory: Memory, admission: Admission) -> bool:
    rival = admission.active_in_slot(memory.slot) or admission.duplicate_of(memory)
    return rival is not None and rival.status is Status.ACTIVE


async def _archive(change: Change, ids: Sequence[str]) -> list[Memory]:
    found = (await memories.get(change.graph, ids)).values()
    live = [memory for memory in found if memory.status in (Status.ACTIVE, Status.PROPOSED)]
    await change.revise(*(change.next_version(m, status=Status.ARCHIVED) for m in live))
    return live


async def _take_back_evidence(
    change: Change, principal: str, since: datetime, ids: Sequence[str]
) -> int:
    graph = change.graph
    count = await Activity(graph, principal, since).take_back_evidence(ids, change.now)
    evidence = await history.events(graph, Evidence, ids, _EVERY_EVENT)
    promotions = await history.events(graph, Promotion, ids, _EVERY_EVENT)
    reassessed = [
        promotion.without_undone_evidence(memory, evidence[id], promotions[id], change.actor.policy)
        for id, memory in (await memories.get(graph, ids)).items()
    ]
    await memories.set_counters(graph, reassessed)
    for memory in reassessed:
        change.audit(memory.id)
    return count


async def _restore(caller: Caller, past: History) -> bool:
    """It stays as it is if it has just changed, or if another memory has taken its place."""
    seen, earlier = past.current, past.earlier
    edited = set(changes(seen, earlier)) - {"entities", "enforcement", "memory_class"}
    edit = MemoryEdit(**{name: getattr(earlier, name) for name in edited})
    prepared = await PreparedEdit.prepare(caller, seen, edit)

    async def put_back(change: Change) -> bool:
        stored = (await memories.get(change.graph, [seen.id])).get(seen.id)
        if stored is None or stored.version != seen.version:
            return False
        memory = stored.replace(entities=earlier.entities, enforcement=earlier.enforcement)
        if earlier.memory_class is not stored.memory_class:
            to, policy = earlier.memory_class, change.actor.policy
            memory = promotion.reclassed(memory, to, None, change.now, policy)
        memory = await prepared.apply(change, memory)
        admission = await admission_of(change, memory)
        if memory.status is not Status.ACTIVE and _is_taken(memory, admission):
            return False
        restored = change.next_version(
            memory, status=Status.ACTIVE, replaced_by_id=earlier.replaced_by_id
        )
        await change.revise(prepared.indexed(restored))
        if restored.memory_class is not stored.memory_class:
            event = promotion_of(change, stored, restored, "The change of its class was undone.")
            await history.add_events(change.graph, [event])
        return True

    with suppress(UserError):  # One that can't go back must not stop the others.
        return await caller.transact(put_back)
    return False
