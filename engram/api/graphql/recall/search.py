"""Recall."""

from datetime import datetime
from typing import Any

from engram.api.graphql.declarations import doc, field, object_type, present, represents
from engram.api.graphql.memories.inputs import MemoryFilter
from engram.api.graphql.request_context import Info
from engram.domain.memories.memory import Memory
from engram.domain.recall.ranking import ScoreParts
from engram.service.recall import search
from engram.service.recall.search import Hit, Recall


@represents(ScoreParts, "ScoreExplanation")
class ScorePartsType:
    """The parts that add up to a hit's score."""

    meaning: float = doc("How close the memory's vector is to the query's, 0 to 1.")
    keywords: float = doc("For the query's words that it holds. Rare ones count most.")
    exact: float = doc("For an identifier of the query that it holds, such as a ticket id.")
    conversation: float = doc("What a turn gains or loses by the turns around it.")
    speaker: float = doc("For being said by, or naming, a speaker whom the query names.")
    time: float = doc(
        "For fitting a date that the query names, "
        "telling when if it asks, or changing an older hit."
    )
    graph: float = doc("For sharing an entity with the best hit.")
    standing: float = doc(
        "For its class, weight, confidence and recency. It breaks near ties, and keeps a rule or "
        "fact above a hit that disputes it."
    )


@represents(Hit, "RecallHit")
class HitType:
    """A recalled memory."""

    memory: Memory = doc("The memory.")
    score: float = doc("How well it answers the query. Higher is better, and it can exceed 1.")
    explanation: ScoreParts = doc("The score, part by part.")
    relevant: bool = doc(
        "False if it is only among the closest. It then doesn't count as recalled."
    )
    possibly_outdated_by: Memory | None = doc(
        "A newer memory that seems to change this one, by a guess from their wording. If that is "
        "of a lower class, this one is only disputed, and still holds."
    )


@represents(Recall, "RecallResult")
class RecallType:
    """The memories that answer a query."""

    hits: list[Hit] = doc("Best first.")
    low_confidence: bool = doc("Whether nothing stored looks relevant.")
    degraded: bool = doc("Whether the embedding model failed, so that only keywords were matched.")


@object_type
class Query:
    @field
    async def recall(
        self,
        info: Info,
        query: str,
        limit: int | None = None,
        filter: MemoryFilter | None = None,
        as_of: datetime | None = None,
        valid_at: datetime | None = None,
    ) -> Recall:
        """Find the active memories that answer a query: 10 by default, and at most 100. `asOf`
        answers from what the workspace held at that moment, as it read then. `validAt` answers
        with what was true at that moment, by `validFrom` and `validUntil`."""
        request: Any = present(
            query=query, limit=limit, filter=filter, asOf=as_of, validAt=valid_at
        )
        return await search.recall(info.context.caller, request)
