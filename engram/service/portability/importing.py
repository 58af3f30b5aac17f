"""Imports records as their importer's own writes, so roles, review and redaction all apply."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from engram.domain import limits
from engram.domain.access.permissions import Capability, Principal, PrincipalKind, Role
from engram.domain.audit.denials import denials_among
from engram.domain.errors import InvalidState, NotFound, StaleVersion, UserError
from engram.domain.ids import new_id
from engram.domain.knowledge.state import StateWrite
from engram.domain.memories.memory import Memory, MemoryClass, Scope, Status, Written
from engram.domain.values import normalise
from engram.formats import reading
from engram.formats.choices import Format
from engram.formats.records import (
    Imported,
    ImportedEntity,
    ImportedFact,
    ImportedState,
    parse_record,
)
from engram.formats.report import Action, BatchResult, Report
from engram.formats.requests import ImportBatch, ImportOptions, batches, records_of
from engram.formats.source import SourceFile
from engram.service.access import members
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.knowledge import entities, facts, state
from engram.service.memories.preparation import Prepared, prepare, size_of
from engram.service.memories.writing import commit
from engram.service.portability import reimporting, restoring
from engram.service.portability.entries import (
    ClaimRecord,
    Entry,
    Tally,
    entry_of,
    outcome_of,
    text_of,
)
from engram.service.portability.matching import Matches, match
from engram.service.portability.reimporting import Reimport
from engram.service.portability.syncing import Syncing
from engram.store import portability
from engram.store.database import Graph
from engram.store.knowledge import concepts
from engram.store.knowledge import state as stored_state
from engram.store.memories import memories

_Question = tuple[str | None, Scope, str]


async def import_file(
    caller: Caller, source: SourceFile, format: Format | None, options: ImportOptions
) -> Report:
    """Do for an uploaded file what `engram import` does."""
    survey = await asyncio.to_thread(reading.survey_file, source, format)
    is_whole = survey.export and options.allows_restore
    if is_whole and (await restoring.restorability(caller)).may_restore:
        with suppress(InvalidState):  # Another export was restored here.
            passphrase = source.options.passphrase
            return await restoring.restore(caller, source.path, passphrase, options.dry_run)
    report, pending = Report(dry_run=options.dry_run, notes=survey.notes), batches(survey.items())
    while batch := await asyncio.to_thread(lambda: next(pending, None)):
        wanted = ImportBatch(**vars(options), records=records_of(batch, survey))
        report = report.after(batch, await import_batch(caller, wanted))
    return report


@operation("workspace.import", Capability.WRITE)
async def import_batch(caller: Caller, batch: ImportBatch) -> BatchResult:
    """A record that is refused doesn't stop the rest."""
    tally = Tally()
    records, entries = await asyncio.to_thread(_parsed, caller, batch, tally)
    # Before the embedder sees them, so that a second run is quick.
    matches = await match(caller, entries, batch)
    syncing = None
    if batch.sync:
        syncing = await Syncing.start(caller, batch, batch.sync, entries, matches)
    wanted = await _to_write(caller, batch, entries, matches, syncing)

    async def store(
        indexes: Sequence[int], prepared: dict[int, Prepared], change: Change, own: Tally
    ) -> None:
        if returned := [matches.returned[n].id for n in indexes if n in matches.returned]:
            await reimporting.release_keys(change, returned)
        await _Import(change, {n: records[n] for n in indexes}, wanted, matches, own).run(prepared)
        if syncing:
            await syncing.mark_replaced(change, own.replaced)

    pending = [index for index in records if index in wanted or index not in entries]
    sizes = dict.fromkeys(pending, 0) | {n: size_of(entry.claim) for n, entry in wanted.items()}
    steps = limits.in_steps(pending, limits.BATCH)
    for indexes in (part for step in steps for part in limits.in_parts(step, sizes.__getitem__)):
        claims = {index: wanted[index].claim for index in indexes if index in wanted}
        items = await prepare(caller, list(claims.values()), embed=not batch.dry_run)
        work = partial(store, indexes, dict(zip(claims, items, strict=True)))
        await tally.transact(caller, work, dry_run=batch.dry_run)
    await Reimport(caller, batch, tally).run(entries, matches)
    if syncing:
        await syncing.finish(tally)
    if not batch.dry_run:
        await caller.audit_denials("workspace.import", denials_among(tally.errors.values()))
    return tally.result(batch)


def _parsed(
    caller: Caller, batch: ImportBatch, tally: Tally
) -> tuple[dict[int, Imported], dict[int, Entry]]:
    records, entries = {}, {}
    for index, given in enumerate(batch.records):
        with tally.refusing(index):
            fields = dict(given) if isinstance(given, dict) else {}
            origin = fields.pop("origin", None)
            record = parse_record(fields)
            if isinstance(record, ClaimRecord):
                entries[index] = entry_of(caller, record, origin, batch)
            records[index] = record
    return records, entries


async def _to_write(
    caller: Caller,
    batch: ImportBatch,
    entries: dict[int, Entry],
    matches: Matches,
    syncing: Syncing | None,
) -> dict[int, Entry]:
    wanted = {index: entry for index, entry in entries.items() if index not in matches.same}
    if syncing:
        wanted |= await syncing.replacements(wanted)
    else:
        wanted = {index: entry for index, entry in wanted.items() if index not in matches.misread}
    for index, memory in matches.same.items():
        if promotion := reimporting.as_promotion(entries[index], memory, batch):
            wanted[index] = promotion.touching_a_rule(caller.actor, batch)
    return wanted


