"""Possible duplicates and conflicts: shown to whoever writes, and queued for an admin."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from engram.domain.access.permissions import Capability
from engram.domain.errors import InvalidInput
from engram.domain.memories.memory import Memory, Status
from engram.domain.pages import DEFAULT_PAGE_SIZE, PageSize
from engram.domain.review.near_matches import (
    NearMatch,
    NearPair,
    Resolution,
    absorbing,
    are_comparable,
    kind_of,
)
from engram.domain.values import Id, Version
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.service.memories.reading import existing
from engram.service.memories.writing import SUPERSESSION, superseded
from engram.store.review import consolidation

MATCHES = 3
CHANGES_AT_ONCE = 250
MERGER = "memory.merge"


@dataclass(frozen=True)
class PairQueue:
    pairs: list[NearPair]
    total_count: int
    up_to_date: bool


@operation("memory.near_matches", Capability.READ)
async def of(caller: Caller, ids: Sequence[Id]) -> dict[str, list[NearMatch]]:
    """For each memory, the active ones of its scope that say nearly the same, closest first."""
    found = defaultdict(list)
    for given, other, similarity in await _neighbours(caller, ids):
        found[given.id].append(NearMatch(other, kind_of(given.text, other.text), similarity))
    return dict(found)


@operation("near_match.list", Capability.INSPECT)
async def queue(caller: Caller, first: PageSize = DEFAULT_PAGE_SIZE) -> PairQueue:
    """Closest first. A few recent changes are compared on the spot; many wait for `consolidate`."""
    compared, written = await consolidation.progress(caller.graph)
    is_within_reach = written - compared <= CHANGES_AT_ONCE
    if is_within_reach:
        await compare(caller, compared, written)
    return PairQueue(
        await consolidation.waiting(caller.graph, first),
        await consolidation.count_waiting(caller.graph),
        up_to_date=is_within_reach,
    )


@transaction("near_match.resolve", Capability.REVIEW)
async def resolve(
    change: Change,
    keep: Id,
    other: Id,
    resolution: Resolution,
    keep_version: Version | None = None,
    other_version: Version | None = None,
) -> Memory:
    """Return the memory that is kept."""
    kept = await existing(change.graph, keep, Status.ACTIVE, version=keep_version, field="keep")
    rest = await existing(change.graph, other, Status.ACTIVE, version=other_version, field="other")
    if keep == other or not are_comparable(kept, rest):
        raise InvalidInput(
            "other: must be another memory with the same scope, subject and time", field="other"
        )
    if resolution is Resolution.MERGE:
        return await merge(change, kept, [rest])
    if resolution is Resolution.SUPERSEDE:
        await change.revise(superseded(change, rest, by=kept), action=SUPERSESSION)
    else:
        await consolidation.link(change.graph, [NearPair.of(kept, rest, 0)], dismissed=True)
        change.audit(keep)
        change.audit(other)
    return kept


async def merge(change: Change, survivor: Memory, duplicates: list[Memory]) -> Memory:
    """The duplicates keep their own edges and history, and point to the survivor."""
    versions = [
        change.next_version(duplicate, status=Status.MERGED, replaced_by_id=survivor.id)
        for duplicate in duplicates
    ]
    if (grown := absorbing(survivor, duplicates)) != survivor:
        survivor = change.next_version(grown)
        versions.append(survivor)
    await change.revise(*versions, action=MERGER)
    return survivor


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
        await consolidation.link(change.graph, pairs)
        await consolidation.advance(change.graph, through)

    if not dry_run:
        # Like an index, pairs are derived from the memories, and so they have no audit record.
        await caller.transact_as("near_match.compare", keep)
    return new


async def _neighbours(caller: Caller, ids: Sequence[str]) -> list[tuple[Memory, Memory, float]]:
    threshold = caller.actor.policy.resemblance_threshold
    kept = defaultdict(list)
    for given, other, similarity in await consolidation.neighbours(
        caller.graph, ids, threshold, caller.now()
    ):
        if are_comparable(given, other):
            kept[given.id].append((given, other, similarity))
    return [match for matches in kept.values() for match in matches[:MATCHES]]
