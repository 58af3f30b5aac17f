"""One workspace's active memories, and the names of its entities. It holds nothing sensitive.

Each memory has a row, which another gets after its removal. So a row number or a mask holds across
an `await` only if `version` has not changed.
"""

import sys
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
from neo4j.vector import Vector
from pydantic_core import from_json, to_json

from engram.domain.memories.memory import Memory
from engram.store import audiences
from engram.store.database import Graph
from engram.store.memories import memories
from engram.store.memories.listing import Conditions
from engram.store.recall.candidates import Summary
from engram.store.search_index import conditions
from engram.store.search_index.arrays import Mask
from engram.store.search_index.keywords import Keywords
from engram.store.search_index.properties import Properties, can_compare
from engram.store.search_index.vectors import Vectors

# They are not in the change log, so a copy would stay behind.
_FIELDS = [name for name in Memory.model_fields if name not in ("access_count", "last_accessed_at")]
_CACHED_BYTES = 1_500
# What Python spends around the texts, as measured.
_EMPTY_BYTES = 20_000
_ENTRY_BYTES = 450
_ID_BYTES = 100
_PHRASE_BYTES = 400


class Entry(Summary, gc=False):
    earlier_turns: tuple[str, ...]
    later_turns: tuple[str, ...]
    kept_apart: tuple[str, ...]
    """An admin's choice to keep both holds if each of the two names the other."""
    packed: bytes = b""
    """The `Memory`, in a fifth of the room."""

    @property
    def size(self) -> int:
        ids = len(self.earlier_turns) + len(self.later_turns) + len(self.kept_apart)
        texts = len(self.packed) + sys.getsizeof(self.terms)
        return _ENTRY_BYTES + texts + _ID_BYTES * (ids + 3 * bool(self.turn))


class Names(NamedTuple):
    """Of an entity."""

    name: str
    phrases: list[str]


class SearchIndex:
    def __init__(self, dimensions: int) -> None:
        self.vectors, self.keywords, self.properties = Vectors(dimensions), Keywords(), Properties()
        self.rows: dict[str, int] = {}
        self.entries: dict[int, Entry] = {}
        self.entities: dict[str, Names] = {}
        self.entities_by_phrase: dict[str, set[str]] = {}
        self.version = 0
        """While it stays the same, so do the rows."""
        self._free_rows: list[int] = []
        self._size = _EMPTY_BYTES

    @property
    def size(self) -> int:
        """In bytes."""
        return self._size + self.vectors.size + self.keywords.size + self.properties.size

    def __contains__(self, id: str) -> bool:
        return id in self.rows or id in self.entities

    def add_memory(
        self, graph: Graph, entry: list[Any], stored: Mapping[str, Any], vector: Vector
    ) -> None:
        """From what `search_index.memory` returns."""
        added, fields = msgspec.convert(entry, Entry), vars(memories.load(graph, stored))
        added.packed = to_json([fields[name] for name in _FIELDS])
        row = self._free_rows[-1] if self._free_rows else len(self.entries)
        self.vectors.put(row, vector.to_numpy())
        self.properties.add(row, stored)
        self.keywords.add(row, added.terms.split())
        self.rows[added.id], self.entries[row] = row, added
        del self._free_rows[-1:]
        self._size += added.size
        self.version += 1

    def add_entity(self, id: str, name: str, phrases: list[str]) -> None:
        names = self.entities[id] = Names(name, list(set(phrases)))
        for phrase in names.phrases:
            self.entities_by_phrase.setdefault(phrase, set()).add(id)
        self._size += _PHRASE_BYTES * (1 + len(names.phrases))

    def remove(self, id: str) -> None:
        """A memory or an entity, with all its text. It may be unknown."""
        if (row := self.rows.pop(id, None)) is not None:
            entry = self.entries.pop(row)
            self.vectors.clear(row)
            self.keywords.remove(row, entry.terms.split())
            self.properties.remove(row)
            self._free_rows.append(row)
            self._size -= entry.size
            self.version += 1
        if names := self.entities.pop(id, None):
            for phrase in names.phrases:
                self.entities_by_phrase[phrase].remove(id)
                if not self.entities_by_phrase[phrase]:
                    del self.entities_by_phrase[phrase]
            self._size -= _PHRASE_BYTES * (1 + len(names.phrases))

    @staticmethod
    def can_apply(graph: Graph, where: Conditions) -> bool:
        groups = conditions.read(where.fragments, graph.user is not None)
        return groups is not None and all(can_compare(it) for group in groups for it in group)

    def matching(self, graph: Graph, where: Conditions | None = None) -> Mask:
        """The rows that this graph's reader may see, and that meet the conditions."""
        fragments = dict.fromkeys([*(where.fragments if where else ()), "visible.condition"])
        groups = conditions.read(tuple(fragments), graph.user is not None)
        if groups is None:
            raise ValueError("Only Neo4j can apply these conditions.")
        visible = {"audiences": audiences.open_to(graph.user)} if graph.user else {}
        return self.properties.matching(groups, (where.parameters if where else {}) | visible)

    def get(self, graph: Graph, ids: Iterable[str]) -> dict[str, Memory]:
        """Those that it has, and that this graph's reader may see. They lack access counts."""
        found = [self._memory(self.rows[id]) for id in ids if id in self.rows]
        if graph.user is not None:
            found = [m for m in found if audiences.of_memory(m) in audiences.open_to(graph.user)]
        return {memory.id: memory for memory in found}

    def ids_of(self, rows: Iterable[int]) -> list[str]:
        return [self.entries[row].id for row in rows]

    def _memory(self, row: int) -> Memory:
        packed = self.entries[row].packed
        return _recently_unpacked(packed) if len(packed) <= _CACHED_BYTES else _unpack(packed)


def _unpack(packed: bytes) -> Memory:
    values = from_json(packed, cache_strings=False)
    return Memory.model_validate(dict(zip(_FIELDS, values, strict=True)))


_recently_unpacked = lru_cache(maxsize=4096)(_unpack)


def forget_memories() -> None:
    """Empty the cache, which may hold memories that have been erased."""
    _recently_unpacked.cache_clear()
