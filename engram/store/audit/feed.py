"""Reads changes of memories from the audit chain."""

from collections.abc import Iterable

from engram.domain.audit.chain import ERASURE
from engram.domain.audit.feed import ChangeKind, MemoryChange
from engram.store.database import Database, Graph
from engram.store.memories import memories
from engram.store.queries import cypher


async def between(graph: Graph, after: int, until: int) -> tuple[list[MemoryChange], bool]:
    """The changes, and whether every record and every memory that they name was found.

    Of a memory that is gone, only its erasure is left, and nothing says whose it was.
    """
    records = await graph.run("feed.records", after=after, until=until, erasure=ERASURE)
    rows = [row for row in records if row["kind"]]
    ids = {row["memoryId"] for row in rows if row["kind"] != ChangeKind.ERASED}
    found = await memories.get(graph, list(ids))
    is_narrowed = graph.user is not None
    hidden = {row["memoryId"] for row in rows if row["isStored"] and is_narrowed}
    changes = [
        MemoryChange(sequence, ChangeKind(kind), at.to_native(), id, found.get(id))
        for sequence, at, id, kind, _ in rows
        if id in found or (kind == ChangeKind.ERASED and not is_narrowed)
    ]
    return changes, len(records) == until - after and ids <= found.keys() | hidden


async def chain_lengths(database: Database, workspace_ids: Iterable[str]) -> dict[str, int]:
    rows = await database.run_on_leader(cypher("feed.chain_lengths"), {"ids": list(workspace_ids)})
    return {row["id"]: row["length"] for row in rows}
