"""Finds the active RULE or FACT that a new text is closest to."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from engram.store.database import Graph

Vectors = Sequence[Sequence[float]]

# One search of the index costs about as much as fetching this many vectors.
_VECTORS_PER_SEARCH = 10
_SMALL_BATCH = 8


async def closest_settled(graph: Graph, vectors: Vectors, threshold: float) -> dict[int, str]:
    """Ids by the position of each vector whose cosine reaches `threshold`."""
    return {at: id for at, id, cosine in await _closest(graph, vectors) if cosine >= threshold}


async def _closest(graph: Graph, vectors: Vectors) -> Iterable[Sequence[Any]]:
    if len(vectors) > _SMALL_BATCH:
        affordable = len(vectors) * _VECTORS_PER_SEARCH
        settled = await graph.run("resemblance.settled", limit=affordable)
        if not settled:
            return ()
        if len(settled) < affordable:
            cosines = np.asarray(vectors) @ np.asarray([row["vector"] for row in settled]).T
            return ((at, settled[row.argmax()]["id"], row.max()) for at, row in enumerate(cosines))
    return await graph.run("resemblance.nearest", vectors=vectors)
