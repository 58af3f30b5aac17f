"""Finds memories by their stored terms, with BM25. As in ranking, a term counts once in a text."""

import math
from collections.abc import Mapping

import numpy as np

from engram.store.search_index.arrays import Column, Mask, Postings, Rows, highest

# Lucene's.
_K1 = 1.2
_B = 0.75


class Keywords:
    def __init__(self) -> None:
        self._postings = Postings()
        self._lengths = Column(np.float32)
        self._texts = self._terms = 0

    @property
    def size(self) -> int:
        return self._postings.size + self._lengths.size

    def add(self, row: int, terms: list[str]) -> None:
        self._postings.add(row, terms)
        self._lengths.put(row, len(terms))
        self._texts += 1
        self._terms += len(terms)

    def remove(self, row: int, terms: list[str]) -> None:
        self._postings.remove(row, terms)
        self._texts -= 1
        self._terms -= len(terms)

    def best(self, boosts: Mapping[str, float], allowed: Mask, count: int) -> Rows:
        """Of the rows that hold any of these terms. Best first."""
        weights = np.zeros(len(allowed), np.float32)
        for term, boost in boosts.items():
            if holders := len(rows := self._postings.rows_with(term)):
                rarity = math.log(1 + (self._texts - holders + 0.5) / (holders + 0.5))
                np.add.at(weights, rows, np.float32(boost * rarity))
        rows = np.flatnonzero((weights > 0) & allowed)
        per_term = _K1 * _B * self._texts / max(self._terms, 1)
        discounts = 1 + _K1 * (1 - _B) + per_term * self._lengths.values[rows]
        return highest(rows, weights[rows] / discounts, count)
