"""The stored change log. `Graph.run` gathers what goes into it."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from engram.domain.audit.chain import AuditRecord
from engram.domain.audit.change_log import LogEntry, LogPage, Touch
from engram.domain.errors import InvalidInput
from engram.store.audit import chain
from engram.store.database import Database, Graph
from engram.store.queries import cypher

_UNKNOWN_POSITION = (
    "after: this workspace's feed never gave that cursor. It may be another workspace's, or newer "
    'than a backup that was restored. Drop your copy, and start again from "0".'
)


class Head(NamedTuple):
    position: int
    audit_length: int


async def append(
    graph: Graph, entries: Sequence[LogEntry], records: Sequence[AuditRecord] = ()
) -> None:
    """Under the workspace's lock. The commit's audit records go in the same round trip."""
    await graph.run("change_log.append", appended=appended(graph, entries, records))


def appended(
    graph: Graph, entries: Sequence[LogEntry], records: Sequence[AuditRecord]
) -> dict[str, Any]:
    rows = [[e.previous, e.position, e.target_id, str(e.touch), e.at.isoformat()] for e in entries]
    return {"entries": rows, "records": chain.rows_of(graph, records)}


async def heads(database: Database, workspace_ids: Iterable[str]) -> dict[str, Head]:
    """No acknowledged commit lies beyond these. It reads one node for each workspace."""
    rows = await database.run_on_leader(cypher("change_log.heads"), {"ids": list(workspace_ids)})
    return {id: Head(position, length) for id, position, length in rows}


async def since(graph: Graph, after: int, limit: int) -> LogPage:
    """Oldest first. A position that this log doesn't have is refused."""
    [(head, is_known, rows)] = await graph.run("change_log.since", after=after, limit=limit)
    if not is_known:
        raise InvalidInput(_UNKNOWN_POSITION, field="after")
    entries, end, is_whole = [], after, True
    for previous, position, target_id, touch, at in rows:
        is_whole &= previous == end
        end = position
        if touch:
            moment = datetime.fromisoformat(at)
            entries.append(LogEntry(previous, position, target_id, Touch(touch), moment))
    is_full = len(rows) == limit
    return LogPage(entries, end, is_full and end < head, is_whole and (is_full or end >= head))
