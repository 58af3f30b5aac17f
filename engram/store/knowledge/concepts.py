"""Reads and writes of concepts, and finds the memories that answer them."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from engram.domain.knowledge import facts
from engram.domain.memories.memory import Memory, Scope
from engram.store import audiences, nodes
from engram.store.database import Graph
from engram.store.memories import memories


def load(stored: Mapping[str, Any]) -> facts.Concept:
    return nodes.Concept.load(facts.Concept, stored)


async def get(graph: Graph, keyword: str, user: str | None = None) -> facts.Concept | None:
    """The user's own, or else the team's."""
    rows = await graph.run("concepts.get", keyword=keyword, owner=_owner(graph, user))
    return load(rows[0]["concept"]) if rows else None


async def by_keyword(graph: Graph, user: str | None = None) -> list[facts.Concept]:
    """For each keyword, what `get` gives."""
    rows = await graph.run("concepts.all", owner=_owner(graph, user))
    return list({row["concept"]["keyword"]: load(row["concept"]) for row in rows}.values())


async def of_users(graph: Graph, user: str | None = None) -> list[facts.Concept]:
    """Those that are one end user's own, or any user's."""
    return [load(row["concept"]) for row in await graph.run("concepts.of_users", user=user)]


async def count(graph: Graph) -> int:
    [row] = await graph.run("concepts.count")
    return int(row["count"])


async def save(graph: Graph, concepts: Sequence[facts.Concept]) -> None:
    rows = [
        nodes.Concept.store(
            c, workspace_id=graph.workspace_id, name=c.keyword, audience=audiences.of_user(c.user)
        )
        for c in concepts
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
        {"in_scopes": ("filters.scopes",) if scopes else ()},
        keywords=keywords,
        subjects=subjects,
        scopes=[scope.key for scope in scopes],
        valid_at=now,
        limit=limit,
    )
    return [(load(row["concept"]), memories.load(graph, row["memory"])) for row in rows]


def _owner(graph: Graph, user: str | None) -> str:
    return audiences.of_user(graph.user or user)
