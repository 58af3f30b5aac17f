"""Counts and pages the lists behind the overview's figures."""

from datetime import datetime
from typing import Any

from engram.domain.overview.figures import OverviewList, fading_below, period_start
from engram.domain.review.policy import Policy
from engram.store.database import Graph, Row
from engram.store.memories.listing import decay_parameters

Position = tuple[str, int]
"""A memory's id, and its rank in a list."""


async def proposals(graph: Graph) -> tuple[int, datetime | None]:
    """How many wait, and when the oldest was written."""
    [(number, oldest)] = await graph.run("overview.proposals")
    return number, oldest and datetime.fromisoformat(oldest.partition("[")[0])


async def count_candidates(graph: Graph) -> int:
    [row] = await graph.run("overview.candidates")
    return int(row["count"])


async def count(graph: Graph, wanted: OverviewList, policy: Policy, now: datetime) -> int:
    [row] = await _run(graph, "overview.count", wanted, policy, now)
    return int(row["count"])


async def page(
    graph: Graph,
    wanted: OverviewList,
    policy: Policy,
    now: datetime,
    after: Position | None,
    limit: int,
) -> list[Position]:
    id, rank = after or (None, None)
    rows = await _run(
        graph, "overview.page", wanted, policy, now, afterId=id, afterRank=rank, limit=limit
    )
    return [(row["id"], row["rank"]) for row in rows]


async def _run(
    graph: Graph, query: str, wanted: OverviewList, policy: Policy, now: datetime, **more: Any
) -> list[Row]:
    return await graph.run(
        query,
        {"members": (f"overview.{wanted.lower()}",)},
        since=period_start(now),
        fadingBelow=fading_below(policy),
        **decay_parameters(policy, now),
        **more,
    )
