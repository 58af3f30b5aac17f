"""Totals over all workspaces, for whoever runs the server."""

from engram.store.database import Database
from engram.store.queries import cypher


async def review_backlog(database: Database) -> int:
    [row] = await database.read(cypher("monitoring.review_backlog"), {})
    return int(row["count"])
