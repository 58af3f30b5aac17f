"""Records that were imported before: says or mends what differs."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from pydantic.alias_generators import to_camel

from engram.domain import limits
from engram.domain.audit.change_log import Subject
from engram.domain.memories.drafts import MemoryEdit
from engram.domain.memories.memory import Memory, MemoryClass, ProposalAction, Status
from engram.domain.memories.origin import Origin, merged
from engram.domain.review import holds
from engram.formats.report import Action
from engram.formats.requests import ImportBatch
from engram.service.change import Change
from engram.service.gate import Caller
from engram.service.memories import editing
from engram.service.memories.preparation import redactor_for
from engram.service.portability.entries import (
    KEY_PREFIX,
    Entry,
    Tally,
    digests_of,
    needs_confirmation,
    outcome_of,
    text_of,
)
from engram.service.portability.matching import OPEN, Matches, is_from_first_release, origin_in
from engram.store.memories import history, memories, origins

_RETIRED = {
    Status.ARCHIVED: "Its memory was archived.",
    Status.SUPERSEDED: "Its memory was replaced by another.",
    Status.REJECTED: "An admin rejected it.",
}
_MISREAD = "Release 0.1.0 imported these lines in other words. A sync replaces them."
_REVISIONS_SEARCHED = 200


def as_promotion(entry: Entry, memory: Memory, batch: ImportBatch) -> Entry | None:
    """Writing a memory's text again as a RULE promotes it, under the usual review."""
    if memory.status is not Status.ACTIVE or memory.is_settled:
        return None
    origin = origin_in(memory, entry)
    was_none = origin and origin.digests and "memory_class" not in origin.digests
    is_newly_so = batch.sync and was_none and entry.claim.memory_class is MemoryClass.RULE
    if not (entry.made_rule or is_newly_so):
        return None
    own = {name: getattr(memory, name) for name in ("content", "title", "scope", "distinction")}
    return entry.with_claim(**own, idempotency_key=None, origins=())


