"""Recalls memories: gathers candidates, ranks them, and reads the best."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from engram.domain.access.permissions import Capability
from engram.domain.memories.drafts import MemoryFilter
from engram.domain.memories.memory import Memory, Status
from engram.domain.recall.question import Question
from engram.domain.recall.ranking import ScoreParts, rank
from engram.domain.values import Content, Input, Moment
from engram.service.gate import Caller, operation
from engram.store.knowledge import entity_lookup
from engram.store.recall.search import Found, Search


class RecallRequest(Input):
    query: Content
    limit: Annotated[int, Field(ge=1, le=100)] = 10
    filter: MemoryFilter = Field(default_factory=MemoryFilter)
    as_of: Moment | None = None
    """Answer from what the workspace held then."""
    valid_at: Moment | None = None
    """Answer with what was true then. Unset, it is the filter's, or else `as_of`, or else now."""


@dataclass(frozen=True)
class Hit:
    memory: Memory
    explanation: ScoreParts

    @property
    def score(self) -> float:
        return self.explanation.total


@dataclass(frozen=True)
class Recall:
    hits: list[Hit]
    low_confidence: bool


@operation("memory.recall", Capability.RECALL)
async def recall(caller: Caller, request: RecallRequest) -> Recall:
    found = await best_matches(caller, request)
    if request.as_of is None:
        ids = (hit.memory.id for hit in found.hits)
        caller.runtime.access_counts.note(caller.actor.workspace.id, ids, caller.now())
    return found


async def best_matches(caller: Caller, request: RecallRequest) -> Recall:
    """For an operation that shows only some of the hits, and so counts accesses itself."""
    if request.filter.statuses and Status.ACTIVE not in request.filter.statuses:
        return Recall([], low_confidence=True)
    search = await _search_for(caller, request)
    question = Question.read(request.query, search.moment)
    found = await _find(caller, search, question)
    narrowed = question.about_speakers(found.speakers)
    if narrowed.text != question.text:
        found = await _find(caller, search, narrowed)

    ranking = rank(narrowed, found.candidates, found.shared_entities, search.moment)
    best = dict(ranking.best_first[: request.limit])
    memories = await search.load(list(best))
    # One may have been retired or erased between the two reads.
    current = (m for id in best if (m := memories.get(id)) and m.status is Status.ACTIVE)
    return Recall([Hit(memory, best[memory.id]) for memory in current], ranking.low_confidence)


async def _search_for(caller: Caller, request: RecallRequest) -> Search:
    moment = request.as_of or caller.now()
    valid_at = request.valid_at or request.filter.valid_at or moment
    wanted = await entity_lookup.following_merges(caller.graph, request.filter)
    return Search(
        graph=caller.graph,
        wanted=wanted.replace(statuses=(Status.ACTIVE,), valid_at=valid_at),
        policy=caller.actor.policy,
        moment=moment,
        is_past=request.as_of is not None,
        limit=request.limit,
        audit_length=caller.actor.audit_length,
        unrelated_cosine=caller.runtime.settings.server.unrelated_cosine,
    )


async def _find(caller: Caller, search: Search, question: Question) -> Found:
    return await search.find(question, await caller.runtime.embedder.embed_query(question.text))
