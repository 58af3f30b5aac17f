"""Retires the memories whose texts have left a source."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from engram.domain import limits
from engram.domain.errors import InvalidInput, PreviouslyRejected
from engram.domain.memories.memory import WHOLE_WORKSPACE, Memory, Status
from engram.domain.memories.origin import Origin, merged
from engram.domain.memories.pairing import Note, pair
from engram.domain.review import holds
from engram.formats.records import ImportedMemory
from engram.formats.report import Action, Outcome
from engram.formats.requests import ImportBatch, Sync
from engram.service.change import Change
from engram.service.gate import Caller
from engram.service.memories import editing
from engram.service.portability.entries import (
    KEY_PREFIX,
    Entry,
    Tally,
    needs_confirmation,
    outcome_of,
)
from engram.service.portability.matching import OPEN, Matches
from engram.service.portability.reimporting import relocate, withdraw_archiving
from engram.store.memories import memories, origins


@dataclass
class Syncing:
    caller: Caller
    batch: ImportBatch
    sync: Sync
    entries: Mapping[int, Entry]
    matches: Matches
    stored: dict[str, Memory]
    """The source's active and waiting memories, from before this sync."""

    @classmethod
    async def start(
        cls,
        caller: Caller,
        batch: ImportBatch,
        sync: Sync,
        entries: Mapping[int, Entry],
        matches: Matches,
    ) -> Self:
        if not all(e.origin and e.origin.is_within(sync.source) for e in entries.values()):
            raise InvalidInput("records: each needs an origin in sync.source", field="records")
        stored = {m.id: m for m in await origins.within(caller.graph, sync.source, KEY_PREFIX)}
        _require_same_scope(stored.values(), entries.values())
        for index, earlier in matches.misread.items():
            found = [origin.replace(digests=None) for origin in entries[index].claim.origins]
            for memory in (stored.get(old.id, old) for old in earlier):
                stored[memory.id] = memory.replace(origins=merged(found, memory.origins))
        return cls(caller, batch, sync, entries, matches, stored)

    async def replacements(self, fresh: Mapping[int, Entry]) -> dict[int, Entry]:
        """Those of the new entries that are edits, each naming the memory that it supersedes."""
        ids = {entry.claim.external_id for entry in fresh.values()} - {None}
        unread, found = self._unread(), self.matches.same.values()
        present = {memory.id for memory in found} | _awaiting_replacement(found)
        old = {
            id: Note(memory.origins[0], memory.title, memory.content, memory.external_id)
            for id, memory in self.stored.items()
            if memory.status is Status.ACTIVE
            and id not in present
            and not (memory.concept or memory.relation_type)
            and all(origin.is_within(self.sync.source) for origin in memory.origins)
            and (memory.external_id in ids or not any(map(unread.covers, memory.origins)))
        }
        pairs = {}
        for index, earlier in self.matches.misread.items():
            best = sorted(earlier, key=lambda memory: (not memory.is_settled, -len(memory.content)))
            if id := next((memory.id for memory in best if memory.id in old), None):
                pairs[index] = id
                del old[id]
        new = {
            index: Note(
                entry.origin, entry.claim.title, entry.claim.content, entry.claim.external_id
            )
            for index, entry in fresh.items()
            if entry.origin and index not in pairs and isinstance(entry.record, ImportedMemory)
        }
        pairs |= await asyncio.to_thread(pair, new, old)
        return {
            index: self._replacing(fresh[index], self.stored[id]) for index, id in pairs.items()
        }

    def _replacing(self, entry: Entry, target: Memory) -> Entry:
        actor = self.caller.actor
        propose = entry.claim.propose or not holds.may_manage(actor, target)
        entry = entry.with_claim(supersedes=target.id, propose=propose)
        return entry.touching_a_rule(actor, self.batch) if target.is_settled else entry

    async def mark_replaced(self, change: Change, ids: Iterable[str]) -> None:
        """In the transaction that replaces them, so that their texts can come back."""
        if gone := {id: _as_removed(self.stored[id].origins) for id in ids}:
            await relocate(change, gone)

    async def finish(self, tally: Tally) -> None:
        found = self.matches.same | tally.repeated
        seen = {(m.id, o.source) for n, m in found.items() for o in self.entries[n].claim.origins}
        awaited = _awaiting_replacement(found.values())
        unread, still_held = self._unread(tally.errors), {memory.id for memory in found.values()}
        gone = {}
        # An active memory first, while the proposals that concern it still wait.
        for memory in sorted(self.stored.values(), key=_in_file_order):
            left = [
                origin
                for origin in memory.origins
                if origin.is_within(self.sync.source)
                and (memory.id, origin.source) not in seen
                and not unread.covers(origin)
            ]
            if left and memory.id not in tally.replaced and memory.id not in awaited:
                gone[memory.id] = _as_removed(left)
        for ids in limits.in_steps(list(gone)):
            work = partial(self._remove, {id: gone[id] for id in ids}, still_held)
            await tally.transact(self.caller, work, dry_run=self.batch.dry_run)

    async def _remove(
        self, gone: dict[str, list[Origin]], still_held: set[str], change: Change, tally: Tally
    ) -> None:
        located = {memory.id: memory for memory in await relocate(change, gone)}
        for memory in (located[id] for id in gone if id in located):
            if memory.status in OPEN and memory.id not in still_held:
                outcome = await self._retire(change, memory, gone[memory.id][0])
                tally.removals.append(outcome)
                if outcome.action is Action.ARCHIVE:
                    tally.counts["proposed" if outcome.proposed else "archived"] += 1

    async def _retire(self, change: Change, memory: Memory, origin: Origin) -> Outcome:
        def outcome(action: Action, **more: Any) -> Outcome:
            return outcome_of(action, origin.place, memory, **more)

        if holder := next((other for other in memory.origins if not other.removed), None):
            return outcome(Action.KEEP, reason=f"It also stands in {holder.source}.")
        if memory.status is Status.PROPOSED and not holds.may_manage(change.actor, memory):
            return outcome(Action.KEEP, reason="It is someone else's proposal.")
        if memory.status is Status.PROPOSED:
            await editing.retire(change, memory, propose=False)
            return outcome(Action.ARCHIVE, reason="It was still waiting for review.")
        overruled = outcome(
            Action.KEEP, reason="It has left the file, but someone chose to keep it."
        )
        if self.stored[memory.id].has_left_its_files:
            proposals = await memories.proposals_for(change.graph, memory.id)
            if not any(proposal.status is Status.PROPOSED for proposal in proposals):
                return overruled
        unconfirmed = memory.is_settled and needs_confirmation(change.actor, self.batch)
        propose = unconfirmed or self.batch.propose
        try:
            retired = await editing.retire(change, memory, propose=propose)
        except PreviouslyRejected:
            return overruled
        proposed = retired.id != memory.id
        if not proposed:
            await withdraw_archiving(change, memory)
        return outcome(Action.ARCHIVE, proposed=proposed, needs_confirmation=unconfirmed)

    def _unread(self, refused: Iterable[int] = ()) -> "_Unread":
        unread = _Unread()
        for part in self.sync.unread:
            unread.add(part.source, part.sheet)
        for index in refused:
            entry = self.entries.get(index)
            unread.add((entry and entry.origin and entry.origin.source) or self.sync.source, None)
        return unread


