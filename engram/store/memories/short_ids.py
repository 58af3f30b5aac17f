"""Finds the ids that a short id stands for."""

from engram.domain.ids import ending_of
from engram.store.database import Graph


async def expanded(graph: Graph, short_id: str) -> list[str]:
    """They may be of memories that the caller can't read."""
    return [row["id"] for row in await graph.run("short_ids.expand", ending=ending_of(short_id))]
