"""Finds and removes what is held for an end user."""

from collections.abc import Sequence
from datetime import datetime

from engram.domain.access.permissions import Key
from engram.domain.access.user_data import EndUser, UserData
from engram.domain.knowledge.entities import Entity
from engram.domain.memories.memory import Citation
from engram.store import audiences, nodes, system_nodes
from engram.store.database import Graph, Row
from engram.store.knowledge import concepts, entities, erasure_targets, state
from engram.store.memories import erasure


async def page(graph: Graph, search: str, after: str, limit: int) -> list[EndUser]:
    rows = await graph.run("end_users.page", search=search, after=after, limit=limit)
    return [EndUser(user=user, memory_count=memories) for user, memories in rows]


async def memory_ids(graph: Graph, user: str) -> list[str]:
    """In an order in which an erasure that was cut short still finds the rest."""
    ids = await erasure_targets.of_user(graph, user)
    return [*(await erasure.with_copies(graph, ids))[len(ids) :], *ids]


async def ids_in_scope(graph: Graph, user: str) -> list[str]:
    """Quick, unlike `memory_ids`, which reads the whole workspace."""
    return [row["id"] for row in await _run(graph, "memory_ids", user)]


async def entities_of(graph: Graph, user: str, memory_ids: Sequence[str]) -> list[Entity]:
    rows = await _run(graph, "entities", user, ids=list(memory_ids))
    return [entities.load(row["entity"]) for row in rows]


async def data(graph: Graph, user: str, memory_ids: Sequence[str]) -> UserData:
    citations = await _run(graph, "citations", user)
    return UserData(
        user=user,
        entities=await entities_of(graph, user, memory_ids),
        concepts=await concepts.of_users(graph, user),
        state=[state.load(graph, row["entry"]) for row in await _run(graph, "state", user)],
        citations=[nodes.CitationEvent.load(Citation, row["event"]) for row in citations],
        keys=[system_nodes.ApiKey.load(Key, row["key"]) for row in await _run(graph, "keys", user)],
    )


async def end_keys(graph: Graph, user: str, now: datetime) -> list[str]:
    return [row["id"] for row in await _run(graph, "end_keys", user, now=now)]


async def erase_the_rest(graph: Graph, user: str) -> int:
    """All but memories and keys. Returns how many entities went."""
    [row] = await _run(graph, "erase_the_rest", user)
    return int(row["entities"])


async def _run(graph: Graph, query: str, user: str, **parameters: object) -> list[Row]:
    audience = audiences.of_user(user)
    return await graph.run(f"end_users.{query}", user=user, audience=audience, **parameters)
