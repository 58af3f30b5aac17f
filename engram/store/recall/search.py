"""Gathers the candidates for a question: by vector, by keyword, and along the graph's edges."""

import re
from collections import defaultdict
from collections.abc import Awaitable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np
from neo4j.vector import Vector

from engram.domain.memories.confidence import decayed, half_life_days
from engram.domain.memories.drafts import MemoryFilter
from engram.domain.memories.memory import Memory, MemoryClass
from engram.domain.recall.access_counts import AccessCount
from engram.domain.recall.question import Question
from engram.domain.recall.ranking import TOLD_WITHIN, Candidate, SharedEntity
from engram.domain.recall.terms import analyse, workspace_token
from engram.domain.review.policy import Policy
from engram.long_texts import work_for_recall
from engram.store import audiences
from engram.store.database import Graph, Row
from engram.store.memories import memories
from engram.store.memories.listing import Conditions, conditions
from engram.store.recall.candidates import Gathered, Summary, boosts_of
from engram.store.search_index.candidates import gather
from engram.store.search_index.index import SearchIndex

POOL = 40
"""How many of each index's results are ranked, unless more hits are wanted."""

_SECONDS_A_DAY = 86_400
# The conditions that the vector index can hold itself.
_INDEXED = frozenset(
    f"filters.{name}"
    for name in (
        *("status", "classes", "kinds", "weights", "sources", "collection"),
        *("created_by", "session", "created_after", "created_before"),
    )
) | {"search.written_by_then", "visible.condition"}


class Found(NamedTuple):
    candidates: list[Candidate]
    shared_entities: list[SharedEntity]
    chars: int
    """The length of all the candidates' terms."""

    @property
    def speakers(self) -> set[str]:
        return {each.turn.speaker for each in self.candidates if each.turn}


