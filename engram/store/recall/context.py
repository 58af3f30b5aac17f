"""Finds the rules that every context carries."""

from engram.domain.memories.memory import Memory
from engram.domain.review.promotion import BINDING_ENFORCEMENT
from engram.store.database import Graph
from engram.store.memories import memories
from engram.store.memories.listing import Conditions


async def binding_rules(graph: Graph, where: Conditions, limit: int) -> tuple[list[Memory], int]:
    """The strictest rules, critical ones first, and how many more there are."""
    [row] = await graph.run(
        "context.binding",
        {"conditions": where.fragments},
        enforcement=BINDING_ENFORCEMENT,
        limit=limit,
        **where.parameters,
    )
    rules = [memories.load(graph, stored) for stored in row["memories"]]
    return rules, row["count"] - len(rules)
