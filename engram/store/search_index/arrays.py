"""Arrays that grow a row at a time, and that NumPy reads in place.

An array can't grow while a view of it exists, so no view may be kept across an `await`.
"""

import sys
from array import array
from bisect import bisect_left, insort
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Rows = NDArray[np.integer[Any]]
"""Row numbers."""
Mask = NDArray[np.bool_]
"""For each row, whether it is chosen."""

NO_ROWS: Rows = np.empty(0, np.intp)
_POSTING_BYTES = 160
_ROW_BYTES = 4.25


class Column:
    """One value, or one vector, for each row."""

    def __init__(self, dtype: DTypeLike, *shape: int) -> None:
        self._dtype, self._shape = dtype, (-1, *shape)
        self._bytes = bytearray()

    @property
    def values(self) -> NDArray[Any]:
        return np.frombuffer(self._bytes, self._dtype).reshape(self._shape)

    @property
    def size(self) -> int:
        return sys.getsizeof(self._bytes)

    def put(self, row: int, value: ArrayLike) -> None:
        """`row` is one that it has, or the next."""
        packed = np.asarray(value, self._dtype).tobytes()
        self._bytes[row * len(packed) : (row + 1) * len(packed)] = packed


class Postings:
    """The rows that hold each key, in order. A key goes with its last row."""

    def __init__(self) -> None:
        self._rows: dict[str, array[int]] = {}
        self._count = 0

    @property
    def size(self) -> int:
        return _POSTING_BYTES * len(self._rows) + int(_ROW_BYTES * self._count)

    def rows_with(self, key: str) -> Rows:
        return np.frombuffer(self._rows[key], np.intc) if key in self._rows else NO_ROWS

    def add(self, row: int, keys: Iterable[str]) -> None:
        for key in (distinct := set(keys)):
            if (rows := self._rows.get(key)) is None:
                self._rows[key] = array("i", [row])
            elif rows[-1] < row:
                rows.append(row)
            else:
                insort(rows, row)
        self._count += len(distinct)

    def remove(self, row: int, keys: Iterable[str]) -> None:
        for key in (distinct := set(keys)):
            rows = self._rows[key]
            del rows[bisect_left(rows, row)]
            if not rows:
                del self._rows[key]
        self._count -= len(distinct)


def highest(rows: Rows, scores: NDArray[Any], count: int) -> Rows:
    """Best first. Of equals, the earlier."""
    if len(rows) > count:
        kept = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
        rows, scores = rows[kept], scores[kept]
    return rows[np.argsort(-scores, kind="stable")[:count]]
