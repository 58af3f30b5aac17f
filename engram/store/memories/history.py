"""A memory's revisions, and the events that happened to it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from engram.domain.memories.memory import Citation, Event, Evidence, Promotion, Revision
from engram.store.database import Graph
from engram.store.memories import memories
from engram.store.nodes import (
    CitationEvent,
    EventNode,
    EvidenceEvent,
    MemoryRevision,
    PromotionEvent,
)

E = TypeVar("E", bound=Event)


class _Storage(NamedTuple):
    node: type[EventNode]
    edge: str
    caption: Callable[[Any], str]


_STORAGE: dict[type[Event], _Storage] = {
    Promotion: _Storage(PromotionEvent, "HAS_PROMOTION", lambda event: f"To {event.to_class}"),
    Evidence: _Storage(EvidenceEvent, "HAS_EVIDENCE", lambda e: "For" if e.supports else "Against"),
    Citation: _Storage(CitationEvent, "HAS_CITATION", lambda event: event.adherence.capitalize()),
}


async def revisions(graph: Graph, ids: Sequence[str], limit: int) -> dict[str, list[Revision]]:
    """Each memory's latest revisions, oldest first."""
    found = defaultdict(list)
    for row in await graph.run("history.revisions", ids=list(ids), limit=limit):
        memory = memories.load(graph, row["memory"])
        found[memory.id].append(MemoryRevision.load(Revision, row["memory"], memory=memory))
    return {id: found[id] for id in ids}


async def vectors(
    graph: Graph, versions: Sequence[tuple[str, int]]
) -> dict[tuple[str, int], tuple[float, ...]]:
    """By a memory's id and version."""
    rows = await graph.run("history.vectors", versions=list(map(list, versions)))
    return {(id, version): tuple(vector) for id, version, vector in rows}


async def events(
    graph: Graph, shape: type[E], ids: Sequence[str], limit: int
) -> dict[str, list[E]]:
    """Each memory's latest events of one kind, oldest first."""
    storage = _STORAGE[shape]
    found = defaultdict(list)
    for row in await graph.run("history.events", ids=list(ids), edge=storage.edge, limit=limit):
        event = storage.node.load(shape, row["event"])
        found[event.memory_id].append(event)
    return {id: found[id] for id in ids}


async def add_events(graph: Graph, events: Sequence[Event]) -> None:
    rows = []
    for event in events:
        node, edge, caption = _STORAGE[type(event)]
        stored = node.store(event, workspace_id=graph.workspace_id, name=caption(event))
        rows.append({"label": node.__name__, "edge": edge, "properties": stored})
    await graph.run("history.add_events", rows=rows)
