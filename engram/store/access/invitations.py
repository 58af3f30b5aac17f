"""The keys that an account at the identity provider opens, in place of a secret."""

from datetime import datetime

from engram.domain.access.permissions import Actor, Identity, Key
from engram.store.access import members
from engram.store.database import Database, Graph
from engram.store.queries import cypher


async def in_force(graph: Graph) -> list[Key]:
    """Claimed or not."""
    return members.load_keys(await graph.run("invitations.all"))


async def keys_of(graph: Graph, identity: Identity) -> list[Key]:
    """Oldest first, revoked ones too."""
    return members.load_keys(await graph.run("invitations.keys_of_identity", **dict(identity)))


async def claim(graph: Graph, id: str, identity: Identity) -> None:
    await graph.run("invitations.claim", id=id, **dict(identity))


async def unclaimed(database: Database, email: str, now: datetime) -> list[Actor]:
    """Whom each invitation to this address would stand for."""
    parameters = {"email": email, "now": now.isoformat()}
    rows = await database.run_on_leader(cypher("invitations.actors_by_email"), parameters)
    return members.load_actors(rows)


async def actors_of(database: Database, identity: Identity, now: datetime) -> list[Actor]:
    """The person in each of their workspaces, and the agents of their tokens. Oldest first."""
    parameters = {**dict(identity), "now": now.isoformat()}
    rows = await database.run_on_leader(cypher("invitations.actors_by_identity"), parameters)
    return members.load_actors(rows)
