"""Edits, archives and restores memories. A change that must wait becomes a proposed copy."""

from engram.domain.access.permissions import Capability
from engram.domain.errors import Forbidden, InvalidState
from engram.domain.memories.admission import previously_rejected
from engram.domain.memories.drafts import MemoryEdit
from engram.domain.memories.memory import (
    Memory,
    MemoryClass,
    Proposal,
    ProposalAction,
    Status,
    Written,
)
from engram.domain.review import holds, promotion
from engram.domain.review.consequences import edit_warning
from engram.domain.values import Id, Version
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.service.memories.batch import authorship
from engram.service.memories.effects import close_gap, confirmation, promotion_of
from engram.service.memories.prepared_edit import PreparedEdit, editable_fields
from engram.service.memories.reading import existing
from engram.service.memories.writing import admission_of
from engram.store.memories import history, memories
from engram.store.memories.memories import Indexed

_OPEN = (Status.ACTIVE, Status.PROPOSED)


@operation("memory.update", Capability.WRITE)
async def update(
    caller: Caller,
    id: Id,
    edit: MemoryEdit,
    expected_version: Version | None = None,
    propose: bool = False,
    confirm: bool = False,
) -> Written:
    """A FACT whose text changes is no longer one, unless an admin sets `confirm`."""

    async def editable(context: Caller | Change) -> Memory:
        memory = await existing(context.graph, id, *_OPEN, version=expected_version)
        _require_permission(context, memory, propose=propose)
        if confirm:
            context.actor.require(Capability.PROMOTE)
        return memory

    prepared = await PreparedEdit.prepare(caller, await editable(caller), edit)

    async def apply(change: Change) -> Written:
        memory = await editable(change)
        edited = await store(change, memory)
        warning = edit_warning(memory, edited, edit)
        return Written(memory=edited, redacted=prepared.redacted, warning=warning)

    async def store(change: Change, memory: Memory) -> Memory:
        edited = await prepared.apply(change, memory)
        if edited == memory:
            return memory
        if edited.rejection_key != memory.rejection_key:
            (await admission_of(change, edited)).refuse_if_rejected(edited)
        if reason := _hold_for_edit(change, memory, edited, prepared, propose=propose):
            return await propose_change(change, ProposalAction.EDIT, memory, edited, reason)
        if memory.memory_class is MemoryClass.FACT and edited.text != memory.text:
            edited = await _confirm_or_demote(change, edited, confirm=confirm)
        edited = change.next_version(edited)
        await change.revise(prepared.indexed(edited))
        await close_gap(change, memory, edited)
        return edited

    return await caller.transact(apply)


@transaction("memory.archive", Capability.WRITE)
async def archive(
    change: Change, id: Id, expected_version: Version | None = None, propose: bool = False
) -> Memory:
    memory = await existing(change.graph, id, *_OPEN, Status.ARCHIVED, version=expected_version)
    _require_permission(change, memory, propose=propose)
    if memory.status is Status.ARCHIVED:
        return memory
    return await retire(change, memory, propose=propose)


async def retire(change: Change, memory: Memory, *, propose: bool) -> Memory:
    """Archive a memory, or return the proposal to do so."""
    if reason := _hold_for_change(change, memory, propose=propose):
        return await propose_change(change, ProposalAction.ARCHIVE, memory, memory, reason)
    archived = change.next_version(memory, status=Status.ARCHIVED)
    await change.revise(archived)
    await close_gap(change, memory, archived)
    return archived


@transaction("memory.restore", Capability.WRITE)
async def restore(change: Change, id: Id, expected_version: Version | None = None) -> Memory:
    """Bring back an archived or superseded memory. One that was never approved waits again."""
    retired = (Status.ARCHIVED, Status.SUPERSEDED)
    memory = await existing(change.graph, id, *retired, version=expected_version)
    if not holds.may_manage(change.actor, memory):
        raise Forbidden("This is someone else's memory.")
    admission = await admission_of(change, memory)
    if rival := admission.duplicate_of(memory) or admission.active_in_slot(memory.slot):
        raise InvalidState(f"{rival.id} has taken its place. Archive that first.", field="id")
    proposal = memory.proposal
    if proposal is None and (reason := holds.hold_for_restoring(change.actor, memory)):
        proposal = Proposal(action=ProposalAction.CREATE, reason=reason)
    restored = change.next_version(
        memory,
        status=Status.PROPOSED if proposal else Status.ACTIVE,
        proposal=proposal,
        replaced_by_id=None,
    )
    await change.revise(restored)
    return restored


def _require_permission(context: Caller | Change, memory: Memory, *, propose: bool) -> None:
    if memory.status is Status.ACTIVE:
        if not propose:
            holds.require_permission_to_change(context.actor, memory)
    elif not holds.may_manage(context.actor, memory):
        raise Forbidden("This is someone else's memory.")


def _hold_for_change(change: Change, memory: Memory, *, propose: bool) -> str | None:
    if memory.status is Status.PROPOSED:  # It is waiting already, so it changes in place.
        return None
    asked = holds.ASKED_FOR_REVIEW if propose else None
    return holds.hold_for_changing(change.actor, memory) or asked


def _hold_for_edit(
    change: Change, memory: Memory, edited: Memory, prepared: PreparedEdit, *, propose: bool
) -> str | None:
    if memory.status is Status.PROPOSED:
        return None
    resembles = prepared.embedded.resembles if edited.text != memory.text else None
    return _hold_for_change(change, memory, propose=propose) or holds.hold_for_content(
        change.actor, edited, resembles
    )


async def propose_change(
    change: Change, action: ProposalAction, target: Memory, wanted: Memory, reason: str
) -> Memory:
    is_fact = target.memory_class is MemoryClass.FACT
    copy = Memory.model_validate(
        editable_fields(wanted)
        | authorship(change.actor, change.now)
        | {
            "status": Status.PROPOSED,
            "memory_class": promotion.unconfirmed_class(wanted) if is_fact else target.memory_class,
            "sensitive": target.sensitive,
            "base_confidence": target.base_confidence,
            "evidence_at": target.evidence_at,
            "distinction": f"{action} {target.id}",
            "proposal": Proposal(
                action=action, reason=reason, target_id=target.id, target_version=target.version
            ),
        }
    )
    for earlier in await memories.proposals_for(change.graph, target.id):
        if (earlier.distinction, editable_fields(earlier)) == (
            copy.distinction,
            editable_fields(copy),
        ):
            if earlier.status is Status.PROPOSED:
                return earlier
            if earlier.status is Status.REJECTED and not change.actor.is_human:
                raise previously_rejected(earlier)
    await change.insert([Indexed(copy)])
    return copy


async def _confirm_or_demote(change: Change, fact: Memory, *, confirm: bool) -> Memory:
    if confirm:
        await history.add_events(change.graph, [confirmation(change, fact)])
        return fact
    to = promotion.unconfirmed_class(fact)
    demoted = promotion.reclassed(fact, to, None, change.now, change.actor.policy)
    reason = "Its text changed, so it needs fresh confirmation."
    await history.add_events(change.graph, [promotion_of(change, fact, demoted, reason)])
    return demoted
