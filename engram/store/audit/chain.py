"""The stored audit chain."""

from collections.abc import Sequence
from typing import Any

from engram.domain.audit import chain
from engram.domain.audit.chain import AuditFilter
from engram.store import system_nodes
from engram.store.database import Graph, Row

_PAST_THE_END = 2**63 - 1


async def append(graph: Graph, records: Sequence[chain.AuditRecord]) -> None:
    await graph.run("chain.append", appended={"records": rows_of(graph, records)})


def rows_of(graph: Graph, records: Sequence[chain.AuditRecord]) -> list[dict[str, Any]]:
    return [
        system_nodes.AuditRecord.store(record, workspace_id=graph.workspace_id)
        | {"at": record.at.isoformat()}
        for record in records
    ]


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


async def _matching(
    graph: Graph, query: str, wanted: AuditFilter, before: int | None, **parameters: Any
) -> list[Row]:
    used = wanted.model_dump(exclude_none=True)
    gaps = {"conditions": tuple(f"chain.{name}" for name in used)}
    return await graph.run(query, gaps, before=before or _PAST_THE_END, **used, **parameters)


def _load(rows: list[Row]) -> list[chain.AuditRecord]:
    return [system_nodes.AuditRecord.load(chain.AuditRecord, row["record"]) for row in rows]
