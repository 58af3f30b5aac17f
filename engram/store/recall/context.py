"""Finds what a context carries whatever its query, and whose sessions are whose."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engram.domain.access.end_users import PREFERENCE_KIND
from engram.domain.knowledge.profiles import ANY_SESSION_SLOT, RecordSlots
from engram.domain.memories.memory import Memory, Scope
from engram.domain.review.promotion import BINDING_ENFORCEMENT
from engram.store import audiences
from engram.store.database import Graph
from engram.store.memories import memories
from engram.store.memories.listing import Conditions
from engram.store.search_index import lookups
from engram.store.search_index.index import SearchIndex


class Sessions(NamedTuple):
    own: list[str]
    is_anothers: bool
    """Whether the one that was named belongs to other users only."""


async def rules(
    graph: Graph,
    index: SearchIndex | None,
    where: Conditions,
    vector: Sequence[float] | None,
    limit: int,
) -> tuple[list[Memory], int]:
    """The binding ones by strictness, then the others by closeness, and how many more there are."""
    if index:
        return lookups.rules(index, graph, where, vector, limit)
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


async def wishes(
    graph: Graph, index: SearchIndex | None, user: str, where: Conditions, limit: int
) -> list[Memory]:
    """Newest first."""
    if index:
        return lookups.wishes(index, graph, user, where, limit)
    rows = await graph.run(
        "context.wishes",
        {"conditions": where.fragments},
        audience=audiences.of_user(user),
        kind=PREFERENCE_KIND,
        limit=limit,
        **where.parameters,
    )
    return memories.load_all(graph, rows)


async def sessions(graph: Graph, user: str, named: str | None) -> Sessions:
    [pair] = memories.metadata_pairs({"user": user})
    [row] = await graph.run(
        "context.sessions",
        audience=audiences.of_user(user),
        pair=pair,
        anySlot=ANY_SESSION_SLOT,
        session=named,
        slot=named and RecordSlots.of_session(named).prefix,
    )
    return Sessions(row["own"], is_anothers=row["hasUser"] and named not in row["own"])


def own_turns(user: str, sessions: Iterable[str]) -> Conditions:
    """Leaves out the turns that are neither this user's nor of these sessions."""
    reader = {"reader": user, "readerScope": Scope.of_user(user).key}
    return Conditions(("context.own_turns",), reader | {"sessions": list(sessions)})
