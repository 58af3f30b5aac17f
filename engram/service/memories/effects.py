"""Stores what a write or a decision does to the memories that were there before."""

from engram.domain.memories.memory import Memory, Promotion, Status
from engram.domain.memories.replacement import Effect
from engram.service.change import Change
from engram.store.memories import history, memories

SUPERSESSION = "memory.supersede"
PROMOTION = "memory.promote"
_HISTORY_SEARCHED = 200


class Revisions:
    """The next versions of stored memories. One that changes twice still gets one new version."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._stored: dict[str, Memory] = {}
        self._next: dict[str, tuple[Memory, str]] = {}

    @property
    def versions(self) -> list[Memory]:
        return [memory for memory, _ in self._next.values()]

    def add(self, before: Memory, after: Memory, action: str) -> Memory:
        if after == before:
            return before
        stored = self._stored.setdefault(before.id, before)
        after = self._change.next_version(after.replace(version=stored.version))
        self._next[after.id] = after, action
        return after

    def carry_out(self, effect: Effect) -> list[Memory]:
        """Return the memory that stands, and then what is left of its target."""
        standing = effect.memory
        if effect.duplicate:
            standing = self.add(effect.duplicate, standing, PROMOTION)
        if effect.target and effect.remainder:
            return [standing, self.add(effect.target, effect.remainder, SUPERSESSION)]
        return [standing]

    async def store(self, promoted_because: str) -> None:
        change, versions = self._change, self._next.values()
        for action in dict.fromkeys(action for _, action in versions):
            await change.revise(
                *(memory for memory, its in versions if its == action), action=action
            )
        promotions = [
            promotion_of(change, before, after, promoted_because)
            for before, (after, _) in zip(self._stored.values(), versions, strict=True)
            if (before.memory_class, before.enforcement) != (after.memory_class, after.enforcement)
        ]
        if promotions:
            await history.add_events(change.graph, promotions)


def promotion_of(change: Change, before: Memory, after: Memory, reason: str | None) -> Promotion:
    return Promotion(
        **change.event_fields(after),
        from_class=before.memory_class,
        to_class=after.memory_class,
        enforcement=after.enforcement,
        reason=reason,
    )


def confirmation(change: Change, fact: Memory) -> Promotion:
    """Records who vouched for a text that became a FACT without climbing there."""
    return promotion_of(change, fact, fact, "Confirmed as written.")


async def close_gap(change: Change, before: Memory, after: Memory | None) -> None:
    """A replacement that has yet to begin is put off or withdrawn, so its target holds longer."""
    if not (before.supersedes_id and before.valid_from and before.valid_from > change.now):
        return
    target = (await memories.get(change.graph, [before.supersedes_id])).get(before.supersedes_id)
    if not target or target.status is not Status.ACTIVE or target.replaced_by_id != before.id:
        return
    revisions = (await history.revisions(change.graph, [target.id], _HISTORY_SEARCHED))[target.id]
    earlier = [r.memory for r in revisions if r.memory.replaced_by_id != before.id]
    longer = target.replace(valid_until=earlier[-1].valid_until if earlier else None)
    if after and after.status is Status.ACTIVE and after.scope == before.scope:
        if not after.valid_from or after.valid_from <= before.valid_from:
            return
        if not longer.is_expired(after.valid_from):
            await change.revise(change.next_version(longer, valid_until=after.valid_from))
            return
    await change.revise(change.next_version(longer, replaced_by_id=None))
