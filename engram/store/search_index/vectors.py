"""Finds the nearest vectors by comparing with all of them, so a filter loses nothing."""

from typing import Any, NamedTuple, Self

import numpy as np
import simsimd
from numpy.typing import ArrayLike, NDArray

from engram.store.search_index.arrays import Column, Rows, highest

SCANNED = 25_000
"""Among more rows than this, the signs of the components first make a shortlist."""
SHORTLIST = 4_000
_WORTH_COPYING = 0.3
"""Up to this share of the rows, it is quicker to copy them out than to compare with all."""


class Quantized(NamedTuple):
    """A byte for each component. That moves a cosine by about 0.0005."""

    components: NDArray[np.int8]
    scale: float
    """Brings `components` to a length of 1."""

    @classmethod
    def of(cls, vector: ArrayLike) -> Self:
        exact = np.asarray(vector, np.float32)
        rounded = np.rint(exact * (127 / np.abs(exact).max()))
        return cls(rounded.astype(np.int8), float(rounded @ rounded) ** -0.5)

    @property
    def signs(self) -> NDArray[np.uint8]:
        return np.packbits(self.components > 0)


class Vectors:
    def __init__(self, dimensions: int) -> None:
        self._dimensions = dimensions
        self._components = Column(np.int8, dimensions)
        self._scales = Column(np.float32)
        self._signs = Column(np.uint8, -(-dimensions // 8))

    @property
    def size(self) -> int:
        return self._components.size + self._scales.size + self._signs.size

    def put(self, row: int, vector: NDArray[np.float32]) -> None:
        if len(vector) != self._dimensions:
            raise ValueError("A stored vector is of another model.")
        quantized = Quantized.of(vector)
        self._components.put(row, quantized.components)
        self._scales.put(row, quantized.scale)
        self._signs.put(row, quantized.signs)

    def clear(self, row: int) -> None:
        """A vector tells much about its text."""
        self._components.values[row] = self._signs.values[row] = 0

    def at(self, row: int) -> Quantized:
        return Quantized(self._components.values[row].copy(), float(self._scales.values[row]))

    def unit_vectors(self, rows: list[int]) -> NDArray[np.float32]:
        scales = self._scales.values.take(rows)[:, np.newaxis]
        vectors: NDArray[np.float32] = self._components.values.take(rows, axis=0) * scales
        return vectors

    def cosines(self, vector: Quantized, rows: Rows) -> NDArray[np.float32]:
        products = _compare(vector.components, self._components.values, rows, "dot", "int8")
        cosines: NDArray[np.float32] = products * self._scales.values[rows] * vector.scale
        return cosines

    def nearest(self, vector: Quantized, rows: Rows, count: int) -> Rows:
        """Closest first."""
        if len(rows) > max(SCANNED, count):
            distances = _compare(vector.signs, self._signs.values, rows, "hamming", "bin8")
            rows = rows[distances <= _about_the_least(distances, max(SHORTLIST, count))]
        return highest(rows, self.cosines(vector, rows), count)


def _compare(
    one: NDArray[Any], table: NDArray[Any], rows: Rows, metric: Any, dtype: Any
) -> NDArray[np.float32]:
    is_copied = len(rows) <= _WORTH_COPYING * len(table)
    others = table.take(rows, axis=0) if is_copied else table
    found = np.empty((1, len(others)), np.float32)
    if len(others):
        simsimd.cdist(one[np.newaxis], others, metric, dtype=dtype, out=found)
    return found.ravel() if is_copied else found.take(rows)


def _about_the_least(distances: NDArray[np.float32], count: int) -> float:
    """The distance within which about `count` lie, judged by a sample."""
    step = max(len(distances) // SCANNED, 1)
    return float(np.partition(distances[::step], count // step)[count // step])
