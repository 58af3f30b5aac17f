"""What is stored about memories of which one may change another."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from engram.store.database import Graph
from engram.store.search_index.index import SearchIndex


class Closeness:
    """Among a few memories."""

    def __init__(self, kept_apart: dict[str, Sequence[str]], vectors: ArrayLike) -> None:
        """`vectors` have a length of 1, and the order of the ids in `kept_apart`."""
        self._kept_apart, self._ids = kept_apart, list(kept_apart)
        matrix = np.array(vectors, np.float32, ndmin=2)
        cosines = np.einsum("ik,jk", matrix, matrix)  # Unlike `@`, it wakes no pool of threads.
        self._cosines = dict(zip(self._ids, cosines.tolist(), strict=False))

    def closest_to(self, id: str, least: float) -> Iterator[tuple[str, float]]:
        """The others from a cosine of `least`, except those that an admin chose to keep too."""
        pairs, apart = zip(self._cosines.get(id, ()), self._ids, strict=False), self._kept_apart
        for cosine, other in sorted(pairs, reverse=True):
            if cosine < least:
                break
            if other != id and not (other in apart[id] and id in apart[other]):
                yield other, cosine


async def closeness(graph: Graph, index: SearchIndex | None, ids: Iterable[str]) -> Closeness:
    if index:
        rows = [index.rows[id] for id in ids if id in index.rows]
        entries = map(index.entries.__getitem__, rows)
        return Closeness({it.id: it.kept_apart for it in entries}, index.vectors.unit_vectors(rows))
    [(found,)] = await graph.run("updates.vectors", asked={"ids": list(ids)})
    return Closeness({id: apart for id, apart, _ in found}, [vector for _, _, vector in found])