@dataclass(frozen=True)
class _Import:
    """One transaction's share of the records."""

    change: Change
    records: dict[int, Imported]
    entries: dict[int, Entry]
    matches: Matches
    tally: Tally

    async def run(self, prepared: dict[int, Prepared]) -> None:
        await self._entities()
        await self._claims(await self._answerable(prepared))
        for index, record in self.records.items():
            if isinstance(record, ImportedState):
                with self.tally.refusing(index):
                    await self._state(record)

    async def _entities(self) -> None:
        allowed = {}
        for index, record in self.records.items():
            if isinstance(record, ImportedEntity):
                with self.tally.refusing(index):
                    entities.require_entity_tool(self.change.actor, record.draft())
                    allowed[index] = record
        if not allowed:
            return
        drafts = [record.draft() for record in allowed.values()]
        times = [record.created_at for record in allowed.values()]
        results = await entities.save_all(self.change, drafts, times)
        for index, saved in zip(allowed, results, strict=True):
            if isinstance(saved, UserError):
                self.tally.errors[index] = saved
            else:
                self.tally.counts["entities" if saved.created else "skipped"] += 1
                self.tally.counts["redacted"] += bool(saved.redacted)

    async def _answerable(self, prepared: dict[int, Prepared]) -> dict[int, Prepared]:
        """Declare the facts' concepts, and leave out the values that have been overtaken."""
        given = {n: r for n in prepared if isinstance(r := self.records[n], ImportedFact)}
        singles = list({fact.concept for fact in given.values() if not fact.multiple})
        answered = await _answer_times(self.change.graph, singles, self.change.now)
        kept = dict(prepared)
        for index, fact in given.items():
            latest = answered.get((fact.concept, fact.scope, normalise(fact.subject or "")))
            with self.tally.refusing(index):
                item = kept.pop(index)
                await facts.declare(self.change, fact.concept_draft, fact.scope.user, fact.by_user)
                if latest and fact.created_at and fact.created_at < latest:
                    self.tally.counts["skipped"] += 1
                else:
                    kept[index] = item
        return dict(sorted(kept.items()))

    async def _claims(self, prepared: dict[int, Prepared]) -> None:
        graph, tally = self.change.graph, self.tally
        results = await commit(self.change, list(prepared.values()))
        ids = [item.claim.supersedes for item in prepared.values() if item.claim.supersedes]
        targets = await memories.get(graph, ids) if ids else {}
        for index, written in zip(prepared, results, strict=True):
            if isinstance(written, Written):
                self._count(index, written, targets.get(prepared[index].claim.supersedes or ""))
            else:
                tally.errors[index] = written
        named = {entity.id for new in tally.created.values() for entity in new.listed_entities}
        tally.counts["entities"] += await portability.count_new(graph, named, self.change.now)

    def _count(self, index: int, written: Written, target: Memory | None) -> None:
        tally, entry, memory = self.tally, self.entries[index], written.memory
        proposed = memory.status is Status.PROPOSED
        more: dict[str, Any] = {
            "proposed": proposed,
            "needs_confirmation": entry.needs_confirmation,
        }
        if index in self.matches.same:
            tally.counts["proposed" if proposed else "updated"] += 1
            more["reason"] = "It becomes a rule."
            tally.outcomes[index] = outcome_of(Action.UPDATE, entry.place, memory, **more)
            return
        is_superseded = target and target.replaced_by_id == memory.id
        action = Action.ADD
        if target and (is_superseded or (proposed and memory.supersedes_id == target.id)):
            action, more["previous"] = Action.REPLACE, text_of(target)
            tally.replaced.add(target.id)
            tally.counts["superseded"] += bool(is_superseded)
        if written.created:
            tally.created[index] = memory
            is_fact = getattr(entry.record, "memory_class", None) is MemoryClass.FACT
            tally.counts.update(
                {"relations" if memory.relation_type else "memories": 1},
                proposed=proposed,
                redacted=bool(written.redacted),
                unconfirmed=is_fact,
                directives=entry.is_directive and not memory.is_settled,
            )
        else:
            tally.repeated[index] = memory
        if written.created or action is Action.REPLACE:
            more["date"] = memory.occurred_at or entry.claim.created_at
            tally.outcomes[index] = outcome_of(action, entry.place, memory, **more)

    async def _state(self, record: ImportedState) -> None:
        """An entry that exists is left alone: its agent has worked with it since."""
        change = self.change
        if not await stored_state.agent_ids(change.graph, record.agent):
            if not change.actor.can(Capability.ADMINISTER):
                raise NotFound("agent: there is no such member, and only an admin can add one")
            agent = Principal(id=new_id("prn"), name=record.agent, kind=PrincipalKind.AGENT)
            await members.add_member(change, agent, Role.MEMBER)
        fields = record.model_dump(include={"agent", "key", "value", "sensitive"})
        try:
            stored = await state.write(change, StateWrite(**fields, expected_version=0))
        except StaleVersion:
            self.tally.counts["skipped"] += 1
            return
        if record.updated_at:
            await stored_state.save(
                change.graph, [stored.entry.replace(updated_at=record.updated_at)]
            )
        self.tally.counts.update(key_values=1, redacted=bool(stored.redacted))


async def _answer_times(
    graph: Graph, keywords: list[str], now: datetime
) -> dict[_Question, datetime]:
    """When the present value of each concept, scope and subject was learned."""
    answers = await concepts.answers(graph, keywords, [], [], now, limits.FACT_VALUES)
    return {
        (m.concept, m.scope, normalise(m.subject.name if m.subject else "")): m.created_at
        for _, m in answers
    }
