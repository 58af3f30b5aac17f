"""Commits the single writes that wait for one workspace together, each with its own outcome.

Each is judged alone, as its own caller, against what was committed before. So one that would have
found what an earlier one of the group stores is left for the next group.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from engram.domain.errors import DatabaseUnavailable, EngramError, OutcomeUnknown
from engram.domain.knowledge.entity_resolver import EntityResolver
from engram.domain.memories.admission import Admission
from engram.domain.memories.memory import Memory, Written
from engram.long_texts import work_on
from engram.service import disk, transactions
from engram.service.change import Change, records_of
from engram.service.gate import Caller
from engram.service.group_queue import GroupQueue, Waiter
from engram.service.memories.batch import Batch, candidate_of, forms_of, public_text, references_of
from engram.service.memories.preparation import Prepared, size_of
from engram.service.runtime import Runtime
from engram.store.access.workspaces import WorkspaceState
from engram.store.database import Graph, Run
from engram.store.knowledge import entity_lookup
from engram.store.knowledge.entity_lookup import Names
from engram.store.memories import memories, write_groups
from engram.store.memories.memories import Likeness
from engram.store.memories.write_groups import Found, Lookup

_LARGEST = 4000
"""As `size_of` counts. A larger write would keep its whole group waiting."""


@dataclass(frozen=True)
class _Write:
    caller: Caller
    action: str
    item: Prepared
    lookup: Lookup


_Waiter = Waiter[_Write, Written]


class _NeedsTransaction(Exception):
    """The group can't be stored in one query, or another process has written meanwhile."""


def can_join(caller: Caller, item: Prepared) -> bool:
    return caller.actor.key_id is not None and size_of(item.claim) <= _LARGEST


async def commit(caller: Caller, item: Prepared) -> Written:
    """Return once it is committed, or raise its refusal."""
    runtime, workspace_id = caller.runtime, caller.actor.workspace.id
    write = _Write(caller, caller.writing_operation().name, item, _lookup_for(caller, item))
    queue: GroupQueue[_Write, Written] | None = runtime.write_groups.get(workspace_id)
    if queue is None:
        turn, serve = runtime.write_queue(workspace_id), partial(_serve, runtime, workspace_id)
        queue = runtime.write_groups[workspace_id] = GroupQueue(turn, serve)
    try:
        return await queue.submit(write, transactions.LOCK_WAIT_SECONDS)
    except TimeoutError:
        raise transactions.waited_too_long() from None


def _lookup_for(caller: Caller, item: Prepared) -> Lookup:
    """Its likeness is a guess, which holds unless it lists entities or replaces a memory."""
    claim, actor = item.claim, caller.actor
    references = [reference for reference, _, _ in references_of(claim)]
    names = Names.of(references, [public_text(claim)], [claim.scope.user])
    guess = candidate_of(actor, caller.now(), item, EntityResolver(actor.user), None)
    likeness = Likeness.of(caller.graph, [guess] if isinstance(guess, Memory) else [])
    return Lookup(actor, names, likeness._replace(ids={*filter(None, [claim.supersedes])}))


async def _serve(runtime: Runtime, workspace_id: str, waiters: list[_Waiter]) -> None:
    group = _Group(runtime, workspace_id, waiters)
    try:
        await group.commit()
    except OutcomeUnknown as error:
        for judged in group.judged:
            judged.waiter.answer(error)
    except Exception as error:
        if len(waiters) == 1 or isinstance(error, DatabaseUnavailable):
            raise
        # Nothing was stored, and only running each alone tells whose error this is.
        group.release()
        for waiter in waiters:
            try:
                await _serve(runtime, workspace_id, [waiter])
            except Exception as its_own:
                waiter.answer(its_own)
    else:
        for judged in group.judged:
            judged.waiter.answer(judged.outcome)


@dataclass(frozen=True)
class _Judged:
    waiter: _Waiter
    outcome: Written | Exception
    batch: Batch | None = None
    """What it stores. A refusal or a repeat has none."""


@dataclass
class _Case:
    """A write whose caller may still write, with what was found for it."""

    waiter: _Waiter
    change: Change
    found: Found
    resolver: EntityResolver
    candidate: Memory
    likeness: Likeness

    @property
    def is_as_guessed(self) -> bool:
        return self.likeness.keys <= self.waiter.item.lookup.likeness.keys

    @property
    def keys_read(self) -> set[str]:
        ids = [it["entity"]["id"] for it in self.found.entities]
        ids += (it["id"] for it in self.found.related)
        return self.waiter.item.lookup.names.keys | self.likeness.keys | set(ids)

    def judged(self) -> _Judged:
        change = self.change
        related = [memories.load(change.graph, stored) for stored in self.found.related]
        batch = Batch(change, Admission(change.actor, change.now, related), self.resolver)
        outcome = batch.add(self.candidate, self.waiter.item.item)
        return _Judged(self.waiter, outcome, None if batch.is_empty else batch)


