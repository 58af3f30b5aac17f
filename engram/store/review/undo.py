"""Finds what one principal has done to memories since a time."""

from datetime import datetime
from typing import NamedTuple

from engram.domain.memories.memory import Memory
from engram.store.database import Graph
from engram.store.memories import memories


class Alteration(NamedTuple):
    current: Memory
    earlier: Memory


async def written(graph: Graph, principal: str, since: datetime) -> list[str]:
    """The ids of its new memories that are active or waiting, newest first."""
    return [row["id"] for row in await graph.run("undo.written", principal=principal, since=since)]


async def altered(graph: Graph, principal: str, since: datetime) -> list[Alteration]:
    rows = await graph.run("undo.altered", principal=principal, since=since)
    return [Alteration(*(memories.load(graph, version) for version in row)) for row in rows]
