"""Recall."""

from typing import Any

from engram.api.graphql.context import Info
from engram.api.graphql.declarations import doc, field, object_type, present, represents
from engram.api.graphql.memory_inputs import MemoryFilter
from engram.domain.memory import Memory
from engram.service import recall
from engram.service.recall import Hit, Recall


@represents(Hit, "RecallHit")
class HitType:
    """A recalled memory."""

    memory: Memory = doc("The memory.")
    score: float = doc("How well it answers the query. Higher is better.")


@represents(Recall, "RecallResult")
class RecallType:
    """The memories that answer a query."""

    hits: list[Hit] = doc("Best first.")
    low_confidence: bool = doc("Whether nothing stored looks relevant.")


@object_type
class Query:
    @field
    async def recall(
        self, info: Info, query: str, limit: int | None = None, filter: MemoryFilter | None = None
    ) -> Recall:
        """Find active memories by meaning."""
        request: Any = present(query=query, limit=limit, filter=filter)
        return await recall.recall(info.context.caller, request)
