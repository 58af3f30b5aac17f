"""An admin's decisions on proposals, and what each would do."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import pairwise
from typing import Any

from engram.domain.access.permissions import Actor, Capability
from engram.domain.errors import InvalidState, StaleVersion, UserError
from engram.domain.memories.admission import Admission
from engram.domain.memories.drafts import MemoryEdit
from engram.domain.memories.memory import Memory, MemoryClass, Proposal, ProposalAction, Status
from engram.domain.memories.replacement import Effect, require_room
from engram.domain.review import protection
from engram.domain.review.consequences import Consequence, consequences
from engram.domain.review.policy import Policy
from engram.domain.review.promotion import DEFAULT_ENFORCEMENT, enforcement_for, reclassed
from engram.domain.review.resolutions import as_replacement
from engram.domain.values import Id, Reason, Version
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.service.memories.effects import Revisions, close_gap, confirmation, promotion_of
from engram.service.memories.erasure import erase_ids
from engram.service.memories.preparation import redactor_for
from engram.service.memories.prepared_edit import PreparedEdit, editable_fields
from engram.service.memories.reading import HISTORY_LENGTH, existing
from engram.store.database import Graph
from engram.store.memories import history, memories

_TEXT_FIELDS = ("title", "content", "entities")
_DECISIONS = {Status.REJECTED: "rejected", Status.ARCHIVED: "withdrawn"}
_CONFIRMED = "Confirmed on approval."


@dataclass(frozen=True)
class Preview:
    """What approving a proposal would do now, or else why it can't be approved."""

    effect: Effect | None = None
    consequences: list[Consequence] = field(default_factory=list)
    obstacle: str | None = None


@operation("memory.preview_approval", Capability.REVIEW)
async def preview(
    caller: Caller, ids: Sequence[Id], supersedes: Id | None = None
) -> dict[str, Preview]:
    """By the same rules as approving. An id that is no waiting proposal's is left out."""
    now, previews = caller.now(), {}
    for memory in (await memories.get(caller.graph, ids)).values():
        if memory.status is Status.PROPOSED:
            try:
                aimed = await _aimed(caller.graph, memory, supersedes)
                effect = await _effect_of(caller.graph, aimed, set(), caller.actor, now)
                previews[memory.id] = Preview(effect, consequences(effect, now))
            except UserError as obstacle:
                previews[memory.id] = Preview(obstacle=obstacle.message)
    return previews


@operation("memory.approve", Capability.REVIEW)
async def approve(
    caller: Caller,
    id: Id,
    expected_version: Version,
    edit: MemoryEdit | None = None,
    expected_target_version: Version | None = None,
    confirm: bool = False,
    supersedes: Id | None = None,
) -> Memory:
    """Approve the version that the admin read, and return the memory that now stands.

    A proposed edit or archiving is refused if its target has changed since, unless the admin has
    seen that too and says so with `expected_target_version`. Given, that holds any target to it.
    With `supersedes` it replaces that memory, and inherits its protection.
    """
    proposed = await _undecided(caller.graph, id, expected_version)
    prepared = await PreparedEdit.prepare(caller, proposed, edit or MemoryEdit())

    async def decide(change: Change) -> Memory:
        memory = await prepared.apply(change, await _undecided(change.graph, id, expected_version))
        memory = await _aimed(change.graph, memory, supersedes)
        proposal, named = memory.proposal, prepared.fields.keys()
        effect = await _effect_of(change.graph, memory, named, change.actor, change.now)
        if proposal and proposal.changes_target:
            _require_unchanged(effect.target, expected_target_version or proposal.target_version)
            changed = await _change_target(change, memory, effect, prepared, confirm=confirm)
            if proposal.action is ProposalAction.ERASE:
                await erase_ids(change, [changed.id])
            return changed
        target_id = effect.target.id if effect.target else proposal and proposal.target_id
        if expected_target_version and target_id:
            target = (await memories.get(change.graph, [target_id])).get(target_id)
            _require_unchanged(target, expected_target_version)
        return await _activate(change, memory, effect, prepared, confirm=confirm)

    return await caller.transact(decide)


@transaction("memory.reject", Capability.REVIEW)
async def reject(
    change: Change, id: Id, reason: Reason | None = None, expected_version: Version | None = None
) -> Memory:
    memory = await _undecided(change.graph, id, expected_version)
    reason = redactor_for(change).clean(reason or None)
    rejected = change.next_version(memory, status=Status.REJECTED, rejection_reason=reason)
    await change.revise(rejected)
    return rejected


async def _undecided(graph: Graph, id: str, version: int | None) -> Memory:
    """The proposal, or an error that says who got there first."""
    memory = await existing(graph, id)
    if memory.status is not Status.PROPOSED:
        revisions = (await history.revisions(graph, [id], HISTORY_LENGTH))[id]
        versions = [*(revision.memory for revision in revisions), memory]
        for before, after in reversed(list(pairwise(versions))):
            if before.status is Status.PROPOSED and after.status is not Status.PROPOSED:
                decision = _DECISIONS.get(after.status, "approved")
                problem = f"{after.updated_by.name} has already {decision} this proposal."
                if version in (None, memory.version):
                    raise InvalidState(problem, field="id")
                raise StaleVersion(problem, field="expectedVersion")
    elif version in (None, memory.version):
        return memory
    return await existing(graph, id, Status.PROPOSED, version=version)