class _Unread:
    def __init__(self) -> None:
        self._sheets: dict[str, set[str | None]] = defaultdict(set)

    def add(self, source: str, sheet: str | None) -> None:
        self._sheets[source].add(sheet)

    def covers(self, origin: Origin) -> bool:
        path = origin.source or ""
        while path and not self._sheets.get(path, set()) & {None, origin.place.sheet}:
            path = path.rpartition("/")[0]
        return bool(path)


def _awaiting_replacement(found: Iterable[Memory]) -> set[str | None]:
    return {memory.supersedes_id for memory in found if memory.status is Status.PROPOSED}


def _as_removed(origins: Iterable[Origin]) -> list[Origin]:
    return [origin.replace(removed=True) for origin in origins]


def _in_file_order(memory: Memory) -> tuple[bool, str, int]:
    place = memory.origins[0].place
    return memory.status is not Status.ACTIVE, place.file, place.line or place.page or 0


def _require_same_scope(stored: Iterable[Memory], entries: Iterable[Entry]) -> None:
    """An option that is forgotten must not hand one user's notes to the whole workspace."""
    scopes = {memory.scope for memory in stored}
    is_unnamed = any("scope" not in entry.record.model_fields_set for entry in entries)
    if is_unnamed and len(scopes) == 1 and (scope := scopes.pop()) != WHOLE_WORKSPACE:
        problem = (
            f"scope: this source's memories have the scope {scope.key}. Name that, or another."
        )
        raise InvalidInput(problem, field="scope")