@dataclass(frozen=True)
class Search:
    """The part of a workspace that one recall looks at."""

    graph: Graph
    wanted: MemoryFilter
    policy: Policy
    moment: datetime
    is_past: bool
    """Whether `moment` is an earlier one, so that memories are read as they were then."""
    limit: int
    audit_length: int
    unrelated_cosine: float
    also: Conditions | None = None
    """What no filter can express."""
    index: SearchIndex | None = None
    """Without one, and for an earlier moment, Neo4j searches."""

    async def find(self, question: Question, vector: Awaitable[Sequence[float] | None]) -> Found:
        """Without a vector, none is found by its meaning, and each has a similarity of 0."""
        if index := self.answering_index:
            summaries, leads = await gather(
                index, self.graph, self.where, question, vector, self._pool
            )
        else:
            summaries, leads = await self._ask_neo4j(question, await vector)
        shared_entities = []
        named: defaultdict[str, list[str]] = defaultdict(list)
        for name, phrase, degree, ids in leads:
            if phrase is None:
                shared_entities.append(SharedEntity(name, ids, degree))
            else:
                for id in ids:
                    named[id] += analyse(phrase)
        chars = sum(len(summary.terms) for summary, _ in summaries)
        candidates = await work_for_recall(chars, lambda: self._candidates(summaries, named))
        return Found(candidates, shared_entities, chars)

    async def load(self, ids: list[str]) -> dict[str, Memory]:
        if index := self.answering_index:
            return index.get(self.graph, ids)
        if not self.is_past:
            return await memories.get(self.graph, ids)
        rows = await self.graph.run("search.as_they_read", ids=ids, asOf=self.moment)
        return {memory.id: memory for memory in memories.load_all(self.graph, rows)}

    @cached_property
    def where(self) -> Conditions:
        fragments, parameters = conditions(self.wanted, self.policy, self.moment)
        also = self.also or Conditions((), {})
        return Conditions(fragments + also.fragments, parameters | also.parameters)

    @cached_property
    def answering_index(self) -> SearchIndex | None:
        can_answer = not self.is_past and SearchIndex.can_apply(self.graph, self.where)
        return self.index if can_answer else None

    @property
    def _pool(self) -> int:
        return max(POOL, self.limit)

    async def _ask_neo4j(self, question: Question, vector: Sequence[float] | None) -> Gathered:
        row = await self._gather(question, vector, exactly=False)
        if row["starved"]:  # A condition that no index holds removed most of what they found.
            row = await self._gather(question, vector, exactly=True)
        return msgspec.convert([row["candidates"], row["entities"]], Gathered)

    async def _gather(
        self, question: Question, vector: Sequence[float] | None, *, exactly: bool
    ) -> Row:
        fragments, parameters = self.where.fragments, dict(self.where.parameters)
        extras = []
        if question.span:
            extras.append("search.dated")
            start, end = question.span
            parameters |= {"spanStart": start, "spanEnd": end + TOLD_WITHIN}
        if self.is_past:
            extras.append("search.earlier_versions")
            fragments += ("search.written_by_then",)
            parameters["asOf"] = self.moment
        indexed = [name for name in fragments if name in _INDEXED]
        if scopes := parameters.get("scopes"):
            # What a narrowed caller wrote for any scope is in the user's.
            own = [audiences.of_user(self.graph.user)] if self.graph.user else []
            parameters["indexedScopes"] = [*scopes, *own]
            indexed.append("search.indexed_scopes")
        gaps = {
            "nearest": ("search.nearest_exactly" if exactly else "search.nearest_in_index",),
            "worded": ("search.worded" if question.terms else "search.nothing",),
            "extras": tuple(extras),
            "start": (self.where.start,),
            "conditions": fragments,
            "indexed": tuple(indexed),
            "revision_conditions": tuple(
                "search.revision_of_entity" if name == "filters.entity" else name
                for name in fragments
            ),
        }
        pool = self._pool
        [row] = await self.graph.run(
            "search.candidates",
            gaps,
            **parameters,
            asked={
                # Packed faster than a list. None finds nothing, and needs no plan of its own.
                "vector": None if vector is None else Vector(np.asarray(vector, np.float32)),
                "keywords": _lucene_query(question, self.graph),
                "phrases": question.possible_names,
                "terms": list(question.terms),
                "codes": list(question.codes),
            },
            keywordOptions={} if exactly else {"limit": 2 * pool},
            depth=max(depth_for(self.audit_length), 2 * pool),
            pool=pool,
            least=self.limit,
        )
        return row

    def _candidates(
        self, summaries: Iterable[tuple[Summary, float | None]], named: Mapping[str, list[str]]
    ) -> list[Candidate]:
        """A memory linked to an entity that the question names counts as holding that name."""
        now, unrelated = self.moment.timestamp(), self.unrelated_cosine
        half_lives = {each: half_life_days(each, self.policy) for each in MemoryClass}
        floor = self.policy.confidence_floor
        return [
            Candidate(
                it.id,
                0 if cosine is None else (cosine - unrelated) / (1 - unrelated),
                named[it.id] + it.terms.split() if it.id in named else it.terms.split(),
                it.memory_class,
                it.weight,
                decayed(
                    it.base_confidence,
                    (now - it.evidence_at) / _SECONDS_A_DAY,
                    half_lives[it.memory_class],
                    floor,
                ),
                it.dated_at,
                it.turn,
            )
            for it, cosine in summaries
        ]


def depth_for(audit_length: int) -> int:
    """How far the vector index is read. The more it holds, the sooner it loses rare topics."""
    return min(max(audit_length // 100, 100), 1000)


async def add_accesses(graph: Graph, counts: Mapping[str, AccessCount]) -> None:
    # Sorted, so that two processes lock memories in one order. Times go as text, which is faster.
    rows = [[id, times, latest.isoformat()] for id, (times, latest) in sorted(counts.items())]
    await graph.run("search.add_accesses", rows=rows)


def _lucene_query(question: Question, graph: Graph) -> str:
    """Terms hold no quote or backslash, so quoting them leaves no syntax."""
    words = " ".join(f'"{term}"^{boost}' for term, boost in boosts_of(question).items())
    within = f"+workspaceToken:{workspace_token(graph.workspace_id)}^0"
    if graph.user is not None:
        phrases = (re.sub(r'["\\]', r"\\\g<0>", name) for name in audiences.open_to(graph.user))
        within += ' +audience:("{}" "{}")^0'.format(*phrases)
    return f"{within} +(terms:({words}) contextTerms:({words}))"
