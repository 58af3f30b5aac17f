"""Decides what becomes of each new memory: a repeat, a proposal, or an active memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from datetime import datetime
from typing import NamedTuple

from engram.domain.access.end_users import require_own
from engram.domain.access.permissions import Actor, Capability
from engram.domain.errors import Forbidden, InvalidState, NotFound, PreviouslyRejected
from engram.domain.memories import replacement
from engram.domain.memories.memory import Memory, MemoryClass, Proposal, ProposalAction, Status
from engram.domain.memories.replacement import Effect
from engram.domain.review import holds, protection
from engram.domain.values import normalise


class Verdict(NamedTuple):
    effect: Effect
    is_new: bool


class Admission:
    """Judges a batch in order, so that each item sees those before it."""

    def __init__(self, actor: Actor, now: datetime, stored: Iterable[Memory]) -> None:
        self._actor = actor
        self._now = now
        self._by_id: dict[str, Memory] = {}
        self._by_key: dict[tuple[str, str], str] = {}
        self._by_duplicate_key: dict[str, set[str]] = defaultdict(set)
        self._by_slot: dict[str, str] = {}
        self._rejected: dict[str, Memory] = {}
        for memory in stored:
            self.note(memory)

    def note(self, memory: Memory) -> None:
        """Take in a memory, or its newer version."""
        self._by_id[memory.id] = memory
        self._by_duplicate_key[memory.duplicate_key].add(memory.id)
        if memory.idempotency_key:
            self._by_key[memory.created_by.id, memory.idempotency_key] = memory.id
        if memory.slot and memory.status is Status.ACTIVE:
            self._by_slot[memory.slot] = memory.id
        if memory.status is Status.REJECTED:
            self._rejected[memory.rejection_key] = memory

    def judge(
        self, memory: Memory, *, named: Set[str], propose: bool, resembles: str | None
    ) -> Verdict:
        """`named` holds the fields that the author gave, as opposed to defaults."""
        if memory.memory_class is MemoryClass.FACT and not self._actor.can(Capability.PROMOTE):
            raise Forbidden("Only a human admin can confirm a FACT.", field="memoryClass")
        if earlier := self._by_key.get((memory.created_by.id, memory.idempotency_key or "")):
            return Verdict(Effect(self._by_id[earlier]), is_new=False)

        target = self._target_of(memory)
        if target:
            require_own(self._actor.user, target.user, "supersedes")
        require_own(self._actor.user, memory.user, "scope")
        first = None if "entities" in named else replacement.as_first_written(memory)
        if first and self._repeats_of(first, Status.ACTIVE):
            memory = first
        if target and target.status is Status.ACTIVE:
            memory = replacement.inheriting(memory, target, named)
        effect = self.effect_of(memory, target)
        if repeated := self._repeated(memory, effect):
            return Verdict(Effect(repeated), is_new=False)
        if target:
            self._require_replaceable(memory, target, propose=propose)
        self.refuse_if_rejected(memory)

        raised = effect.duplicate if effect.duplicate != effect.memory else None
        reason = (
            (target and holds.hold_for_changing(self._actor, target))
            or holds.hold_for_content(self._actor, memory, resembles)
            or (raised and holds.hold_for_changing(self._actor, raised))
            or holds.hold_for_learning(memory, target)
            or (holds.ASKED_FOR_REVIEW if propose else None)
        )
        if reason:
            return self._held(memory, effect.target, reason)
        return Verdict(effect, is_new=effect.duplicate is None)

    def effect_of(self, memory: Memory, target: Memory | None) -> Effect:
        """What would happen if `memory` became active now."""
        duplicate = next(iter(self._repeats_of(memory, Status.ACTIVE)), None)
        if target and (target.status is not Status.ACTIVE or target is duplicate):
            target = None
        standing = duplicate or memory
        if duplicate and protection.adds_protection(memory, duplicate):
            policy = self._actor.policy
            standing = protection.with_protection_of(duplicate, [memory], self._now, policy)
        if target is None:
            return Effect(standing, duplicate)
        remainder = replacement.remainder_of(target, memory.replace(id=standing.id), self._now)
        if duplicate is None:
            is_replaced = replacement.covers(memory, target)
            standing = standing.replace(supersedes_id=target.id if is_replaced else None)
        return Effect(standing, duplicate, target, remainder)

    def earlier_proposals(self, memory: Memory) -> list[Memory]:
        """Its author's waiting proposals of the same text, made before they knew its target."""
        if memory.supersedes_id is None:
            return []
        return [
            waiting
            for form in filter(None, (memory, replacement.as_first_written(memory)))
            for waiting in self._repeats_of(form, Status.PROPOSED)
            if waiting.created_by.id == memory.created_by.id
            and waiting.proposal
            and waiting.proposal.action is ProposalAction.CREATE
        ]

    def refuse_if_rejected(self, memory: Memory) -> None:
        if self._actor.is_human:
            return
        for rejection_key in memory.rejection_keys:
            if rejected := self._rejected.get(rejection_key):
                raise previously_rejected(rejected)

    def duplicate_of(self, memory: Memory) -> Memory | None:
        """Another memory that says the same, and is active or else waiting."""
        duplicates = self._duplicates(memory, Status.ACTIVE) or self._duplicates(
            memory, Status.PROPOSED
        )
        return duplicates[0] if duplicates else None

    def active_in_slot(self, slot: str | None) -> Memory | None:
        holder = self._by_id.get(self._by_slot.get(slot or "", ""))
        return holder if holder and holder.status is Status.ACTIVE else None

    def named_target_of(self, memory: Memory) -> Memory | None:
        return self._by_id.get(memory.supersedes_id or "")

    def _duplicates(self, memory: Memory, status: Status) -> list[Memory]:
        alike = (
            self._by_id[id]
            for id in sorted(self._by_duplicate_key[memory.duplicate_key] - {memory.id})
        )
        start = max(self._now, memory.valid_from or self._now)
        validity = (memory.valid_from, memory.valid_until)
        return [
            duplicate
            for duplicate in alike
            if duplicate.status is status
            and duplicate.sensitive == memory.sensitive
            and (
                duplicate.is_valid_at(start)
                or (duplicate.valid_from, duplicate.valid_until) == validity
            )
        ]

    def _target_of(self, memory: Memory) -> Memory | None:
        holder, named = self.active_in_slot(memory.slot), self.named_target_of(memory)
        if memory.supersedes_id is None:
            return holder
        if named is None:
            raise NotFound("supersedes: there is no such memory", field="supersedes")
        if holder and holder is not named:
            raise InvalidState(f"supersedes: the current value is {holder.id}", field="supersedes")
        return named

    def _repeats_of(self, memory: Memory, status: Status) -> list[Memory]:
        """A relation is known by its ends, so new words for it count only as its replacement."""
        return [
            duplicate
            for duplicate in self._duplicates(memory, status)
            if not (memory.relation_type and memory.supersedes_id)
            or normalise(duplicate.content) == normalise(memory.content)
        ]

    def _repeated(self, memory: Memory, effect: Effect) -> Memory | None:
        """The memory that answers a write which would change nothing."""
        if effect.remainder != effect.target:
            return None
        if effect.duplicate:
            return effect.duplicate if effect.duplicate == effect.memory else None
        # A person's word must not hang on the review of someone else's.
        return None if self._actor.is_human else next(self._waiting(memory), None)

    def _waiting(self, memory: Memory) -> Iterator[Memory]:
        for waiting in self._repeats_of(memory, Status.PROPOSED):
            if not protection.adds_protection(memory, waiting):
                yield waiting

    def _require_replaceable(self, memory: Memory, target: Memory, *, propose: bool) -> None:
        if target.status is not Status.ACTIVE:
            raise InvalidState(f"supersedes: that memory is {target.status}", field="supersedes")
        if target.sensitive and not memory.sensitive:
            problem = f"sensitive: this replaces {target.id}, so it must be sensitive too"
            raise InvalidState(problem, field="sensitive")
        replacement.require_room(memory, self._now)
        if memory.supersedes_id and not propose:
            holds.require_permission_to_change(self._actor, target)

    def _held(self, memory: Memory, target: Memory | None, reason: str) -> Verdict:
        target_id = target.id if target else None
        for waiting in self._waiting(memory):
            if waiting.supersedes_id == target_id:
                return Verdict(Effect(waiting), is_new=False)
        proposal = Proposal(
            action=ProposalAction.SUPERSEDE if target else ProposalAction.CREATE,
            reason=reason,
            target_id=target_id,
            target_version=target.version if target else None,
        )
        held = memory.replace(status=Status.PROPOSED, proposal=proposal, supersedes_id=target_id)
        return Verdict(Effect(held), is_new=True)


def previously_rejected(rejected: Memory) -> PreviouslyRejected:
    why = f": {rejected.rejection_reason}" if rejected.rejection_reason else "."
    error = PreviouslyRejected(f"An admin rejected this as {rejected.id}{why}", field="content")
    error.target_id = rejected.id
    return error
