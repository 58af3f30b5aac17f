"""Sign-ins to the console. They are stored, so that every server process knows them."""

from datetime import datetime
from enum import StrEnum

from engram.domain.access.permissions import Actor, hash_secret
from engram.store import system_nodes
from engram.store.access import members
from engram.store.database import Database, Graph
from engram.store.queries import cypher


class SignInKind(StrEnum):
    """Where a sign-in's secret is kept. One kind is never accepted as the other."""

    LINK = "LINK"
    COOKIE = "COOKIE"


async def create(
    graph: Graph, secret: str, carrier: SignInKind, key_id: str | None, expires_at: datetime
) -> None:
    stored = system_nodes.SignIn.store(
        workspace_id=graph.workspace_id,
        secret_hash=hash_secret(secret),
        carrier=carrier,
        key_id=key_id,
        expires_at=expires_at,
    )
    await graph.run("sign_ins.create", properties=stored)


async def actor(
    database: Database, secret: str, carrier: SignInKind, now: datetime
) -> Actor | None:
    parameters = {
        "secretHash": hash_secret(secret),
        "carrier": str(carrier),
        "now": now.isoformat(),
    }
    return members.load_actor(await database.run_on_leader(cypher("sign_ins.actor"), parameters))


async def delete(graph: Graph, secret: str) -> datetime | None:
    """When it would have expired, if it was still there."""
    rows = await graph.run("sign_ins.delete", secretHash=hash_secret(secret))
    return rows[0]["expiresAt"].to_native() if rows else None


async def delete_expired(graph: Graph, now: datetime) -> None:
    await graph.run("sign_ins.delete_expired", now=now)
