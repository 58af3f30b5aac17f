"""Recalls memories: gathers candidates, ranks them, and reads the best."""

import asyncio
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

from pydantic import Field

from engram import metrics
from engram.domain.access.permissions import Capability
from engram.domain.errors import ModelUnavailable
from engram.domain.memories.drafts import MemoryFilter
from engram.domain.memories.memory import Memory, Status
from engram.domain.recall.question import Question
from engram.domain.recall.ranking import RELEVANT_SHARE, Ranking, ScoreParts, rank
from engram.domain.recall.updates import ordering
from engram.domain.values import Content, Input, Moment
from engram.long_texts import work_for_recall
from engram.providers.embeddings import Embedder, Vector
from engram.service.gate import Caller, operation
from engram.service.recall import updates
from engram.service.recall.search_indexes import current_index
from engram.store.knowledge import entity_lookup
from engram.store.recall.search import Found, Search

RUNNERS_UP = 8
"""So many memories beyond the limit are read too, since one of them may change a hit."""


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
    relevant: bool
    possibly_outdated_by: Memory | None

    @property
    def score(self) -> float:
        return self.explanation.total


@dataclass(frozen=True)
class Recall:
    hits: list[Hit]
    low_confidence: bool
    degraded: bool = False


@dataclass
class QueryVectors:
    """Those of one request. Once the model has failed there are none, and no more waiting."""

    embedder: Embedder
    may_fail: bool = True
    has_failed: bool = False
    _known: dict[str, asyncio.Task[Vector | None]] = field(default_factory=dict)

    def of(self, text: str) -> asyncio.Task[Vector | None]:
        """It begins at once, so other work can be done before it is awaited."""
        if text not in self._known:
            self._known[text] = asyncio.create_task(self._embed(text))
        return self._known[text]

    async def _embed(self, text: str) -> Vector | None:
        try:
            return None if self.has_failed else await self.embedder.embed_query(text)
        except ModelUnavailable:
            if not self.may_fail:
                raise
            self.has_failed = True
            return None


@operation("memory.recall", Capability.RECALL)
async def recall(caller: Caller, request: RecallRequest, is_trial: bool = False) -> Recall:
    """A trial counts neither as a recall nor as a memory's access."""
    found = await best_matches(caller, request, may_degrade=True)
    if request.as_of is None and not is_trial:
        ids, now = [hit.memory.id for hit in found.hits if hit.relevant], caller.now()
        caller.runtime.access_counts.note(caller.actor.workspace.id, ids, now)
        scopes = request.filter.scopes
        caller.runtime.usage.note(caller.actor, request.query, scopes, now, found=bool(ids))
    return found


async def best_matches(
    caller: Caller, request: RecallRequest, *, may_degrade: bool = False
) -> Recall:
    """For an operation that counts accesses itself."""
    if request.filter.statuses and Status.ACTIVE not in request.filter.statuses:
        return Recall([], low_confidence=True)
    vectors = QueryVectors(caller.runtime.embedder, may_degrade)
    vectors.of(request.query)
    return await best_in(caller, await search_for(caller, request), request.query, vectors)


async def search_for(caller: Caller, request: RecallRequest) -> Search:
    """It waits for Neo4j, to bring the index up to date. So embed the query meanwhile."""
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
        index=None if request.as_of else await current_index(caller),
    )


async def best_in(caller: Caller, search: Search, query: str, vectors: QueryVectors) -> Recall:
    metrics.SEARCHES.labels("index" if search.answering_index else "neo4j").inc()
    asked = Question.read(query, search.moment)
    found = await search.find(asked, vectors.of(asked.text))
    question = asked.about_speakers(found.speakers)
    if question.text != asked.text:
        found = await search.find(question, vectors.of(question.text))

    ranked = partial(rank, question, found.candidates, found.shared_entities, search.moment)
    multilingual = caller.runtime.embedder.profile.multilingual
    ranking = await work_for_recall(found.chars, lambda: ranked(multilingual=multilingual))
    if degraded := vectors.has_failed:
        ranking = _by_keywords_alone(ranking)
    memories = await _read_best(search, ranking, found)
    # A runner-up rises only if it changes a hit, or if a hit disputes it.
    olders = [it for place, it in enumerate(memories) if place < search.limit or it.is_settled]
    guesses = await updates.among(caller, search, olders, memories)
    reordering = [it for it in guesses if it.is_dispute or not question.asks_history]
    ordering.reorder(ranking.best_first, reordering)
    hits = _hits(memories, ranking, guesses)[: search.limit]
    return Recall(hits, ranking.low_confidence, degraded)


def _by_keywords_alone(ranking: Ranking) -> Ranking:
    """Few answers hold most of a question's words, so those near the best count as relevant."""
    scored = {id: parts for id, parts in ranking.best_first.items() if parts.total > 0}
    least = RELEVANT_SHARE * max((parts.total for parts in scored.values()), default=0)
    relevant = ranking.relevant | {id for id, parts in scored.items() if parts.total >= least}
    return Ranking(scored, low_confidence=not relevant, relevant=relevant)


async def _read_best(search: Search, ranking: Ranking, found: Found) -> list[Memory]:
    ids = list(ranking.best_first)
    turns = {candidate.id for candidate in found.candidates if candidate.turn}
    runners_up = [id for id in ids[search.limit :][:RUNNERS_UP] if id not in turns]
    memories = await search.load([*ids[: search.limit], *runners_up])
    # One may have been retired or erased between the two reads.
    return [memory for memory in memories.values() if memory.status is Status.ACTIVE]


def _hits(memories: list[Memory], ranking: Ranking, guesses: list[ordering.Update]) -> list[Hit]:
    """A marked memory and its mark are of use only together, so either makes both relevant."""
    parts, marks = ranking.best_first, ordering.marks(guesses)
    pairs = ({id, newer.id} for id, newer in marks.items())
    relevant = ranking.relevant.union(*(pair for pair in pairs if pair & ranking.relevant))
    hits = [Hit(m, parts[m.id], m.id in relevant, marks.get(m.id)) for m in memories]
    return sorted(hits, key=lambda hit: (-hit.score, hit.memory.id))