def _require_unchanged(target: Memory | None, version: int | None) -> None:
    if target is None or target.version != version:
        fate = f"since been changed by {target.updated_by.name}" if target else "been erased"
        raise StaleVersion(
            f"The memory that this changes has {fate}.", field="expectedTargetVersion"
        )


def _require_active(target: Memory, verb: str, field: str) -> None:
    if target.status is not Status.ACTIVE:
        problem = (
            f"{target.updated_by.name} has since retired the memory that this {verb}: "
            f"it is {target.status.lower()}."
        )
        raise InvalidState(problem, field=field)


async def _aimed(graph: Graph, memory: Memory, supersedes: str | None) -> Memory:
    if supersedes is None or (memory.proposal and memory.proposal.target_id == supersedes):
        return memory
    target = await existing(graph, supersedes, field="supersedes")
    _require_active(target, "replaces", field="supersedes")
    return as_replacement(memory, target)


async def _effect_of(
    graph: Graph, memory: Memory, named: Set[str], actor: Actor, now: datetime
) -> Effect:
    """`named` holds the fields that the admin gave."""
    if memory.proposal and memory.proposal.changes_target:
        return await _changing(graph, memory, memory.proposal)
    admission = Admission(actor, now, await memories.related_to(graph, [memory]))
    return _activating(memory, admission, named, now, actor.policy)


def _activating(
    memory: Memory, admission: Admission, named: Set[str], now: datetime, policy: Policy
) -> Effect:
    proposal, memory = memory.proposal, memory.replace(status=Status.ACTIVE, proposal=None)
    # One that waits to be restored still names what it once replaced.
    named_target = admission.named_target_of(memory) if proposal and proposal.target_id else None
    target = admission.active_in_slot(memory.slot) or named_target
    if proposal and target and target.status is Status.ACTIVE:
        require_room(memory, now)
        # What its author never saw, they did not choose to lower.
        if (target.id, target.version) != (proposal.target_id, proposal.target_version):
            chosen = {name: getattr(memory, name) for name in protection.FIELDS & named}
            unseen = [protection.unconfirmed(target)]
            memory = protection.with_protection_of(memory, unseen, now, policy).replace(**chosen)
    effect = admission.effect_of(memory, target)
    if target and target.replaced_by_id and not effect.duplicate and not effect.target:
        problem = f"{target.updated_by.name} has since replaced the memory that this replaces."
        raise StaleVersion(problem, field="id")
    return effect


async def _activate(
    change: Change, proposed: Memory, effect: Effect, prepared: PreparedEdit, *, confirm: bool
) -> Memory:
    approved = effect.memory
    if confirm:
        effect = replace(effect, memory=_confirmed(change, approved, effect.target))
    revisions = Revisions(change)
    standing, *_ = revisions.carry_out(effect)
    if effect.duplicate:
        decided = change.next_version(proposed, status=Status.MERGED, replaced_by_id=standing.id)
    else:
        standing = decided = change.next_version(standing)
    await change.revise(prepared.indexed(decided))
    await revisions.store(promoted_because="A proposal with the same text was approved.")
    if not effect.duplicate and standing.memory_class is not approved.memory_class:
        event = promotion_of(change, approved, standing, _CONFIRMED)
        await history.add_events(change.graph, [event])
    return standing


def _confirmed(change: Change, memory: Memory, target: Memory | None) -> Memory:
    if memory.memory_class is MemoryClass.FACT:
        return memory
    fact = reclassed(memory, MemoryClass.FACT, None, change.now, change.actor.policy)
    # A FACT without enforcement hands on the default, only because a RULE must have one.
    was_plain_fact = target and target.is_settled and target.enforcement is None
    if was_plain_fact and fact.enforcement == DEFAULT_ENFORCEMENT:
        return fact.replace(enforcement=None)
    return fact


async def _changing(graph: Graph, copy: Memory, proposal: Proposal) -> Effect:
    target = await existing(graph, proposal.target_id or "")
    _require_active(target, "changes", field="id")
    if proposal.removes_target:
        after = target.replace(status=Status.ARCHIVED)
    else:
        after = target.replace(**await _changes(graph, copy, proposal, target))
        after = after.replace(enforcement=enforcement_for(after.memory_class, after.enforcement))
    return Effect(after, target=target, remainder=after)


async def _change_target(
    change: Change, copy: Memory, effect: Effect, prepared: PreparedEdit, *, confirm: bool
) -> Memory:
    target, after = effect.target or copy, change.next_version(effect.memory)
    await change.revise(change.next_version(copy, status=Status.MERGED, replaced_by_id=target.id))
    if after.status is Status.ARCHIVED:
        await change.revise(after, action="memory.archive")
    else:
        after = _confirmed(change, after, None) if confirm else after
        await change.revise(prepared.indexed(after), action="memory.update")
    if after.memory_class is not target.memory_class:
        await history.add_events(change.graph, [promotion_of(change, target, after, _CONFIRMED)])
    elif target.memory_class is MemoryClass.FACT and after.text != target.text:
        await history.add_events(change.graph, [confirmation(change, after)])
    await close_gap(change, target, after)
    return after


async def _changes(
    graph: Graph, copy: Memory, proposal: Proposal, target: Memory
) -> dict[str, Any]:
    """The text that the admin read, and what else its author changed. Later changes stay."""
    versions_since = target.version - (proposal.target_version or target.version)
    revisions = (await history.revisions(graph, [target.id], versions_since))[target.id]
    original = editable_fields(revisions[0].memory if revisions else target)
    return {
        name: value
        for name, value in editable_fields(copy).items()
        if name in _TEXT_FIELDS or value != original[name]
    }
