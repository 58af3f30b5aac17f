"""Follows the edges that active relations draw between entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from engram.domain.knowledge.entities import BUILT_IN_RELATIONS, EntitySummary, edge_type
from engram.domain.knowledge.traversal import Match
from engram.domain.review.policy import Policy
from engram.store.database import Graph
from engram.store.memories.listing import decay_parameters


class Direction(StrEnum):
    LEAVING = "relations.leaving"
    ARRIVING = "relations.arriving"
    ANYWHERE = "relations.anywhere"


@dataclass(frozen=True)
class Relations:
    """The relations that hold now: all, or those of one type."""

    graph: Graph
    policy: Policy
    now: datetime
    type: str | None = None

    async def step(
        self,
        direction: Direction,
        near: Sequence[str],
        limit: int,
        *,
        depth: int = 1,
        far: str | None = None,
    ) -> list[Match]:
        """Those that leave or reach the `near` entities, and that end at `far` if it is given."""
        [row] = await self.graph.run(
            "relations.step",
            {"start": (direction,)},
            near=list(near),
            far=far,
            type=self.type,
            edgeTypes=sorted(map(edge_type, [self.type] if self.type else BUILT_IN_RELATIONS)),
            valid_at=self.now,
            limit=limit,
            **decay_parameters(self.policy, self.now),
        )
        matches = [
            Match(EntitySummary(**source), type, EntitySummary(**target), confidence, depth, id)
            for source, type, target, confidence, id in row["matches"]
        ]
        return sorted(matches, key=lambda match: match.memory_id)
