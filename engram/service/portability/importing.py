"""Imports records as their importer's own writes, so roles, review and redaction all apply."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from engram.domain import limits
from engram.domain.access.permissions import Capability, Principal, PrincipalKind, Role
from engram.domain.audit.denials import denials_among
from engram.domain.errors import Forbidden, InvalidState, NotFound, StaleVersion, UserError
from engram.domain.ids import new_id
from engram.domain.knowledge.state import StateWrite
from engram.domain.knowledge.statements import must_propose_with
from engram.domain.memories.drafts import Claim
from engram.domain.memories.memory import MemoryClass, Scope, Status, Written
from engram.domain.review.policy import EntityTool
from engram.domain.values import Input, normalise
from engram.formats import reading
from engram.formats.choices import Format
from engram.formats.records import (
    Imported,
    ImportedEntity,
    ImportedFact,
    ImportedMemory,
    ImportedRelation,
    ImportedState,
    parse_record,
)
from engram.formats.report import BatchResult, Counts, RecordError, Report, batches, records_of
from engram.formats.source import ReadOptions, SourceFile
from engram.service.access import members
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.knowledge import entities, facts, state
from engram.service.memories.preparation import Prepared, prepare
from engram.service.memories.writing import commit
from engram.service.portability import restoring
from engram.store import portability
from engram.store.database import Graph
from engram.store.knowledge import concepts
from engram.store.knowledge import state as stored_state

_Question = tuple[str | None, Scope, str]


class ImportBatch(Input):
    records: Annotated[Sequence[Any], Field(max_length=limits.BATCH)]
    propose: bool = False
    dry_run: bool = False


async def import_file(
    caller: Caller,
    path: Path,
    name: str,
    options: ReadOptions | None = None,
    format: Format | None = None,
    propose: bool = False,
    dry_run: bool = False,
) -> Report:
    """Do for an uploaded file what `engram import` does."""
    source = SourceFile(path, name, options or ReadOptions())
    survey = await asyncio.to_thread(reading.survey_file, source, format)
    if survey.export and not propose and (await restoring.restorability(caller)).may_restore:
        with suppress(InvalidState):  # Another export was restored here.
            return await restoring.restore(caller, path, source.options.passphrase, dry_run)
    report, pending = Report(dry_run=dry_run, notes=survey.notes), batches(survey.items())
    while batch := await asyncio.to_thread(lambda: next(pending, None)):
        wanted = ImportBatch(records=records_of(batch), propose=propose, dry_run=dry_run)
        report = report.after(batch, await import_batch(caller, wanted))
    return report


@operation("workspace.import", Capability.WRITE)
async def import_batch(caller: Caller, batch: ImportBatch) -> BatchResult:
    """One transaction. A record that is refused doesn't stop the rest."""
    tally, records, claims = _Tally(), {}, {}
    for index, fields in enumerate(batch.records):
        with tally.refusing(index):
            records[index] = record = parse_record(fields)
            if isinstance(record, ImportedMemory | ImportedRelation | ImportedFact):
                claims[index] = _claim(caller, record, propose=batch.propose)

    # Before the embedder sees them, so that a second run is quick.
    keys = (claim.idempotency_key for claim in claims.values() if claim.idempotency_key)
    known = await portability.imported_keys(caller.graph, keys)
    fresh = {n: claim for n, claim in claims.items() if claim.idempotency_key not in known}
    tally.counts["skipped"] = len(claims) - len(fresh)
    items = await prepare(caller, list(fresh.values()), embed=not batch.dry_run)
    prepared = dict(zip(fresh, items, strict=True))

    async def store(change: Change) -> _Tally:
        stored = await _Import(change, records, tally.copy()).run(prepared)
        if batch.dry_run:
            raise _DryRunRollback(stored)
        return stored

    try:
        outcome = await caller.transact(store)
    except _DryRunRollback as rollback:
        return rollback.tally.result()
    await caller.audit_denials("workspace.import", denials_among(outcome.errors.values()))
    return outcome.result()


def _claim(
    caller: Caller, record: ImportedMemory | ImportedRelation | ImportedFact, *, propose: bool
) -> Claim:
    claim = record.claim()
    if isinstance(record, ImportedRelation):
        propose |= must_propose_with(caller.actor, EntityTool.ADD_RELATIONSHIP)
    digest = caller.runtime.keyring.digest(record.fingerprint, blind=claim.sensitive)
    return claim.replace(
        created_at=record.created_at or record.dated,
        external_id=record.external_id,
        propose=propose or claim.propose,
        idempotency_key=f"import:{digest[:32]}",
    )


@dataclass
class _Tally:
    counts: Counter[str] = field(default_factory=Counter)
    errors: dict[int, UserError | Forbidden] = field(default_factory=dict)

    @contextmanager
    def refusing(self, index: int) -> Iterator[None]:
        try:
            yield
        except (UserError, Forbidden) as error:
            self.errors[index] = error

    def copy(self) -> "_Tally":
        return _Tally(self.counts.copy(), self.errors.copy())

    def result(self) -> BatchResult:
        errors = [RecordError(index=n, message=self.errors[n].message) for n in sorted(self.errors)]
        return BatchResult(counts=Counts(**self.counts), errors=errors)


@dataclass
class _DryRunRollback(Exception):
    """Undoes a dry run's transaction."""

    tally: _Tally


@dataclass(frozen=True)
class _Import:
    change: Change
    records: dict[int, Imported]
    tally: _Tally

    async def run(self, prepared: dict[int, Prepared]) -> _Tally:
        await self._entities()
        await self._claims(await self._answerable(prepared))
        for index, record in self.records.items():
            if isinstance(record, ImportedState):
                with self.tally.refusing(index):
                    await self._state(record)
        return self.tally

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
                await facts.declare(self.change, fact.concept_draft)
                if latest and fact.created_at and fact.created_at < latest:
                    self.tally.counts["skipped"] += 1
                else:
                    kept[index] = item
        return dict(sorted(kept.items()))

    async def _claims(self, prepared: dict[int, Prepared]) -> None:
        results = await commit(self.change, list(prepared.values()))
        counts, named = self.tally.counts, set[str]()
        for index, written in zip(prepared, results, strict=True):
            if not isinstance(written, Written):
                self.tally.errors[index] = written
            elif not written.created:
                counts["skipped"] += 1
            else:
                memory, record = written.memory, self.records[index]
                counts["relations" if memory.relation_type else "memories"] += 1
                counts["proposed"] += memory.status is Status.PROPOSED
                counts["redacted"] += bool(written.redacted)
                if isinstance(record, ImportedMemory):
                    counts["unconfirmed"] += record.memory_class is MemoryClass.FACT
                named.update(entity.id for entity in memory.listed_entities)
        counts["entities"] += await portability.count_new(self.change.graph, named, self.change.now)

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
