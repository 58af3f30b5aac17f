"""Recalls memories by meaning."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from engram.domain.access import Capability
from engram.domain.drafts import MemoryFilter
from engram.domain.memory import Memory
from engram.domain.values import Content, Input
from engram.service.gate import Caller, operation
from engram.store import listing
from engram.store import recall as search

OFF_TOPIC_COSINE = 0.25


class RecallRequest(Input):
    query: Content
    limit: Annotated[int, Field(ge=1, le=100)] = 10
    filter: MemoryFilter = Field(default_factory=MemoryFilter)


@dataclass(frozen=True)
class Hit:
    memory: Memory
    score: float


@dataclass(frozen=True)
class Recall:
    hits: list[Hit]
    low_confidence: bool


@operation("memory.recall", Capability.RECALL)
async def recall(caller: Caller, request: RecallRequest) -> Recall:
    vector = await caller.runtime.embedder.embed_query(request.query)
    where = listing.conditions(request.filter, caller.actor.policy, caller.now())
    hits = [
        Hit(*found) for found in await search.nearest(caller.graph, vector, where, request.limit)
    ]
    return Recall(hits, low_confidence=not hits or hits[0].score < OFF_TOPIC_COSINE)
