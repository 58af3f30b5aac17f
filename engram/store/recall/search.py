"""Gathers the candidates for a question: by vector, by keyword, and along the graph's edges."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np
from neo4j.vector import Vector

from engram.domain.memories.confidence import decayed, half_life_days
from engram.domain.memories.drafts import MemoryFilter
from engram.domain.memories.memory import Memory, MemoryClass, Weight
from engram.domain.recall.access_counts import AccessCount
from engram.domain.recall.question import Question
from engram.domain.recall.ranking import TOLD_WITHIN, Candidate, SharedEntity, Turn
from engram.domain.recall.terms import analyse, workspace_token
from engram.domain.review.policy import Policy
from engram.long_texts import work_for_recall
from engram.store import audiences
from engram.store.database import Graph, Row
from engram.store.memories import memories
from engram.store.memories.listing import Conditions, conditions

POOL = 40
"""How many of each index's results are ranked, unless more hits are wanted."""

_CODE_BOOST = 20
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

    async def find(self, question: Question, vector: Sequence[float] | None) -> Found:
        """Without a vector, none is found by its meaning, and each has a similarity of 0."""
        row = await self._gather(question, vector, exactly=False)
        if row["starved"]:  # A condition that no index holds removed most of what they found.
            row = await self._gather(question, vector, exactly=True)
        shared_entities = []
        named: defaultdict[str, list[str]] = defaultdict(list)
        for name, phrase, degree, ids in row["entities"]:
            if phrase is None:
                shared_entities.append(SharedEntity(name, ids, degree))
            else:
                for id in ids:
                    named[id] += analyse(phrase)
        chars = sum(len(each[2]) for each in row["candidates"])
        candidates = await work_for_recall(
            chars, lambda: [self._candidate(each, named[each[0]]) for each in row["candidates"]]
        )
        return Found(candidates, shared_entities, chars)

    async def load(self, ids: list[str]) -> dict[str, Memory]:
        if not self.is_past:
            return await memories.get(self.graph, ids)
        rows = await self.graph.run("search.as_they_read", ids=ids, asOf=self.moment)
        return {memory.id: memory for memory in memories.load_all(self.graph, rows)}

    async def _gather(
        self, question: Question, vector: Sequence[float] | None, *, exactly: bool
    ) -> Row:
        fragments, parameters = where = conditions(self.wanted, self.policy, self.moment)
        if self.also:
            fragments += self.also.fragments
            parameters |= self.also.parameters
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
            "start": (where.start,),
            "conditions": fragments,
            "indexed": tuple(indexed),
            "revision_conditions": tuple(
                "search.revision_of_entity" if name == "filters.entity" else name
                for name in fragments
            ),
        }
        pool = max(POOL, self.limit)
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

    def _candidate(self, values: list[Any], entity_terms: Iterable[str]) -> Candidate:
        """A memory linked to an entity that the question names counts as holding that name."""
        id, cosine, terms, class_name, weight, confidence, evidence_at, dated_at, turn = values
        memory_class = MemoryClass(class_name)
        days = (self.moment.timestamp() - evidence_at) / _SECONDS_A_DAY
        half_life = half_life_days(memory_class, self.policy)
        return Candidate(
            id,
            0 if cosine is None else (cosine - self.unrelated_cosine) / (1 - self.unrelated_cosine),
            [*entity_terms, *terms.split()],
            memory_class,
            Weight(weight),
            decayed(confidence, days, half_life, self.policy.confidence_floor),
            datetime.fromtimestamp(dated_at, UTC),
            turn and Turn(*turn),
        )


def depth_for(audit_length: int) -> int:
    """How far the vector index is read. The more it holds, the sooner it loses rare topics."""
    return min(max(audit_length // 100, 100), 1000)


async def add_accesses(graph: Graph, counts: Mapping[str, AccessCount]) -> None:
    # Sorted, so that two processes lock memories in one order. Times go as text, which is faster.
    rows = [[id, times, latest.isoformat()] for id, (times, latest) in sorted(counts.items())]
    await graph.run("search.add_accesses", rows=rows)


def _lucene_query(question: Question, graph: Graph) -> str:
    """Terms hold no quote or backslash, so quoting them leaves no syntax."""
    words = " ".join(
        f'"{term}"^{_CODE_BOOST if term in question.codes else 1}' for term in question.terms
    )
    within = f"+workspaceToken:{workspace_token(graph.workspace_id)}^0"
    if graph.user is not None:
        phrases = (re.sub(r'["\\]', r"\\\g<0>", name) for name in audiences.open_to(graph.user))
        within += ' +audience:("{}" "{}")^0'.format(*phrases)
    return f"{within} +(terms:({words}) contextTerms:({words}))"
