"""The query `search.candidates`, answered from the index. A test holds the two together."""

from collections.abc import Awaitable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from engram.domain.recall.question import Question
from engram.domain.recall.ranking import TOLD_WITHIN
from engram.store.database import Graph
from engram.store.memories.listing import Conditions
from engram.store.recall.candidates import Gathered, Lead, boosts_of
from engram.store.search_index.arrays import Mask, Rows
from engram.store.search_index.index import SearchIndex
from engram.store.search_index.properties import as_number
from engram.store.search_index.vectors import Quantized

_DATED = 30
_TURN_SEEDS = 10
_NEAR_SEEDS = 3
_WORDED_SEEDS = 2
_HIGHEST_DEGREE = 50
_NAMED_ENTITIES = 10
_MEMBERS = 8


async def gather(
    index: SearchIndex,
    graph: Graph,
    where: Conditions,
    question: Question,
    embedding: Awaitable[Sequence[float] | None],
    pool: int,
) -> Gathered:
    """The keywords are searched while the question is still being embedded."""

    def by_keywords() -> tuple[Mask, list[int]]:
        allowed = index.matching(graph, where)
        return allowed, index.keywords.best(boosts_of(question), allowed, pool).tolist()

    version, (allowed, matching) = index.version, by_keywords()
    vector = await embedding
    if index.version != version:
        allowed, matching = by_keywords()
    search = _Search(index, allowed, None if vector is None else Quantized.of(vector))
    near = search.nearest(allowed, pool)
    rows = [*near, *matching, *search.turns_around([*near[:_TURN_SEEDS], *matching[:_TURN_SEEDS]])]
    if question.span:
        start, end = question.span
        dates = index.properties.numbers("datedAt")
        is_in_span = (dates >= as_number(start)) & (dates < as_number(end + TOLD_WITHIN))
        rows += search.nearest(allowed & is_in_span, _DATED)
    leads = list(search.shared_by([*near[:_NEAR_SEEDS], *matching[:_WORDED_SEEDS]]))
    if index.entities:
        leads += islice(search.named_by(sorted(question.possible_names)), _NAMED_ENTITIES)
    rows += (index.rows[id] for lead in leads for id in lead.memory_ids)
    rows = list(dict.fromkeys(rows))
    summaries = [index.entries[row] for row in rows]
    return Gathered(list(zip(summaries, search.cosines(rows), strict=True)), leads)


@dataclass(frozen=True)
class _Search:
    index: SearchIndex
    allowed: Mask
    vector: Quantized | None

    def nearest(self, among: Mask, count: int) -> list[int]:
        return self._closest(np.flatnonzero(among), count) if self.vector else []

    def cosines(self, rows: list[int]) -> Sequence[float | None]:
        if self.vector is None:
            return [None] * len(rows)
        found: list[float] = self.index.vectors.cosines(
            self.vector, np.array(rows, np.intp)
        ).tolist()
        return found

    def turns_around(self, seeds: list[int]) -> Iterator[int]:
        """One before each, and two after."""
        rows, entries = self.index.rows, self.index.entries
        for seed in map(entries.__getitem__, seeds):
            if seed.earlier_turns or seed.later_turns:
                later = [entries[rows[id]] for id in seed.later_turns if id in rows]
                further = (id for turn in later for id in turn.later_turns)
                ids = (*seed.earlier_turns, *seed.later_turns, *further)
                yield from (rows[id] for id in ids if id in rows and self.allowed[rows[id]])

    def shared_by(self, seeds: list[int]) -> Iterator[Lead]:
        seeds_of: dict[str, list[int]] = {}
        for seed in dict.fromkeys(seeds):
            for entity in set(self.index.properties.items("entityIds", seed)):
                seeds_of.setdefault(entity, []).append(seed)
        for entity, its_seeds in seeds_of.items():
            if entity in self.index.entities and self._degree(entity) <= _HIGHEST_DEGREE:
                yield self._lead(entity, None, [*its_seeds, *self._members(entity)])

    def named_by(self, phrases: list[str]) -> Iterator[Lead]:
        """An entity that the reader may not see has no memory that they may."""
        for phrase in phrases:
            for entity in sorted(self.index.entities_by_phrase.get(phrase, ())):
                if members := self._members(entity):
                    yield self._lead(entity, phrase, members)

    def _lead(self, entity: str, phrase: str | None, rows: list[int]) -> Lead:
        name = self.index.entities[entity].name
        return Lead(name, phrase, self._degree(entity), self.index.ids_of(rows))

    def _degree(self, entity: str) -> int:
        return len(self.index.properties.rows_with("entityIds", entity))

    def _members(self, entity: str) -> list[int]:
        rows = self.index.properties.rows_with("entityIds", entity)
        return self._closest(rows[self.allowed[rows]], _MEMBERS)

    def _closest(self, rows: Rows, count: int) -> list[int]:
        best = self.index.vectors.nearest(self.vector, rows, count) if self.vector else rows[:count]
        found: list[int] = best.tolist()
        return found
