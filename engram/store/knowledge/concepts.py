"""Reads and writes of concepts, and finds the memories that answer them."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from engram.domain.knowledge import facts
from engram.domain.memories.memory import Memory, Scope
from engram.store import nodes
from engram.store.database import Graph
from engram.store.memories import memories


def load(stored: Mapping[str, Any]) -> facts.Concept:
    return nodes.Concept.load(facts.Concept, stored)


async def get(graph: Graph, keyword: str) -> facts.Concept | None:
    rows = await graph.run("concepts.get", keyword=keyword)
    return load(rows[0]["concept"]) if rows else None


async def by_keyword(graph: Graph) -> list[facts.Concept]:
    return [load(row["concept"]) for row in await graph.run("concepts.all")]


async def count(graph: Graph) -> int:
    [row] = await graph.run("concepts.count")
    return int(row["count"])


async def save(graph: Graph, concepts: Sequence[facts.Concept]) -> None:
    rows = [
        nodes.Concept.store(c, workspace_id=graph.workspace_id, name=c.keyword) for c in concepts
    ]
    await graph.run("concepts.save", rows=rows)


async def answers(
    graph: Graph,
    keywords: list[str] | None,
    subjects: list[str],
    scopes: Sequence[Scope],
    now: datetime,
    limit: int,
) -> list[tuple[facts.Concept, Memory]]:
    """Oldest first. None for `keywords`, and no `subjects` or `scopes`, mean any."""
    rows = await graph.run(
        "concepts.facts",
        keywords=keywords,
        subjects=subjects,
        scopes=[scope.key for scope in scopes],
        valid_at=now,
        limit=limit,
    )
    return [(load(row["concept"]), memories.load(graph, row["memory"])) for row in rows]
