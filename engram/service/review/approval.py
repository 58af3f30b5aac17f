"""An admin's decisions on proposals."""

from typing import Any

from engram.domain.access.permissions import Capability
from engram.domain.errors import InvalidState, StaleVersion
from engram.domain.memories.drafts import MemoryEdit
from engram.domain.memories.memory import Memory, MemoryClass, Proposal, ProposalAction, Status
from engram.domain.review.promotion import enforcement_for
from engram.domain.values import Id, Reason, Version
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.service.memories.prepared_edit import PreparedEdit, editable_fields
from engram.service.memories.reading import existing
from engram.service.memories.writing import SUPERSESSION, admission_of, confirmation, superseded
from engram.store.memories import history, memories

_TEXT_FIELDS = ("title", "content", "entities")


@operation("memory.approve", Capability.REVIEW)
async def approve(
    caller: Caller,
    id: Id,
    expected_version: Version,
    edit: MemoryEdit | None = None,
    expected_target_version: Version | None = None,
) -> Memory:
    """Approve the version that the admin read, and return the memory that now stands.

    A proposed edit or archiving is refused if its target has changed since, unless the admin has
    seen that too and says so with `expected_target_version`. Given, that holds any target to it.
    """
    proposed = await existing(caller.graph, id, Status.PROPOSED, version=expected_version)
    prepared = await PreparedEdit.prepare(caller, proposed, edit or MemoryEdit())

    async def decide(change: Change) -> Memory:
        memory = await existing(change.graph, id, Status.PROPOSED, version=expected_version)
        memory = await prepared.apply(change, memory)
        proposal = memory.proposal
        if proposal and proposal.changes_target:
            target = await _target(change, proposal, expected_target_version)
            return await _change_target(change, memory, proposal, target, prepared)
        if proposal and proposal.target_id and expected_target_version:
            found = await memories.get(change.graph, [proposal.target_id])
            _require_unchanged(found.get(proposal.target_id), expected_target_version)
        return await _activate(change, memory, prepared)

    return await caller.transact(decide)


@transaction("memory.reject", Capability.REVIEW)
async def reject(
    change: Change, id: Id, reason: Reason | None = None, expected_version: Version | None = None
) -> Memory:
    memory = await existing(change.graph, id, Status.PROPOSED, version=expected_version)
    rejected = change.next_version(memory, status=Status.REJECTED, rejection_reason=reason or None)
    await change.revise(rejected)
    return rejected


async def _activate(change: Change, memory: Memory, prepared: PreparedEdit) -> Memory:
    admission = await admission_of(change, memory)
    target = admission.active_in_slot(memory.slot) or admission.named_target_of(memory)
    duplicate = admission.duplicate_of(memory)
    if duplicate and duplicate.status is Status.ACTIVE:
        in_effect = duplicate
        decided = change.next_version(memory, status=Status.MERGED, replaced_by_id=duplicate.id)
    elif target and target.status is Status.SUPERSEDED:
        raise StaleVersion(
            f"The memory that this replaces has since been superseded by {target.replaced_by_id}.",
            field="id",
        )
    else:
        in_effect = decided = change.next_version(
            memory,
            status=Status.ACTIVE,
            proposal=None,
            supersedes_id=target.id if target else memory.supersedes_id,
        )
    await change.revise(prepared.indexed(decided))
    if target and target.status is Status.ACTIVE and target.id != in_effect.id:
        await change.revise(superseded(change, target, by=in_effect), action=SUPERSESSION)
    return in_effect


async def _target(change: Change, proposal: Proposal, seen_version: int | None) -> Memory:
    target = await existing(change.graph, proposal.target_id or "")
    if target.status is not Status.ACTIVE:
        raise InvalidState(f"The memory that this changes is now {target.status}.", field="id")
    _require_unchanged(target, seen_version or proposal.target_version)
    return target


def _require_unchanged(target: Memory | None, version: int | None) -> None:
    if target is None or target.version != version:
        fate = f"itself changed, to version {target.version}" if target else "been erased"
        raise StaleVersion(
            f"The memory that this changes has {fate}.", field="expectedTargetVersion"
        )


async def _change_target(
    change: Change, copy: Memory, proposal: Proposal, target: Memory, prepared: PreparedEdit
) -> Memory:
    await change.revise(change.next_version(copy, status=Status.MERGED, replaced_by_id=target.id))
    if proposal.action is ProposalAction.ARCHIVE:
        archived = change.next_version(target, status=Status.ARCHIVED)
        await change.revise(archived, action="memory.archive")
        return archived
    edited = change.next_version(target, **await _changes(change, copy, proposal, target))
    edited = edited.replace(enforcement=enforcement_for(edited.memory_class, edited.enforcement))
    await change.revise(prepared.indexed(edited), action="memory.update")
    if target.memory_class is MemoryClass.FACT and edited.text != target.text:
        await history.add_events(change.graph, [confirmation(change, edited)])
    return edited


async def _changes(
    change: Change, copy: Memory, proposal: Proposal, target: Memory
) -> dict[str, Any]:
    """The text that the admin read, and what else its author changed. Later changes stay."""
    versions_since = target.version - (proposal.target_version or target.version)
    revisions = (await history.revisions(change.graph, [target.id], versions_since))[target.id]
    original = editable_fields(revisions[0].memory if revisions else target)
    return {
        name: value
        for name, value in editable_fields(copy).items()
        if name in _TEXT_FIELDS or value != original[name]
    }
