"""One query reads all that a group of writes is judged by, and one stores the group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from engram.domain.access.permissions import Actor
from engram.domain.audit.chain import AuditRecord
from engram.domain.audit.change_log import LogEntry
from engram.store.access import members
from engram.store.access.workspaces import WorkspaceState
from engram.store.audit import change_log
from engram.store.database import Graph
from engram.store.knowledge.entity_lookup import Names
from engram.store.memories import memories
from engram.store.memories.memories import Indexed, Likeness


@dataclass(frozen=True)
class Lookup:
    """One write's, which finds only what its own actor may read."""

    actor: Actor
    names: Names
    likeness: Likeness


@dataclass(frozen=True)
class Found:
    actor: Actor
    """What the key stands for now."""
    workspace: WorkspaceState
    entities: Sequence[Mapping[str, Any]]
    """For `entity_lookup.resolver_of`."""
    related: Sequence[Mapping[str, Any]]
    """For `memories.load`."""


async def look_up(graph: Graph, lookups: Sequence[Lookup], now: datetime) -> list[Found | None]:
    """It waits for the workspace's lock. None answers a lookup whose key has ended."""
    writes = [
        {"number": number, "keyId": lookup.actor.key_id}
        | lookup.names.asked_by(lookup.actor.user)
        | lookup.likeness.asked_by(lookup.actor.user)
        for number, lookup in enumerate(lookups)
    ]
    rows = await graph.run("write_groups.look_up", group={"writes": writes}, now=now.isoformat())
    found = {
        row["number"]: Found(*members.actor_and_state(row), row["entities"], row["related"])
        for row in rows
    }
    return [found.get(number) for number in range(len(lookups))]


async def store(
    graph: Graph,
    seen: WorkspaceState,
    new: Sequence[Indexed],
    entries: Sequence[LogEntry],
    records: Sequence[AuditRecord],
) -> bool:
    """Store all, or nothing if the workspace is no longer as it was `seen`. Say which."""
    group = {
        "auditHash": seen.audit.hash,
        "logPosition": seen.log_position,
        "rows": await memories.rows_of(graph, new, unchanged=set()),
    }
    appended = change_log.appended(graph, entries, records)
    return bool(await graph.run("write_groups.store", group=group, appended=appended))


async def plan(graph: Graph, now: datetime) -> None:
    """Have Neo4j plan both queries. The graph is that of a workspace which doesn't exist."""
    await look_up(graph, [], now)
    await graph.run("write_groups.store", group={}, appended={})
