"""A language model's verdicts on pairs, which are kept on their `NEAR` edges."""

from collections.abc import Iterable
from datetime import datetime

from engram.domain.memories.memory import Memory
from engram.domain.review.near_matches import NearPair
from engram.store.database import Database, Graph, Row
from engram.store.leases import Lease
from engram.store.queries import cypher
from engram.store.review import consolidation


async def due(database: Database, now: datetime, limit: int) -> list[Row]:
    return await database.run_on_leader(cypher("verdicts.due"), {"now": now, "limit": limit})


async def unjudged(graph: Graph, limit: int) -> list[NearPair]:
    """The latest first."""
    rows = await graph.run("verdicts.unjudged", limit=limit)
    return [NearPair(*found) for found in await consolidation.loaded(graph, rows)]


async def record(graph: Graph, pair: NearPair, outdates: bool | None, now: datetime) -> bool:
    """None means that no verdict is to be had. Say whether the pair was still waiting for one."""
    pairs = consolidation.as_rows(graph, [pair])
    return bool(await graph.run("verdicts.record", pairs=pairs, outdates=outdates, now=now))


async def among(graph: Graph, memories: Iterable[Memory]) -> dict[frozenset[str], bool]:
    """By a pair's ids, whether the one outdates the other."""
    versions = [{"id": memory.id, "version": memory.version} for memory in memories]
    rows = await graph.run("verdicts.among", memories=versions)
    return {frozenset((older, newer)): outdates for older, newer, outdates in rows}


class JudgingLease(Lease):
    node = "verdicts.leased"

    async def advance(self, through: int) -> None:
        """All pairs are judged that the audit chain had led to at this length."""
        await self.run("verdicts.advance", through=through)
