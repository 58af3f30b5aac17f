"""Members, their keys, and what a key stands for."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from engram.domain.access import permissions
from engram.domain.access.permissions import Actor, Key, Member, hash_secret
from engram.store import system_nodes
from engram.store.access import workspaces
from engram.store.access.workspaces import WorkspaceState
from engram.store.database import Database, Graph, Row
from engram.store.queries import cypher


async def actor_by_secret(database: Database, secret: str, now: datetime) -> Actor | None:
    parameters = {"secretHash": hash_secret(secret), "now": now.isoformat()}
    return load_actor(await database.run_on_leader(cypher("members.actor_by_secret"), parameters))


async def holder_of_secret(database: Database, secret: str) -> Actor | None:
    """Whom a key stood for, even if it has ended. It grants nothing."""
    parameters = {"secretHash": hash_secret(secret)}
    return load_actor(await database.run_on_leader(cypher("members.holder_of_secret"), parameters))


async def actor_by_key(graph: Graph, key_id: str, now: datetime) -> Actor | None:
    return load_actor(await graph.run("members.actor_by_key", keyId=key_id, now=now.isoformat()))


async def actors_by_key(
    graph: Graph, key_ids: Iterable[str | None], now: datetime
) -> dict[str | None, Actor]:
    rows = await graph.run("members.actors_by_key", keyIds=list(key_ids), now=now.isoformat())
    return {row["keyId"]: actor_and_state(row)[0] for row in rows}


async def lock(graph: Graph, actor: Actor, now: datetime) -> tuple[Actor, WorkspaceState] | None:
    """Wait until no other transaction writes to the workspace.

    Returns the actor as it is then, and the workspace's state, or None if either is gone.
    """
    if actor.key_id is None:
        state = await workspaces.lock(graph)
        return (actor, state) if state else None
    rows = await graph.run("members.actor_under_lock", keyId=actor.key_id, now=now.isoformat())
    return actor_and_state(rows[0]) if rows else None


async def list_members(graph: Graph, *, with_removed: bool = False) -> list[Member]:
    rows = await graph.run("members.members", withRemoved=with_removed)
    return [load_member(row["member"]) for row in rows]


async def has_owner_with_key(graph: Graph, now: datetime) -> bool:
    [row] = await graph.run("members.has_owner_with_key", now=now)
    return bool(row["answer"])


async def principals(graph: Graph, ids: Iterable[str]) -> dict[str, Member]:
    """Removed members too."""
    rows = await graph.run("members.principals", ids=list(set(ids)))
    return {row["member"]["id"]: load_member(row["member"]) for row in rows}


async def authors(graph: Graph) -> list[permissions.Principal]:
    return [permissions.Principal(**row["author"]) for row in await graph.run("members.authors")]


async def save_member(graph: Graph, member: Member) -> None:
    stored = system_nodes.Principal.store(
        member, workspace_id=graph.workspace_id, **dict(member.principal)
    )
    await graph.run("members.save_member", properties=stored)


async def count_denials(graph: Graph, principal_id: str, added: int, hour: int) -> int:
    """How often this principal was denied in this hour, the `added` times included."""
    [row] = await graph.run("members.count_denials", id=principal_id, hour=hour, added=added)
    return int(row["denials"])


async def keys(graph: Graph, *ids: str) -> list[Key]:
    """Those with these ids or, given none, all."""
    return await _keys(graph, "members.keys", ids=list(ids) or None)


async def oldest_keys(
    graph: Graph, after: str | None, limit: int, *, with_revoked: bool
) -> list[Key]:
    query = "members.oldest_keys"
    return await _keys(graph, query, after=after or "", limit=limit, withRevoked=with_revoked)


async def newest_keys(
    graph: Graph, after: str | None, limit: int, *, with_revoked: bool
) -> list[Key]:
    query = "members.newest_keys"
    return await _keys(graph, query, after=after or "~", limit=limit, withRevoked=with_revoked)


async def count_keys(graph: Graph) -> int:
    [row] = await graph.run("members.count_keys")
    return int(row["count"])


async def create_key(graph: Graph, key: Key, secret: str) -> None:
    stored = system_nodes.ApiKey.store(
        key, workspace_id=graph.workspace_id, secret_hash=hash_secret(secret)
    )
    await graph.run("members.create_key", properties=stored)


async def revoke_keys(graph: Graph, id: str, now: datetime) -> None:
    """Revoke the key with this id, or all that this principal holds or is acted for by."""
    await graph.run("members.revoke_keys", id=id, now=now)


async def _keys(graph: Graph, query: str, **parameters: Any) -> list[Key]:
    return load_keys(await graph.run(query, **parameters))


def load_keys(rows: list[Row]) -> list[Key]:
    return [system_nodes.ApiKey.load(Key, row["key"]) for row in rows]


def load_member(stored: Mapping[str, Any]) -> Member:
    return system_nodes.Principal.load(
        Member, stored, principal=system_nodes.Principal.load(permissions.Principal, stored)
    )


def load_actor(rows: list[Row]) -> Actor | None:
    return actor_and_state(rows[0])[0] if rows else None


def load_actors(rows: list[Row]) -> list[Actor]:
    return [actor_and_state(row)[0] for row in rows]


def actor_and_state(row: Row) -> tuple[Actor, WorkspaceState]:
    key_id, stored_workspace, holder, human, key, *_ = row
    state = workspaces.load(stored_workspace)
    actor = Actor(
        key_id=key_id,
        workspace=state.workspace,
        policy=state.policy,
        principal=holder,
        own_role=holder["role"],
        on_behalf_of=human,
        delegated_role=human and human["role"],
        user=key["user"],
        data_rights=bool(key["dataRights"]),
        audit_length=state.audit.length,
    )
    return actor, state
