"""Reads the states that the audit chain commits to, as they are stored."""

from collections.abc import AsyncIterator, Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from engram.domain import limits
from engram.domain.access.permissions import Key
from engram.domain.audit import states
from engram.domain.audit.chain import ALL_STATES_RECORDED
from engram.domain.audit.change_log import Subject
from engram.domain.audit.states import POLICY_ID, State
from engram.store import audiences, system_nodes
from engram.store.access import members, workspaces
from engram.store.database import Database, Graph
from engram.store.knowledge import entities
from engram.store.memories import memories
from engram.store.queries import cypher

Stored = Mapping[str, Any]


async def pages_of_ids(graph: Graph, subject: Subject) -> AsyncIterator[list[str]]:
    if subject is Subject.POLICY:
        yield [POLICY_ID]
        return
    gaps, ids = {"node": (f"states.{subject.lower()}",)}, [""]
    while ids := (await graph.run("states.ids", gaps, after=ids[-1], limit=limits.STEP))[0]["ids"]:
        yield ids


async def read(graph: Graph, subject: Subject, ids: Collection[str]) -> list[State]:
    """Of those that exist."""
    whole = replace(graph, user=None)
    [row] = await whole.run(f"states.of_{subject.lower()}", ids=list(ids))
    return [_READERS[subject](whole, stored) for stored in row["found"]]


async def workspaces_to_upgrade(database: Database) -> list[str]:
    parameters = {"actions": sorted(ALL_STATES_RECORDED)}
    rows = await database.run_on_leader(cypher("states.not_upgraded"), parameters)
    return [row["id"] for row in rows]


def _of_memory(graph: Graph, stored: Stored) -> State:
    memory = memories.load(graph, stored)
    edge = memories.relation_edge(memory) if memory.subject and memory.object else None
    derived = {
        "audience": audiences.of_memory(memory),
        "scopeKey": memory.scope.key,
        "relationEdges": [[edge, memory.relation_type]] if edge else [],
    }
    is_consistent = all(stored.get(name) == value for name, value in derived.items())
    return states.of_memory(memory)._replace(is_consistent=is_consistent)


def _of_entity(_: Graph, stored: Stored) -> State:
    entity = entities.load(stored)
    is_consistent = stored.get("audience") == audiences.of_user(entity.user)
    return states.of_entity(entity, str(stored.get("salt")))._replace(is_consistent=is_consistent)


def _of_key(_: Graph, stored: Stored) -> State:
    return states.of_key(system_nodes.ApiKey.load(Key, stored), str(stored.get("secretHash")))


_READERS: dict[Subject, Callable[[Graph, Stored], State]] = {
    Subject.MEMORY: _of_memory,
    Subject.ENTITY: _of_entity,
    Subject.MEMBER: lambda _, stored: states.of_member(members.load_member(stored)),
    Subject.KEY: _of_key,
    Subject.POLICY: lambda _, stored: states.of_policy(workspaces.load(stored).policy),
}
