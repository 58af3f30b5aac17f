"""The lease under which one process at a time does a piece of background work."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any, ClassVar

from engram.domain.ids import new_id
from engram.store.database import Graph, Row

LEASE = timedelta(seconds=30)
"""How long the work of a process that was killed waits for another."""


@dataclass(frozen=True)
class Lease:
    """Once another process has taken over, nothing that is done through this has any effect."""

    node: ClassVar[str]
    """The query that matches the node which holds the lease, as `leased`."""

    graph: Graph
    id: str
    holder: str = field(default_factory=partial(new_id, "lse"))

    async def take(self, now: datetime) -> Mapping[str, Any] | None:
        """The node's properties, unless another process was first."""
        rows = await self.run("leases.take", now=now, until=now + LEASE)
        return rows[0]["leased"] if rows else None

    async def renew(self, now: datetime) -> None:
        await self.run("leases.renew", until=now + LEASE)

    async def end(self, next_turn_at: datetime) -> None:
        await self.run("leases.end", until=next_turn_at)

    async def run(self, query: str, **parameters: Any) -> list[Row]:
        gaps = {"node": (self.node,)}
        return await self.graph.run(query, gaps, id=self.id, holder=self.holder, **parameters)
