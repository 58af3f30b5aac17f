"""Tidies a workspace: merges true duplicates, queues doubtful pairs, archives what has faded."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.errors import NotFound, Unauthenticated, WorkspaceBusy
from engram.domain.memories.memory import Memory, Status
from engram.domain.review import holds
from engram.domain.review.near_matches import NearPair, merges
from engram.service.change import Change
from engram.service.gate import Caller, engram_itself, operation
from engram.service.review import near_matches
from engram.service.runtime import Runtime
from engram.store.memories import memories
from engram.store.review import consolidation

CHANGES_PER_RUN = 5_000
SCHEDULE_CHECK = timedelta(minutes=5)


@dataclass(frozen=True)
class Report:
    memories_merged: int
    memories_decayed: int
    pairs_queued: int
    complete: bool
    dry_run: bool
    duration_ms: int


@operation("memory.consolidate", Capability.MANAGE)
async def consolidate(caller: Caller, dry_run: bool = False) -> Report:
    """One run does a bounded amount of work. If it is not `complete`, the next goes on from it."""
    started = time.monotonic()
    compared, written = await consolidation.progress(caller.graph)
    through = min(written, compared + CHANGES_PER_RUN)
    found: dict[tuple[str, str], NearPair] = {}
    for after in range(compared, through, near_matches.CHANGES_AT_ONCE):
        end = min(through, after + near_matches.CHANGES_AT_ONCE)
        pairs = await near_matches.compare(caller, after, end, dry_run=dry_run)
        found |= {pair.ids: pair for pair in pairs}
    identical = await consolidation.waiting(caller.graph, CHANGES_PER_RUN, only="identical")
    candidates = [*identical, *found.values()] if dry_run else identical

    if dry_run:
        plan, faded = await _plan(caller, candidates)
    else:
        plan, faded = await caller.transact(partial(_tidy, pairs=candidates))
    merged = _ids_of_duplicates(plan)
    return Report(
        memories_merged=len(merged),
        memories_decayed=len(faded),
        pairs_queued=sum((merged | faded).isdisjoint(ids) for ids in found),
        complete=through == written and max(len(merged), len(faded)) < limits.BATCH,
        dry_run=dry_run,
        duration_ms=round((time.monotonic() - started) * 1000),
    )


async def run_on_schedule(runtime: Runtime) -> None:
    period = timedelta(hours=runtime.settings.server.consolidation_hours)
    while period:
        await asyncio.sleep(min(period, SCHEDULE_CHECK).total_seconds())
        for workspace_id in await consolidation.due(runtime.database, runtime.clock() - period):
            # The workspace may have been deleted meanwhile, or be in the middle of a restore.
            with suppress(NotFound, Unauthenticated, WorkspaceBusy):
                await run_if_due(runtime, workspace_id, period)


async def run_if_due(runtime: Runtime, workspace_id: str, period: timedelta) -> bool:
    """Of the processes that try within one period, one runs."""
    caller = await engram_itself(runtime, workspace_id)
    is_ours = await caller.transact_as(
        "memory.consolidate",
        lambda change: consolidation.claim(change.graph, change.now - period, change.now),
    )
    while is_ours and not (await consolidate(caller)).complete:
        caller = await engram_itself(runtime, workspace_id)  # Its policy may have changed.
    return is_ours


Merges = list[tuple[Memory, list[Memory]]]


async def _tidy(change: Change, pairs: Sequence[NearPair]) -> tuple[Merges, set[str]]:
    plan, faded = await _plan(change, pairs)
    for survivor, duplicates in plan:
        await near_matches.merge(change, survivor, duplicates)
    archived = [
        change.next_version(memory, status=Status.ARCHIVED)
        for memory in (await memories.get(change.graph, faded)).values()
    ]
    await change.revise(*archived, action="memory.archive")
    return plan, faded


async def _plan(context: Caller | Change, pairs: Sequence[NearPair]) -> tuple[Merges, set[str]]:
    """What to merge and to archive. A change that would wait for review stays in the queue."""
    actor, graph = context.actor, context.graph
    faded: set[str] = set()
    if actor.policy.archive_faded:
        now = context.now if isinstance(context, Change) else context.now()
        faded.update(await consolidation.faded(graph, actor.policy, now, limits.BATCH))
    # A faded memory that absorbed a fresh one would take it into the archive.
    current = await memories.get(graph, {id for pair in pairs for id in pair.ids} - faded)
    free = {
        id: memory
        for id, memory in current.items()
        if memory.status is Status.ACTIVE and not holds.hold_for_changing(actor, memory)
    }
    allowed = (pair.ids for pair in pairs if free.keys() >= set(pair.ids))
    return merges((free[older], free[newer]) for older, newer in allowed)[: limits.BATCH], faded


def _ids_of_duplicates(plan: Merges) -> set[str]:
    return {duplicate.id for _, duplicates in plan for duplicate in duplicates}