@dataclass
class Reimport:
    caller: Caller
    batch: ImportBatch
    tally: Tally
    _origins: dict[str, list[Origin]] = field(default_factory=lambda: defaultdict(list))
    _keys: dict[str, str] = field(default_factory=dict)
    _seen: set[tuple[str, str | None]] = field(default_factory=set)
    _first_versions: dict[str, Memory] = field(default_factory=dict)

    async def run(self, entries: Mapping[int, Entry], matches: Matches) -> None:
        known = [*matches.same.items(), *self.tally.repeated.items()]
        self._seen = {(m.id, o.source) for m in self.tally.created.values() for o in m.origins}
        await self._load_first_versions([memory for _, memory in known])
        for index, memory in known:
            with self.tally.refusing(index):
                await self._known(index, entries[index], memory)
        for index, earlier in () if self.batch.sync else matches.misread.items():
            self._skip(index, entries[index], earlier[0], "differing", _MISREAD)
            for memory in earlier:
                self._locate(entries[index], memory, None)
        for ids in () if self.batch.dry_run else limits.in_steps(list(self._origins), limits.BATCH):
            found = {id: self._origins[id] for id in ids}
            await self.caller.transact(partial(relocate, found=found, keys=self._keys))

    async def _load_first_versions(self, known: list[Memory]) -> None:
        """They show what the file said, if the import kept no digests of it."""
        if ids := [m.id for m in known if m.version > 1 and is_from_first_release(m)]:
            found = await history.revisions(self.caller.graph, ids, _REVISIONS_SEARCHED)
            self._first_versions = {id: them[0].memory for id, them in found.items() if them}

    async def _known(self, index: int, entry: Entry, memory: Memory) -> None:
        if reason := _RETIRED.get(memory.status):
            self._skip(index, entry, memory, "retired", reason)
            return
        self.tally.counts["directives"] += entry.is_directive and not (
            entry.made_rule or memory.is_settled
        )
        source = entry.origin.source if entry.origin else None
        is_imported = (memory.idempotency_key or "").startswith(KEY_PREFIX)
        is_followed = is_imported and memory.id != entry.claim.external_id
        if memory.status not in OPEN or not is_followed or (memory.id, source) in self._seen:
            self._skip(index, entry, memory)
            return
        self._seen.add((memory.id, source))
        before = self._digests_before(entry, memory)
        changed = self._changed_fields(entry, memory, before)
        others = [o for o in memory.origins if o.source not in (None, source) and not o.removed]
        if not changed:
            self._skip(index, entry, memory)
        elif not self.batch.sync:
            reason = f"It has other fields now: {_listed(changed)}. A sync updates them."
            self._skip(index, entry, memory, "differing", reason)
        elif others:
            reason = f"It has other fields in {others[0].source}: {_listed(changed)}."
            self._skip(index, entry, memory, "differing", reason)
        else:
            await self._update(index, entry, memory, changed)
        self._locate(entry, memory, before if changed and not self.batch.sync else entry.digests)
        if self.batch.sync and memory.idempotency_key != entry.key and not others:
            self._keys[memory.id] = entry.key
            self._origins.setdefault(memory.id, [])

    def _digests_before(self, entry: Entry, memory: Memory) -> dict[str, str]:
        for origin in filter(None, (origin_in(memory, entry), *memory.origins)):
            if origin.digests is not None:
                return origin.digests
        first = self._first_versions.get(memory.id, memory)
        digests = digests_of(first, self.caller.runtime.keyring)
        # A secret may have been taken out of the content, which the key covers anyway.
        return {n: d if n == "content" else digests.get(n, "") for n, d in entry.digests.items()}

    def _changed_fields(self, entry: Entry, memory: Memory, before: dict[str, str]) -> list[str]:
        """Those that changed in the file, unless the memory has their new value already."""
        now = entry.digests
        changed = [name for name in before | now if before.get(name) != now.get(name)]
        if changed:
            stored = digests_of(memory, self.caller.runtime.keyring)
            changed = [name for name in changed if stored.get(name) != now.get(name)]
        if "tags" not in changed and not {*self.batch.tags} <= {*memory.tags}:
            changed.append("tags")
        return changed

    async def _update(self, index: int, entry: Entry, memory: Memory, changed: list[str]) -> None:
        actor, claim = self.caller.actor, entry.claim
        fields = {name: getattr(claim, name) for name in changed if name in MemoryEdit.model_fields}
        if not claim.source:
            fields.pop("source", None)
        if not memory.is_settled:
            fields.pop("enforcement", None)
        before = self._digests_before(entry, memory)
        if "tags" in fields and before.get("tags") == entry.digests.get("tags"):
            fields["tags"] = (*memory.tags, *self.batch.tags)  # Only the option adds some.
        rest = [name for name in changed if name not in fields]
        unchanged = f"A sync can't change: {_listed(rest)}." if rest else None
        if not fields:
            self._skip(index, entry, memory, "differing", unchanged)
            return
        is_rule = memory.is_settled and memory.status is Status.ACTIVE
        unconfirmed = is_rule and needs_confirmation(actor, self.batch)
        propose = unconfirmed or self.batch.propose or not holds.may_manage(actor, memory)
        edit = MemoryEdit.parse(fields)
        if self.batch.dry_run:
            is_held = bool(propose or holds.hold_for_changing(actor, memory))
            proposed = is_held and memory.status is Status.ACTIVE
        else:
            written = await editing.update(self.caller, memory.id, edit, propose=propose)
            proposed = written.memory.id != memory.id
        redactor = redactor_for(self.caller, sensitive=memory.sensitive)
        texts = {n: redactor.clean(fields[n]) for n in fields.keys() & {"title", "content"}}
        self.tally.counts["proposed" if proposed else "updated"] += 1
        self.tally.outcomes.setdefault(
            index,
            outcome_of(
                Action.UPDATE,
                entry.place,
                memory.replace(**texts),
                previous=text_of(memory) if texts else None,
                reason=" ".join(filter(None, (f"Changed: {_listed(list(fields))}.", unchanged))),
                proposed=proposed,
                needs_confirmation=unconfirmed,
            ),
        )

    def _skip(
        self, index: int, entry: Entry, memory: Memory, kind: str = "", reason: str | None = None
    ) -> None:
        if index in self.tally.outcomes:  # It has just been promoted.
            return
        self.tally.counts.update(filter(None, ("skipped", kind)))
        if reason:
            self.tally.outcomes[index] = outcome_of(Action.SKIP, entry.place, memory, reason=reason)

    def _locate(self, entry: Entry, memory: Memory, digests: dict[str, str] | None) -> None:
        origin = entry.origin and entry.origin.source and entry.origin.replace(digests=digests)
        if origin and origin not in memory.origins:
            self._origins[memory.id].append(origin)


async def relocate(
    change: Change, found: Mapping[str, list[Origin]], keys: Mapping[str, str] | None = None
) -> list[Memory]:
    """Note where these memories stand now. That makes no new version of them."""
    located = []
    for memory in (await memories.get(change.graph, found)).values():
        key = (keys or {}).get(memory.id, memory.idempotency_key)
        now = memory.replace(origins=merged(memory.origins, found[memory.id]), idempotency_key=key)
        if memory.has_left_its_files and not now.has_left_its_files:
            await withdraw_archiving(change, memory)
        located.append((memory, now))
    if moved := [now for before, now in located if now != before]:
        await _save_origins(change, moved)
    return [now for _, now in located]


async def release_keys(change: Change, ids: list[str]) -> None:
    """So that the records of these retired memories can be imported afresh."""
    retired = (await memories.get(change.graph, ids)).values()
    await _save_origins(change, [memory.replace(idempotency_key=None) for memory in retired])


async def _save_origins(change: Change, located: list[Memory]) -> None:
    await origins.save(change.graph, located)
    change.record_states(Subject.MEMORY, (memory.id for memory in located))


async def withdraw_archiving(change: Change, memory: Memory) -> None:
    for waiting in await memories.proposals_for(change.graph, memory.id):
        is_archiving = waiting.proposal and waiting.proposal.action is ProposalAction.ARCHIVE
        if (
            is_archiving
            and waiting.status is Status.PROPOSED
            and holds.is_own(change.actor, waiting)
        ):
            await editing.retire(change, waiting, propose=False)


def _listed(names: list[str]) -> str:
    return ", ".join(map(to_camel, names))