class _Group:
    def __init__(self, runtime: Runtime, workspace_id: str, waiters: list[_Waiter]) -> None:
        self._runtime, self._workspace_id, self._waiters = runtime, workspace_id, waiters
        self.judged: list[_Judged] = []

    async def commit(self) -> None:
        """Most groups only add memories, and take two queries and no transaction around them."""
        database = self._runtime.database
        try:
            await self._attempt(database.run_on_leader, database.commit)
        except OutcomeUnknown:
            raise
        # A transaction also outlasts a deadlock, or a change of leader.
        except (_NeedsTransaction, DatabaseUnavailable):
            await database.transact(self._attempt)

    def release(self) -> None:
        self.judged = []
        for waiter in self._waiters:
            waiter.release()

    async def _attempt(self, run: Run, auto_commit: Run | None = None) -> None:
        self.release()
        graph = self._runtime.graph(self._workspace_id, run)
        cases, judged = await self._look_up(graph)
        texts = (case.candidate.content for case in cases)
        judged += await work_on(texts, partial(_independent, cases))
        self.judged = [each for each in judged if not each.waiter.is_done]
        if batches := [each.batch for each in self.judged if each.batch]:
            if auto_commit and not all(batch.only_adds for batch in batches):
                raise _NeedsTransaction
            for each in self.judged:
                each.waiter.hold()
            graph = replace(graph, runner=auto_commit or run)
            await self._store(graph, cases[0].found.workspace, batches)

    async def _look_up(self, graph: Graph) -> tuple[list[_Case], list[_Judged]]:
        """The writes to judge, and those that are refused already."""
        now, cases, refused = self._runtime.clock(), [], []
        lookups = [waiter.item.lookup for waiter in self._waiters]
        all_found = await write_groups.look_up(graph, lookups, now)
        for waiter, found in zip(self._waiters, all_found, strict=True):
            try:
                cases.append(_case_of(waiter, graph, found))
            except EngramError as refusal:
                refused.append(_Judged(waiter, refusal))
        if unsure := [case for case in cases if not case.is_as_guessed]:
            lookups = [Lookup(case.change.actor, Names.of([]), case.likeness) for case in unsure]
            all_found = await write_groups.look_up(graph, lookups, now)
            for case, found in zip(unsure, all_found, strict=True):
                if found is None or found.workspace != case.found.workspace:
                    raise _NeedsTransaction
                case.found = replace(case.found, related=found.related)
        return cases, refused

    async def _store(self, graph: Graph, seen: WorkspaceState, batches: Sequence[Batch]) -> None:
        disk.require_room(self._runtime.settings, urgent=True)
        new = []
        for batch in batches:
            if batch.only_adds:
                new += await batch.hand_over()
            else:
                await batch.store()
        entries, records = await records_of([batch.change for batch in batches])
        if not await write_groups.store(graph, seen, new, entries, records):
            raise _NeedsTransaction
        self._runtime.search_indexes.note_commit(self._workspace_id)


def _case_of(waiter: _Waiter, graph: Graph, found: Found | None) -> _Case:
    caller, item = waiter.item.caller, waiter.item.item
    if found is None:
        raise transactions.bad_key()
    actor, graph = (
        found.actor.narrowed_to(caller.actor.user),
        replace(graph, user=caller.actor.user),
    )
    change = transactions.begin(graph, actor, found.workspace, caller.now(), waiter.item.action)
    caller.require_still_allowed(actor)
    resolver = entity_lookup.resolver_of(graph, found.entities)
    targets = (
        memories.load(graph, it) for it in found.related if it["id"] == item.claim.supersedes
    )
    candidate = candidate_of(actor, change.now, item, resolver, next(targets, None))
    if not isinstance(candidate, Memory):
        raise candidate
    likeness = Likeness.of(graph, forms_of([candidate]))
    return _Case(waiter, change, found, resolver, candidate, likeness)


def _independent(cases: Sequence[_Case]) -> list[_Judged]:
    """Judge those that none before them has any bearing on."""
    judged, keys_written = [], set[str]()
    for case in cases:
        if keys_written.isdisjoint(case.keys_read):
            judged.append(case.judged())
            if batch := judged[-1].batch:
                keys_written |= batch.keys
    return judged
