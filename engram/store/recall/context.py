"""Finds the rules that every context carries."""

from collections.abc import Sequence

from engram.domain.memories.memory import Memory
from engram.domain.review.promotion import BINDING_ENFORCEMENT
from engram.store.database import Graph
from engram.store.memories import memories
from engram.store.memories.listing import Conditions


async def rules(
    graph: Graph, where: Conditions, vector: Sequence[float], limit: int
) -> tuple[list[Memory], int]:
    """The binding ones by strictness, then the others by closeness, and how many more there are."""
    [row] = await graph.run(
        "context.rules",
        {"conditions": where.fragments},
        enforcement=BINDING_ENFORCEMENT,
        vector=vector,
        limit=limit,
        **where.parameters,
    )
    found = [memories.load(graph, stored) for stored in row["memories"]]
    return found, row["count"] - len(found)
