"""Finds similar and faded memories, and keeps the pairs that wait for an admin as `NEAR` edges."""

import asyncio
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from engram.domain.memories.memory import WHOLE_WORKSPACE, Memory
from engram.domain.review.near_matches import NearMatchKind, NearPair, PairFilter, are_duplicates
from engram.domain.review.policy import Policy
from engram.store.database import Database, Graph, Row
from engram.store.memories import memories
from engram.store.memories.listing import decay_parameters
from engram.store.queries import cypher
from engram.store.search_index import lookups
from engram.store.search_index.index import SearchIndex

NEIGHBOURS = 10


class Progress(NamedTuple):
    """Two lengths of the audit chain."""

    compared: int
    written: int


async def neighbours(
    graph: Graph,
    index: SearchIndex | None,
    ids: Sequence[str],
    threshold: float,
    now: datetime,
    *,
    with_shared: bool,
) -> list[tuple[Memory, Memory, float]]:
    """Each of these memories with each that is within the cosine `threshold`, closest first."""
    shared = [WHOLE_WORKSPACE.key] if with_shared else []
    found: list[tuple[Memory, Memory, float]] = []
    unindexed = []  # Such as a proposal.
    for at, id in enumerate(ids):
        if at:
            await asyncio.sleep(0)  # Other requests get their turn.
        if index and (given := index.get(graph, [id]).get(id)):
            nearest = lookups.neighbours(index, graph, given, shared, now, NEIGHBOURS)
            cosines = {other: cosine for other, cosine in nearest if cosine >= threshold}
            others = index.get(graph, cosines).values()
            found += ((given, other, _rounded(cosines[other.id])) for other in others)
        else:
            unindexed.append(id)
    if unindexed:
        rows = await graph.run(
            "consolidation.neighbours",
            ids=unindexed,
            threshold=threshold,
            now=now,
            limit=NEIGHBOURS,
            shared=shared,
        )
        found += await loaded(graph, rows)
    return sorted(found, key=lambda neighbour: -neighbour[2])


async def changed(graph: Graph, after: int, through: int) -> list[str]:
    rows = await graph.run("consolidation.changed", after=after, through=through)
    return [row["id"] for row in rows]


async def progress(graph: Graph) -> Progress:
    [row] = await graph.run("consolidation.progress")
    return Progress(*row)


async def advance(graph: Graph, through: int) -> None:
    await graph.run("consolidation.advance", through=through)


async def link(
    graph: Graph, pairs: Iterable[NearPair], now: datetime, *, dismissed: bool = False
) -> None:
    await graph.run("consolidation.link", pairs=as_rows(graph, pairs), now=now, dismissed=dismissed)


async def unknown(graph: Graph, pairs: Sequence[NearPair]) -> list[NearPair]:
    """Those that are neither waiting nor dismissed."""
    known = set(map(tuple, await graph.run("consolidation.known", pairs=as_rows(graph, pairs))))
    return [pair for pair in pairs if pair.ids not in known]


async def is_dismissed(graph: Graph, pair: NearPair) -> bool:
    return bool(await graph.run("consolidation.dismissed", pairs=as_rows(graph, [pair])))


async def waiting(
    graph: Graph, limit: int, only: PairFilter | Literal["identical"] | None = None
) -> list[NearPair]:
    rows = await graph.run("consolidation.pairs", _conditions(only), limit=limit)
    verdicts = {(row["older"], row["newer"]): row["outdates"] for row in rows}
    pairs = await loaded(graph, rows)
    return [NearPair(old, new, alike, verdicts[old.id, new.id]) for old, new, alike in pairs]


async def count_waiting(graph: Graph, only: PairFilter | None = None) -> tuple[int, int, int]:
    """The pairs, those of them that seem to conflict, and the rules and facts in those."""
    [(pairs, conflicts, disputed)] = await graph.run("consolidation.count", _conditions(only))
    return pairs, conflicts, disputed


async def faded(graph: Graph, policy: Policy, now: datetime, limit: int) -> list[str]:
    decay = decay_parameters(policy, now)
    rows = await graph.run("consolidation.faded", below=policy.faded_below, limit=limit, **decay)
    return [row["id"] for row in rows]


async def due(database: Database, before: datetime) -> list[str]:
    """The workspaces whose schedule last began no later than `before`."""
    rows = await database.run_on_leader(cypher("consolidation.due"), {"before": before})
    return [row["id"] for row in rows]


async def claim(graph: Graph, before: datetime, now: datetime) -> bool:
    """True for one of the processes that found the workspace due, if each holds its lock."""
    return bool(await graph.run("consolidation.claim", before=before, now=now))


def _conditions(only: str | None) -> dict[str, tuple[str, ...]]:
    return {"conditions": (f"consolidation.{only.lower()}",) if only else ()}


async def loaded(graph: Graph, rows: Sequence[Row]) -> list[tuple[Memory, Memory, float]]:
    found = await memories.get(graph, (id for row in rows for id in row[:2])) if rows else {}
    return [
        (found[one], found[another], _rounded(cosine))
        for one, another, cosine, *_ in rows
        if one in found and another in found  # One may have been erased since.
    ]


def _rounded(cosine: float) -> float:
    return min(round(cosine, 4), 1)


def as_rows(graph: Graph, pairs: Iterable[NearPair]) -> list[dict[str, Any]]:
    return [
        {
            "older": pair.older.id,
            "newer": pair.newer.id,
            "similarity": pair.similarity,
            "identical": are_duplicates(pair.older, pair.newer),
            "conflict": pair.kind is NearMatchKind.CONFLICT,
            "fingerprints": [
                memories.properties(graph, memory)["fingerprint"]
                for memory in (pair.older, pair.newer)
            ],
        }
        for pair in pairs
    ]
