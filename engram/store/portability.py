"""Reads a workspace as the records of an export, and writes them back exactly."""

from collections.abc import AsyncGenerator, Iterable, Mapping, Sequence
from contextlib import aclosing
from datetime import datetime
from typing import Any

from engram.domain import limits, portability
from engram.domain.access.permissions import Member
from engram.domain.audit.chain import ABANDONMENT
from engram.domain.knowledge.entity_drafts import EntityFilter
from engram.domain.memories.memory import Citation, Evidence, Promotion
from engram.domain.portability import ExportedMemory, ExportedRevision, MemoryLink, pack_vector
from engram.domain.recall.terms import with_grams
from engram.domain.values import Record
from engram.store import system_nodes
from engram.store.access import members
from engram.store.database import Graph
from engram.store.knowledge import concepts, entities, state
from engram.store.memories import history, memories
from engram.store.memories.memories import Indexed
from engram.store.nodes import MemoryRevision

_NO_LIMIT = 2**31 - 1

Vectors = Sequence[Sequence[float] | None]


async def memory_ids(graph: Graph, after: str, limit: int) -> list[str]:
    return await _collected(graph, "portability.memory_ids", after=after, limit=limit)


async def with_history(graph: Graph, ids: Sequence[str], *, vectors: bool) -> list[Record]:
    """Those of these memories that exist, their revisions and events, and the links to them."""
    records: list[Record] = []
    for row in await _collected(graph, "portability.memories", ids=ids, vectors=vectors):
        records.append(ExportedMemory(**_fields(graph, row)))
    for row in await _collected(graph, "portability.revisions", ids=ids, vectors=vectors):
        replaced_at = MemoryRevision.replaced_at.inflate(row["memory"]["replacedAt"])
        records.append(ExportedRevision(**_fields(graph, row), replaced_at=replaced_at))
    for shape in (Promotion, Evidence, Citation):
        for events in (await history.events(graph, shape, ids, _NO_LIMIT)).values():
            records.extend(events)
    links = await graph.run("portability.links", ids=ids)
    return [*records, *(MemoryLink(**link) for link in links)]


async def all_members(graph: Graph) -> list[Member]:
    """Removed members too."""
    ids = await _collected(graph, "portability.members")
    return [member for _, member in sorted((await members.principals(graph, ids)).items())]


async def knowledge(graph: Graph) -> AsyncGenerator[Sequence[Record]]:
    """All entities, concepts and key-value entries, in pages that are never empty."""
    after = ""
    while found := await entities.page(graph, EntityFilter(), after, limits.PAGE):
        yield found
        after = found[-1].id
    if questions := await concepts.by_keyword(graph) + await concepts.of_users(graph):
        yield questions
    for member in await all_members(graph):
        after = ""
        while entries := await state.page(graph, member.principal.id, after, limits.PAGE):
            yield entries
            after = entries[-1].key
    after = ""
    while entries := await state.of_users(graph, after, limits.PAGE):
        yield entries
        after = entries[-1].id


async def is_empty(graph: Graph) -> bool:
    async with aclosing(knowledge(graph)) as pages:
        return not await memory_ids(graph, "", 1) and await anext(pages, None) is None


async def insert_memories(graph: Graph, items: Sequence[ExportedMemory], vectors: Vectors) -> None:
    await graph.run("memories.insert", rows=await _rows(graph, items, vectors))


async def insert_revisions(
    graph: Graph, items: Sequence[ExportedRevision], vectors: Vectors
) -> None:
    rows = await _rows(graph, items, vectors)
    for row, item in zip(rows, items, strict=True):
        row["properties"]["replacedAt"] = MemoryRevision.replaced_at.deflate(item.replaced_at)
    await graph.run("portability.insert_revisions", rows=rows)


async def insert_links(graph: Graph, links: Sequence[MemoryLink]) -> None:
    rows = [link.model_dump(mode="json", by_alias=True) for link in links]
    await graph.run("portability.insert_links", links=rows)


async def cut_chain(graph: Graph, length: int) -> None:
    await graph.run("portability.cut_chain", length=length)


async def has_held_memories(graph: Graph) -> bool:
    [row] = await graph.run("portability.has_held_memories", abandonment=ABANDONMENT)
    return bool(row["answer"])


async def restoration(graph: Graph) -> portability.Restoration | None:
    rows = await graph.run("portability.restoration")
    return (
        system_nodes.Restoration.load(portability.Restoration, rows[0]["restoration"])
        if rows
        else None
    )


async def save_restoration(graph: Graph, progress: portability.Restoration) -> None:
    stored = system_nodes.Restoration.store(progress, workspace_id=graph.workspace_id)
    await graph.run("portability.save_restoration", properties=stored)


async def forget_restoration(graph: Graph) -> None:
    await graph.run("portability.forget_restoration")


async def count_new(graph: Graph, entity_ids: Iterable[str], now: datetime) -> int:
    """How many of these entities exist only because a memory named them just now."""
    [row] = await graph.run("portability.count_new", ids=list(entity_ids), now=now)
    return int(row["count"])


async def _collected(graph: Graph, query: str, **parameters: Any) -> list[Any]:
    [(values,)] = await graph.run(query, **parameters)
    return list(values)


def _fields(graph: Graph, row: Mapping[str, Any]) -> dict[str, Any]:
    vector = row["vector"] and pack_vector(row["vector"])
    index = {"vector": vector, "context_terms": row["contextTerms"]}
    return vars(memories.load(graph, row["memory"])) | index


async def _rows(
    graph: Graph, items: Sequence[ExportedMemory], vectors: Vectors
) -> list[dict[str, Any]]:
    rows = await memories.rows_of(graph, list(map(Indexed, items, vectors)), unchanged=set())
    for row, item in zip(rows, items, strict=True):
        row["properties"]["contextTerms"] = item.context_terms and with_grams(item.context_terms)
    return rows
