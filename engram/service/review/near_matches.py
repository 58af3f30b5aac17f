"""Possible duplicates and conflicts: shown to whoever writes, and queued for an admin."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from engram.domain.access.permissions import Capability
from engram.domain.audit.chain import AuditFilter, Outcome
from engram.domain.errors import (
    DiskFull,
    InvalidInput,
    NotFound,
    StaleVersion,
    Unauthenticated,
    WorkspaceBusy,
)
from engram.domain.memories.memory import Memory, Status
from engram.domain.pages import DEFAULT_PAGE_SIZE, PageSize
from engram.domain.recall.similarity import is_compared_by_terms
from engram.domain.review.near_matches import (
    NearMatch,
    NearPair,
    PairFilter,
    Resolution,
    are_comparable,
)
from engram.domain.review.resolutions import prevailing, surviving
from engram.domain.values import Id, Version
from engram.long_texts import work_on
from engram.service.change import Change
from engram.service.gate import Caller, engram_itself, operation, transaction
from engram.service.memories.effects import Revisions
from engram.service.memories.reading import existing
from engram.service.recall import updates
from engram.service.recall.search_indexes import current_index
from engram.service.runtime import Runtime
from engram.store.access import members
from engram.store.audit import chain
from engram.store.review import consolidation, shared_terms

MATCHES = 3
CHANGES_AT_ONCE = 250
COMPARED_FOR_A_COUNT = 5
"""Each memory costs a search, and every page of the console waits for the count."""
PAUSE_SECONDS = 1
MERGER = "memory.merge"
RESOLUTION = "near_match.resolve"
_TOOK_OVER = "It took the place of a memory that had this class and enforcement."


@dataclass(frozen=True)
class PairQueue:
    pairs: list[NearPair]
    total_count: int
    up_to_date: bool


@dataclass(frozen=True)
class PairCounts:
    pairs: int
    conflicts: int
    disputed_rules: int
    up_to_date: bool


@operation("memory.near_matches", Capability.READ)
async def of(caller: Caller, ids: Sequence[Id]) -> dict[str, list[NearMatch]]:
    """For each memory, the active ones of its scope that it may repeat or change, closest first.

    A coding agent writes to its product's scope, so it is also told of shared ones that it changes.
    """
    found, reads_all = defaultdict(list), caller.actor.user is None
    for given, other, similarity in await _neighbours(caller, ids, with_shared=reads_all):
        found[given.id].append(NearMatch.of(given, other, similarity))
    return dict(found)


@operation("near_match.list", Capability.INSPECT)
async def queue(
    caller: Caller, first: PageSize = DEFAULT_PAGE_SIZE, only: PairFilter | None = None
) -> PairQueue:
    """Closest first. Recent changes are compared on the spot; very many wait for `consolidate`."""
    is_up_to_date = await _catch_up(caller)
    total, _, _ = await consolidation.count_waiting(caller.graph, only)
    return PairQueue(await consolidation.waiting(caller.graph, first, only), total, is_up_to_date)


@operation("near_match.count", Capability.INSPECT)
async def counts(caller: Caller) -> PairCounts:
    """It is quick, because it leaves all but a few recent changes to `compare_when_asked`."""
    compared, written = await consolidation.progress(caller.graph)
    runtime, workspace_id = caller.runtime, caller.actor.workspace.id
    is_up_to_date = compared == written
    if 0 < written - compared <= CHANGES_AT_ONCE:
        changed = await consolidation.changed(caller.graph, compared, written)
        if len(changed) > COMPARED_FOR_A_COUNT or runtime.write_queue(workspace_id).locked():
            runtime.to_compare.add(workspace_id)
        else:
            is_up_to_date = await _catch_up(caller)
    state = (workspace_id, written if is_up_to_date else compared, written)
    if (found := runtime.pair_counts.get(state)) is None:
        found = runtime.pair_counts[state] = await consolidation.count_waiting(caller.graph)
    return PairCounts(*found, is_up_to_date)


async def compare_when_asked(runtime: Runtime) -> None:
    while True:
        await asyncio.sleep(PAUSE_SECONDS)
        while runtime.to_compare:
            with suppress(NotFound, Unauthenticated):  # The workspace may have been deleted.
                await _catch_up(await engram_itself(runtime, runtime.to_compare.pop()))


@transaction(RESOLUTION, Capability.REVIEW)
async def resolve(
    change: Change,
    keep: Id,
    other: Id,
    resolution: Resolution,
    keep_version: Version | None = None,
    other_version: Version | None = None,
) -> Memory:
    """Return the memory that is kept. It takes over the protection of one that it retires."""
    kept = await existing(change.graph, keep, Status.ACTIVE, version=keep_version, field="keep")
    rest = await existing(change.graph, other, Status.ACTIVE, version=other_version, field="other")
    if keep == other or not are_comparable(kept, rest):
        raise InvalidInput(
            "other: must be another memory with the same scope, subject and time", field="other"
        )
    pair = NearPair.of(kept, rest, 0)
    if resolution is Resolution.KEEP_BOTH:
        await consolidation.link(change.graph, [pair], change.now, dismissed=True)
        change.audit(keep)
        change.audit(other)
        return kept
    if keep_version or other_version:  # Keeping both changes neither version.
        await _require_undecided(change, pair)
    if resolution is Resolution.MERGE:
        return await merge(change, kept, [rest])
    revisions = Revisions(change)
    kept, *_ = revisions.carry_out(prevailing(kept, rest, change.now, change.actor.policy))
    await revisions.store(promoted_because=_TOOK_OVER)
    return kept


async def merge(change: Change, survivor: Memory, duplicates: list[Memory]) -> Memory:
    """The duplicates keep their own edges and history, and point to the survivor."""
    revisions = Revisions(change)
    for duplicate in duplicates:
        merged = duplicate.replace(status=Status.MERGED, replaced_by_id=survivor.id)
        revisions.add(duplicate, merged, MERGER)
    grown = surviving(survivor, duplicates, change.now, change.actor.policy)
    survivor = revisions.add(survivor, grown, MERGER)
    await revisions.store(promoted_because=_TOOK_OVER)
    return survivor


async def _require_undecided(change: Change, pair: NearPair) -> None:
    if await consolidation.is_dismissed(change.graph, pair):
        decisions = AuditFilter(action=RESOLUTION, target=pair.older.id, outcome=Outcome.SUCCESS)
        ids = [record.actor_id for record in await chain.page(change.graph, decisions, None, 1)]
        deciders = (await members.principals(change.graph, ids)).values()
        name = next((member.principal.name for member in deciders), "An admin")
        raise StaleVersion(f"{name} has already chosen to keep both.", field="resolution")


async def compare(
    caller: Caller, after: int, through: int, *, dry_run: bool = False
) -> list[NearPair]:
    """Queue the new pairs of the memories that changed in this stretch of the audit chain."""
    if after == through:
        return []
    changed = await consolidation.changed(caller.graph, after, through)
    found = (NearPair.of(*neighbours) for neighbours in await _neighbours(caller, changed))
    pairs = list({pair.ids: pair for pair in found}.values())
    new = await consolidation.unknown(caller.graph, pairs)

    async def keep(change: Change) -> None:
        await consolidation.link(change.graph, pairs, change.now)
        await consolidation.advance(change.graph, through)

    if not dry_run:
        # Like an index, pairs are derived from the memories, and so they have no audit record.
        await caller.transact_as("near_match.compare", keep)
    return new


async def _catch_up(caller: Caller) -> bool:
    """Compare the changes that have not been, unless they are too many. Say whether it did."""
    compared, written = await consolidation.progress(caller.graph)
    if written - compared <= CHANGES_AT_ONCE:
        with suppress(WorkspaceBusy, DiskFull):
            await compare(caller, compared, written)
            return True
    return False


async def _neighbours(
    caller: Caller, ids: Sequence[str], *, with_shared: bool = False
) -> list[tuple[Memory, Memory, float]]:
    """A change may be worded so differently that it is not within the policy's threshold."""
    threshold = caller.actor.policy.resemblance_threshold
    least = min(threshold, updates.least_similarity(caller))
    kept = defaultdict(list)
    for written, other, cosine in await _similar(caller, ids, least, with_shared=with_shared):
        # A shared memory is compared as if they had one scope, and then only a change counts.
        given = written if written.scope == other.scope else written.replace(scope=other.scope)
        if given is not written and not NearMatch.of(given, other, cosine).possibly_outdated:
            continue
        pair = NearPair.of(given, other, cosine)
        is_near = cosine >= threshold or pair.seems_update(updates.similarity(caller, cosine))
        if is_near and are_comparable(given, other):
            kept[given.id].append((given, other, cosine))
    return [match for matches in kept.values() for match in matches[:MATCHES]]


async def _similar(
    caller: Caller, ids: Sequence[str], least: float, *, with_shared: bool
) -> list[tuple[Memory, Memory, float]]:
    """Closest first. A text in another language than English is also looked up by its terms."""
    graph, now, profile = caller.graph, caller.now(), updates.model_profile(caller)
    found = await consolidation.neighbours(
        graph,
        await current_index(caller),
        ids,
        profile.cosine_at(least),
        now,
        with_shared=with_shared,
    )
    written = {given.id: given for given, _, _ in found}.values()
    if others := [memory for memory in written if is_compared_by_terms(memory.text)]:
        found += await shared_terms.neighbours(graph, others, now)

    def measured() -> list[tuple[Memory, Memory, float]]:
        pairs = {(one.id, other.id): (one, other, cosine) for one, other, cosine in found}.values()
        return [
            (a, b, round(profile.similarity(a.text, b.text, cosine), 4)) for a, b, cosine in pairs
        ]

    pairs = await work_on((other.text for _, other, _ in found), measured)
    return sorted((pair for pair in pairs if pair[2] >= least), key=lambda pair: -pair[2])
