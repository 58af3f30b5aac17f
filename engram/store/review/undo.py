"""Finds what one principal has done since a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from engram.domain.knowledge.entities import EntitySummary
from engram.domain.review.undo import History
from engram.store.database import Graph, Row
from engram.store.memories import history, memories


@dataclass(frozen=True)
class Activity:
    graph: Graph
    principal: str
    since: datetime

    async def written(self) -> list[str]:
        """The ids of its new memories that are active or waiting, newest first."""
        return [row["id"] for row in await self._run("undo.written")]

    async def histories(self) -> list[History]:
        """Of the other memories that it changed, newest first."""
        rows = await self._run("undo.touched")
        current = await memories.get(self.graph, (row["id"] for row in rows))
        rows = [row for row in rows if row["id"] in current]  # One may have been erased since.
        depths = (current[row["id"]].version - min(row["theirs"]) + 1 for row in rows)
        revisions = await history.revisions(self.graph, list(current), max(depths, default=0))
        return [
            History(
                [*(revision.memory for revision in revisions[id]), current[id]],
                frozenset(theirs),
                is_corrected,
            )
            for id, theirs, is_corrected in rows
        ]

    async def evidence(self) -> dict[str, int]:
        """By memory: how many of its reports have not been taken back."""
        return {row["id"]: row["reports"] for row in await self._run("undo.evidence")}

    async def take_back_evidence(self, ids: Sequence[str], now: datetime) -> int:
        [row] = await self._run("undo.take_back_evidence", ids=list(ids), now=now)
        return int(row["count"])

    async def entities(self) -> list[EntitySummary]:
        return [EntitySummary(**row["entity"]) for row in await self._run("undo.entities")]

    async def other_actions(self) -> dict[str, int]:
        """How often it ran each operation that stores no version of a memory."""
        return {row["action"]: row["count"] for row in await self._run("undo.other_actions")}

    async def _run(self, query: str, **parameters: Any) -> list[Row]:
        return await self.graph.run(query, principal=self.principal, since=self.since, **parameters)
