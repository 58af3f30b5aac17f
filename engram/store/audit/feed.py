"""Reads changes of memories from the change log."""

from dataclasses import replace

from engram.domain.audit.feed import REPORTED_AS, ChangeKind, ChangePage, MemoryChange
from engram.store import audiences
from engram.store.audit import change_log
from engram.store.database import Graph
from engram.store.memories import memories


async def since(graph: Graph, after: int, limit: int) -> tuple[ChangePage, bool]:
    """The changes, and whether every entry and every memory that they name was found.

    Of a memory that is gone, only its erasure is left.
    """
    log = await change_log.since(graph, after, limit)
    reported = [(it, REPORTED_AS[it.touch]) for it in log.entries if it.touch in REPORTED_AS]
    ids = {entry.target_id for entry, kind in reported if kind is not ChangeKind.ERASED}
    found = await memories.get(graph, ids) if ids else {}
    changes = [
        MemoryChange(entry.position, kind, entry.at, entry.target_id, found.get(entry.target_id))
        for entry, kind in reported
        if entry.target_id in found or kind is ChangeKind.ERASED
    ]
    return ChangePage(changes, log.position, log.has_more), log.is_whole and ids <= found.keys()


def narrowed(page: ChangePage, user: str | None) -> ChangePage:
    """What an end user may see of it. Nothing says whose an erased memory was."""
    if user is None:
        return page
    allowed = audiences.open_to(user)
    changes = [it for it in page.changes if it.memory and audiences.of_memory(it.memory) in allowed]
    return replace(page, changes=changes)
