"""Members, their keys, and what a key stands for."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from engram.domain.access import permissions
from engram.domain.access.permissions import Actor, Key, Member, hash_secret
from engram.domain.audit.chain import Checkpoint
from engram.store import nodes
from engram.store.access import workspaces
from engram.store.database import Database, Graph, Row
from engram.store.queries import cypher


async def actor_by_secret(database: Database, secret: str, now: datetime) -> Actor | None:
    parameters = {"secretHash": hash_secret(secret), "now": now.isoformat()}
    return load_actor(await database.run_on_leader(cypher("members.actor_by_secret"), parameters))


async def actor_by_key(graph: Graph, key_id: str, now: datetime) -> Actor | None:
    return load_actor(await graph.run("members.actor_by_key", keyId=key_id, now=now.isoformat()))


async def lock(graph: Graph, actor: Actor, now: datetime) -> tuple[Actor, Checkpoint] | None:
    """Wait until no other transaction writes to the workspace.

    Returns the actor as it is then, and the head of the audit chain, or None if either is gone.
    """
    if actor.key_id is None:
        state = await workspaces.lock(graph)
        return (actor, state.audit) if state else None
    rows = await graph.run("members.actor_under_lock", keyId=actor.key_id, now=now.isoformat())
    return _actor_and_head(rows[0]) if rows else None


async def list_members(graph: Graph) -> list[Member]:
    return [_member(row["member"]) for row in await graph.run("members.members")]


async def principals(graph: Graph, ids: Iterable[str]) -> dict[str, Member]:
    """Removed members too."""
    rows = await graph.run("members.principals", ids=list(set(ids)))
    return {row["member"]["id"]: _member(row["member"]) for row in rows}


async def save_member(graph: Graph, member: Member) -> None:
    stored = nodes.Principal.store(
        member, workspace_id=graph.workspace_id, **dict(member.principal)
    )
    await graph.run("members.save_member", properties=stored)


async def count_denial(graph: Graph, principal_id: str, now: datetime) -> int:
    """How many of this principal's writes were denied in this hour, the present one included."""
    hour = int(now.timestamp() // 3600)
    [row] = await graph.run("members.count_denial", id=principal_id, hour=hour)
    return int(row["denials"])


async def keys(graph: Graph, id: str | None = None) -> list[Key]:
    return [nodes.ApiKey.load(Key, row["key"]) for row in await graph.run("members.keys", id=id)]


async def key_page(graph: Graph, after: str, limit: int) -> list[Key]:
    rows = await graph.run("members.key_page", after=after, limit=limit)
    return [nodes.ApiKey.load(Key, row["key"]) for row in rows]


async def count_keys(graph: Graph) -> int:
    [row] = await graph.run("members.count_keys")
    return int(row["count"])


async def create_key(graph: Graph, key: Key, secret: str) -> None:
    stored = nodes.ApiKey.store(
        key, workspace_id=graph.workspace_id, secret_hash=hash_secret(secret)
    )
    await graph.run("members.create_key", properties=stored)


async def revoke_keys(graph: Graph, id: str, now: datetime) -> None:
    """Revoke the key with this id, or all that this principal holds or is acted for by."""
    await graph.run("members.revoke_keys", id=id, now=now)


def _member(stored: Mapping[str, Any]) -> Member:
    return nodes.Principal.load(
        Member, stored, principal=nodes.Principal.load(permissions.Principal, stored)
    )


def load_actor(rows: list[Row]) -> Actor | None:
    return _actor_and_head(rows[0])[0] if rows else None


def _actor_and_head(row: Row) -> tuple[Actor, Checkpoint]:
    key_id, stored_workspace, holder, human, key = row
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
    return actor, state.audit
