"""The properties that conditions compare, by row."""

import operator
import sys
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engram.domain.memories.memory import MemoryClass
from engram.store.search_index import conditions
from engram.store.search_index.arrays import Column, Mask, Postings, Rows
from engram.store.search_index.conditions import Comparison

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_MICROSECONDS_A_DAY = 86_400e6
_LIST_BYTES = 150

_COMPARED = [
    comparison
    for fragment in (*conditions.FILTERS, "visible.condition", "context.own_turns")
    for narrowed in (False, True)
    for group in conditions.read((fragment,), narrowed) or ()
    for comparison in group
]
_LISTS = {it.name for it in _COMPARED if it.operator in ("all", "has")}
_NUMBERS = {it.name for it in _COMPARED if it.operator in _ORDERINGS} - {"confidence"}
_NUMBERS |= {"baseConfidence", "evidenceAt", "datedAt", "enforcement"}
_NAMES = {it.name for it in _COMPARED} - _LISTS - _NUMBERS - {"confidence"}


def can_compare(comparison: Comparison) -> bool:
    if comparison.operator in _ORDERINGS:
        return comparison.name in (*_NUMBERS, "confidence")
    if comparison.operator == "IS NULL":
        return comparison.name in _NAMES | _NUMBERS
    return comparison.name in (_NAMES if comparison.operator in ("=", "IN") else _LISTS)


class Properties:
    """A name is held as its 64-bit hash, a time as microseconds, and a missing number as NaN."""

    def __init__(self) -> None:
        self._in_use = Column(np.bool_)
        self._names = {name: Column(np.int64) for name in _NAMES}
        self._numbers = {name: Column(np.float64) for name in _NUMBERS}
        self._lists: dict[str, dict[int, list[str]]] = {name: {} for name in _LISTS}
        self._postings = {name: Postings() for name in _LISTS}
        self._lists_size = 0

    @property
    def size(self) -> int:
        columns = sum(it.size for it in (*self._names.values(), *self._numbers.values()))
        return columns + self._lists_size + sum(it.size for it in self._postings.values())

    def add(self, row: int, stored: Mapping[str, Any]) -> None:
        for name, column in self._names.items():
            column.put(row, hash(stored.get(name)))
        for name, column in self._numbers.items():
            column.put(row, as_number(stored.get(name)))
        for name, lists in self._lists.items():
            if items := stored.get(name):
                lists[row] = items
                self._postings[name].add(row, items)
                self._lists_size += _size_of(items)
        self._in_use.put(row, True)

    def remove(self, row: int) -> None:
        self._in_use.put(row, False)
        for name, lists in self._lists.items():
            if items := lists.pop(row, None):
                self._postings[name].remove(row, items)
                self._lists_size -= _size_of(items)

    def numbers(self, name: str) -> NDArray[np.float64]:
        return self._numbers[name].values

    def items(self, name: str, row: int) -> list[str]:
        return self._lists[name].get(row, [])

    def rows_with(self, name: str, item: str) -> Rows:
        return self._postings[name].rows_with(item)

    def one_of(self, name: str, values: Iterable[str | None]) -> Mask:
        """It may hold rows that are not in use."""
        hashes = self._names[name].values
        masks = [hashes == hash(value) for value in values] or [np.zeros(len(hashes), np.bool_)]
        either: Mask = reduce(operator.ior, masks)
        return either

    def matching(
        self, groups: Iterable[conditions.Alternatives], parameters: Mapping[str, Any]
    ) -> Mask:
        allowed: Mask = self._in_use.values.copy()
        for group in groups:
            allowed &= reduce(operator.ior, (self._holds(it, parameters) for it in group))
        return allowed

    def _holds(self, comparison: Comparison, parameters: Mapping[str, Any]) -> Mask:
        name, compare, parameter, first = comparison
        if parameter is None:
            return np.isnan(self.numbers(name)) if name in _NUMBERS else self.one_of(name, [None])
        value = parameters[parameter][0] if first else parameters[parameter]
        if compare in _ORDERINGS:
            numbers = self._confidences(parameters) if name == "confidence" else self.numbers(name)
            holds: Mask = _ORDERINGS[compare](numbers, as_number(value))
            return holds
        values = value if compare in ("IN", "all") else [value]
        if name in _NAMES:
            return self.one_of(name, values)
        held = np.zeros(len(self._in_use.values), np.intc)
        for item in values:
            held[self.rows_with(name, item)] += 1
        return np.equal(held, len(values))

    def _confidences(self, parameters: Mapping[str, Any]) -> NDArray[np.float64]:
        """`domain.memories.confidence`, for all rows at once."""
        base, floor = self.numbers("baseConfidence"), parameters["floor"]
        days = (as_number(parameters["now"]) - self.numbers("evidenceAt")) / _MICROSECONDS_A_DAY
        half_lives = np.full(len(base), np.inf)
        for name in map(str, MemoryClass):
            half_lives[self.one_of("memoryClass", [name])] = (
                parameters["half_lives"][name] or np.inf
            )
        decayed = floor + (base - floor) * 0.5 ** (days.clip(0) / half_lives)
        return np.where(base > floor, decayed, base).round(2)


def as_number(value: Any) -> float:
    """Of a number, or of a time as Python, the driver or Cypher's `toString` gives it."""
    if value is None:
        return np.nan
    if isinstance(value, int | float):
        return value
    if isinstance(value, str):
        value = datetime.fromisoformat(value.partition("[")[0])
    moment: datetime = value if isinstance(value, datetime) else value.to_native()
    return (moment - _EPOCH) / _MICROSECOND


def _size_of(items: list[str]) -> int:
    return _LIST_BYTES + sum(map(sys.getsizeof, items))
