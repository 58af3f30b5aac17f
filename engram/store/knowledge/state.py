"""Reads and writes of key-value entries."""

from collections.abc import Mapping, Sequence
from typing import Any

from engram.domain.knowledge import state
from engram.store import audiences, nodes
from engram.store.database import Graph


def load(graph: Graph, stored: Mapping[str, Any]) -> state.StateEntry:
    sealed = stored.get("sealed")
    opened = {"value": graph.keyring.open(sealed, owner=stored["id"])} if sealed else {}
    return nodes.StateEntry.load(state.StateEntry, stored, **opened)


async def agent_ids(graph: Graph, agent: str) -> list[str]:
    """The members that have this id or name."""
    return [row["id"] for row in await graph.run("state.agents", agent=agent)]


async def get(graph: Graph, agent_id: str, key: str) -> state.StateEntry | None:
    rows = await graph.run("state.get", agentId=agent_id, key=key)
    return load(graph, rows[0]["entry"]) if rows else None


async def page(graph: Graph, agent_id: str, after: str, limit: int) -> list[state.StateEntry]:
    rows = await graph.run("state.page", agentId=agent_id, after=after, limit=limit)
    return [load(graph, row["entry"]) for row in rows]


async def of_users(graph: Graph, after: str, limit: int) -> list[state.StateEntry]:
    """The entries of all end users, by id."""
    rows = await graph.run("state.of_users", after=after, limit=limit)
    return [load(graph, row["entry"]) for row in rows]


async def count(graph: Graph, agent_id: str) -> int:
    [row] = await graph.run("state.count", agentId=agent_id, after="")
    return int(row["count"])


async def save(graph: Graph, entries: Sequence[state.StateEntry]) -> None:
    await graph.run("state.save", rows=[_properties(graph, entry) for entry in entries])


async def delete(graph: Graph, id: str) -> None:
    await graph.run("state.delete", id=id)


def _properties(graph: Graph, entry: state.StateEntry) -> dict[str, Any]:
    hidden = {}
    if entry.sensitive:
        hidden = {"value": None, "sealed": graph.keyring.seal(entry.value, owner=entry.id)}
    return nodes.StateEntry.store(
        entry, workspace_id=graph.workspace_id, audience=audiences.of_user(entry.user), **hidden
    )
