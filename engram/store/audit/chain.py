"""The stored audit chain."""

from collections.abc import Iterable, Sequence
from typing import Any

from engram.domain.audit import chain
from engram.domain.audit.chain import ERASURE, AuditFilter
from engram.domain.memories.memory import Memory
from engram.store import nodes
from engram.store.database import Graph, Row
from engram.store.memories import memories

_PAST_THE_END = 2**63 - 1


async def append(graph: Graph, records: Sequence[chain.AuditRecord]) -> None:
    stored = [
        nodes.AuditRecord.store(record, workspace_id=graph.workspace_id)
        | {"at": record.at.isoformat()}
        for record in records
    ]
    await graph.run("chain.append", records=stored)


async def page(
    graph: Graph, wanted: AuditFilter, before: int | None, limit: int
) -> list[chain.AuditRecord]:
    """Newest first."""
    return _load(await _matching(graph, "chain.page", wanted, before, limit=limit))


async def count(graph: Graph, wanted: AuditFilter) -> int:
    [row] = await _matching(graph, "chain.count", wanted, None)
    return int(row["count"])


async def following(graph: Graph, after: int, limit: int) -> list[chain.AuditRecord]:
    """Oldest first."""
    return _load(await graph.run("chain.following", after=after, limit=limit))


async def commitments(graph: Graph, after: str, limit: int) -> list[tuple[Memory, str | None]]:
    """Memories in the order of their ids, each with the chain's latest commitment to it."""
    rows = await graph.run("chain.commitments", after=after, limit=limit)
    return [(memories.load(graph, row["memory"]), row["commitment"]) for row in rows]


async def vanished(graph: Graph, ids: Iterable[str]) -> list[str]:
    return [row["id"] for row in await graph.run("chain.vanished", ids=list(ids), erasure=ERASURE)]


async def _matching(
    graph: Graph, query: str, wanted: AuditFilter, before: int | None, **parameters: Any
) -> list[Row]:
    used = wanted.model_dump(exclude_none=True)
    gaps = {"conditions": tuple(f"chain.{name}" for name in used)}
    return await graph.run(query, gaps, before=before or _PAST_THE_END, **used, **parameters)


def _load(rows: list[Row]) -> list[chain.AuditRecord]:
    return [nodes.AuditRecord.load(chain.AuditRecord, row["record"]) for row in rows]
