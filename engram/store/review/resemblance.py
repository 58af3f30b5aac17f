"""Finds the active RULE or FACT that a new text is closest to."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from engram.store import audiences
from engram.store.database import Graph
from engram.store.search_index import lookups
from engram.store.search_index.index import SearchIndex

Vectors = Sequence[Sequence[float]]

# One search of the index costs about as much as fetching this many vectors.
_VECTORS_PER_SEARCH = 10
_SMALL_BATCH = 8


async def closest_settled(
    graph: Graph,
    index: SearchIndex | None,
    vectors: Vectors,
    users: Sequence[str | None],
    threshold: float,
) -> dict[int, str]:
    """Ids by the position of each vector whose cosine reaches `threshold`.

    `users` says whose each text is. A user's rule is compared with that user's texts alone.
    """
    compared = [audiences_compared(graph, user) for user in users]
    closest = await (
        _closest_in(index, graph, vectors, compared)
        if index
        else _closest(graph, vectors, compared)
    )
    return {at: id for at, id, cosine in closest if cosine >= threshold}


def audiences_compared(graph: Graph, user: str | None) -> list[str]:
    if graph.user:
        return audiences.open_to(graph.user)
    return [audiences.SHARED, audiences.TEAM, audiences.of_user(user)]


async def _closest_in(
    index: SearchIndex, graph: Graph, vectors: Vectors, compared: list[list[str]]
) -> Iterable[Sequence[Any]]:
    found: list[tuple[int, str, float]] = []
    for at, (vector, wanted) in enumerate(zip(vectors, compared, strict=True)):
        if at:
            await asyncio.sleep(0)  # Other requests get their turn.
        found += ((at, *it) for it in lookups.closest_settled(index, graph, vector, wanted))
    return found


async def _closest(
    graph: Graph, vectors: Vectors, compared: list[list[str]]
) -> Iterable[Sequence[Any]]:
    if len(vectors) > _SMALL_BATCH:
        affordable = len(vectors) * _VECTORS_PER_SEARCH
        settled = await graph.run("resemblance.settled", limit=affordable)
        if not settled:
            return ()
        if len(settled) < affordable:
            cosines = np.asarray(vectors) @ np.asarray([row["vector"] for row in settled]).T
            for row, wanted in zip(cosines, compared, strict=True):
                row[[other["audience"] not in wanted for other in settled]] = -1
            return ((at, settled[row.argmax()]["id"], row.max()) for at, row in enumerate(cosines))
    return await graph.run("resemblance.nearest", vectors=vectors, compared=compared)
