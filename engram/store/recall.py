"""Searches memories."""

from collections.abc import Sequence

from engram.domain.memory import Memory
from engram.store import memories
from engram.store.database import Graph
from engram.store.listing import Conditions


async def nearest(
    graph: Graph, vector: Sequence[float], where: Conditions, limit: int
) -> list[tuple[Memory, float]]:
    gaps = {"conditions": where.fragments}
    rows = await graph.run("recall.nearest", gaps, vector=vector, limit=limit, **where.parameters)
    return [(memories.load(graph, row["memory"]), row["cosine"]) for row in rows]
