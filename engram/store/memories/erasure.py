"""Removes content for good."""

from collections.abc import Sequence

from engram.store.database import Graph


async def with_copies(graph: Graph, ids: Sequence[str]) -> list[str]:
    """These memories, and all others that hold their text."""
    found, latest = dict.fromkeys(ids), list(ids)
    while latest:
        rows = await graph.run("erasure.copies", ids=latest)
        latest = [row["id"] for row in rows if row["id"] not in found]
        found |= dict.fromkeys(latest)
    return list(found)


async def erase_memories(graph: Graph, ids: Sequence[str]) -> tuple[list[str], int]:
    """Return the ids that were there, and how many entities went with their last memory."""
    await graph.run("erasure.unlink_turns", ids=list(ids))
    rows = await graph.run("erasure.memories", ids=list(ids))
    entity_ids = {id for row in rows for id in row["entityIds"]}
    if keywords := {row["concept"] for row in rows} - {None}:
        await graph.run("erasure.unused_concepts", keywords=list(keywords))
    [orphans] = await graph.run("erasure.orphans", ids=list(entity_ids))
    return [row["id"] for row in rows], orphans["count"]


async def erase_other_contents(graph: Graph, limit: int) -> tuple[int, int]:
    """Return how many nodes went, and how many of them were entities."""
    [row] = await graph.run("erasure.other_contents", limit=limit)
    return row["count"], row["entities"]
