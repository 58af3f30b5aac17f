"""Smaller queries, answered from the index. A test holds each to the Cypher that it names."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice

import numpy as np

from engram.domain.access.end_users import PREFERENCE_KIND, is_wish
from engram.domain.memories.memory import Memory, MemoryClass, ScopeType, Weight
from engram.domain.review.promotion import BINDING_ENFORCEMENT
from engram.store import audiences
from engram.store.database import Graph
from engram.store.memories.listing import Conditions
from engram.store.search_index.arrays import Rows
from engram.store.search_index.index import SearchIndex
from engram.store.search_index.properties import as_number
from engram.store.search_index.vectors import Quantized

_SETTLED = (str(MemoryClass.RULE), str(MemoryClass.FACT))


def rules(
    index: SearchIndex, graph: Graph, where: Conditions, vector: Sequence[float] | None, limit: int
) -> tuple[list[Memory], int]:
    """`context.rules`"""
    enforcements = index.properties.numbers("enforcement")
    rows = np.flatnonzero(index.matching(graph, where) & (enforcements > 0))
    is_critical = index.properties.one_of("weight", [str(Weight.CRITICAL)])[rows]
    binds = is_critical | (enforcements[rows] >= BINDING_ENFORCEMENT)
    cosines = 0 if vector is None else index.vectors.cosines(Quantized.of(vector), rows)
    strength = np.where(binds, enforcements[rows], cosines)
    order = np.lexsort((*_age(index, rows), -strength, ~is_critical, ~binds))[:limit]
    return list(index.get(graph, index.ids_of(rows[order])).values()), len(rows) - len(order)


def wishes(
    index: SearchIndex, graph: Graph, user: str, where: Conditions, limit: int
) -> list[Memory]:
    """`context.wishes`"""
    is_theirs = index.properties.one_of("audience", [audiences.of_user(user)])
    is_preference = index.properties.one_of("kind", [PREFERENCE_KIND])
    rows = np.flatnonzero(index.matching(graph, where) & is_theirs & is_preference)
    newest_first = index.ids_of(rows[np.lexsort(_age(index, rows))[::-1]])
    found = (memory for id in newest_first for memory in index.get(graph, [id]).values())
    return list(islice(filter(is_wish, found), limit))


def closest_settled(
    index: SearchIndex, graph: Graph, vector: Sequence[float], compared: list[str]
) -> list[tuple[str, float]]:
    """`resemblance.nearest`, for one vector."""
    allowed = index.matching(graph) & index.properties.one_of("memoryClass", _SETTLED)
    allowed &= index.properties.one_of("audience", compared)
    return _nearest(index, Quantized.of(vector), np.flatnonzero(allowed), 1)


def neighbours(
    index: SearchIndex, graph: Graph, given: Memory, shared: list[str], now: datetime, limit: int
) -> list[tuple[str, float]]:
    """`consolidation.neighbours`, for one memory that the index has."""
    if given.session is not None:
        return []
    allowed = index.matching(graph) & index.properties.one_of("session", [None])
    allowed &= ~(index.properties.numbers("validUntil") <= as_number(now))
    allowed[index.rows[given.id]] = False
    vector, found = index.vectors.at(index.rows[given.id]), []
    for scope in [given.scope.key, *(shared if given.scope.type is ScopeType.PRODUCT else ())]:
        rows = np.flatnonzero(allowed & index.properties.one_of("scopeKey", [scope]))
        found += _nearest(index, vector, rows, limit)
    return found


def _nearest(
    index: SearchIndex, vector: Quantized, rows: Rows, count: int
) -> list[tuple[str, float]]:
    best = index.vectors.nearest(vector, rows, count)
    return list(zip(index.ids_of(best), index.vectors.cosines(vector, best).tolist(), strict=True))


def _age(index: SearchIndex, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Keys for `lexsort`, which sorts by its last key first."""
    return np.array(index.ids_of(rows), str), index.properties.numbers("createdAt")[rows]
