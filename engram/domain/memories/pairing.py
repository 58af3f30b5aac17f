"""Which of a source's new notes are edits of those that have left it."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from engram.domain.memories.origin import Origin
from engram.domain.values import normalise

# Each ideograph is a word, since Chinese and Japanese have no spaces.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_ALIKE = 0.55
_SAME_TITLE = 0.1
_SAME_PLACE = 0.2
_NEIGHBOURS = 100
_COMPARISONS = 250_000


@dataclass(frozen=True)
class Note:
    origin: Origin
    title: str | None
    content: str
    external_id: str | None

    @cached_property
    def words(self) -> set[str]:
        return set(_WORD.findall(self.content.casefold()))


def pair(new: Mapping[int, Note], old: Mapping[str, Note]) -> dict[int, str]:
    """Each note is in at most one pair. An old one leaves recall whether or not it is paired."""
    new, old, pairs = dict(new), dict(old), {}
    for find in (
        _equal(lambda note: note.external_id and (note.origin.source, note.external_id)),
        _equal(lambda note: (note.origin.source, note.title, normalise(note.content))),
        _equal(lambda note: normalise(note.content)),
        _alike,
    ):
        for index, id in list(find(new, old)):
            if index in new and id in old:
                pairs[index] = id
                del new[index], old[id]
    return pairs


_Finder = Callable[[Mapping[int, Note], Mapping[str, Note]], Iterator[tuple[int, str]]]


def _equal(key_of: Callable[[Note], Hashable]) -> _Finder:
    def find(new: Mapping[int, Note], old: Mapping[str, Note]) -> Iterator[tuple[int, str]]:
        waiting = defaultdict(list)
        for id, note in reversed(list(old.items())):
            waiting[key_of(note)].append(id)
        for index, note in new.items():
            if (key := key_of(note)) and waiting[key]:
                yield index, waiting[key].pop()

    return find


def _alike(new: Mapping[int, Note], old: Mapping[str, Note]) -> Iterator[tuple[int, str]]:
    """Best first. In a long file only near notes are compared, so the time grows linearly."""
    files: dict[str | None, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
    for index, note in new.items():
        files[note.origin.source][0].append(index)
    for id in sorted(old, key=lambda id: _position(old[id])):
        files[old[id].origin.source][1].append(id)
    scored = []
    for indexes, ids in files.values():
        reach = max(_NEIGHBOURS, _COMPARISONS // (len(indexes) or 1))
        for rank, index in enumerate(indexes):
            middle = rank * len(ids) // len(indexes)
            for id in ids[max(0, middle - reach) : middle + reach]:
                if (likeness := _likeness(new[index], old[id])) >= _ALIKE:
                    scored.append((-likeness, index, id))
    return ((index, id) for _, index, id in sorted(scored))


def _position(note: Note) -> tuple[str, int]:
    place = note.origin.place
    return place.sheet or "", place.line or place.page or place.paragraph or 0


def _likeness(new: Note, old: Note) -> float:
    shared = 2 * len(new.words & old.words) / (len(new.words) + len(old.words) or 1)
    if new.title != old.title:
        return shared
    return shared + _SAME_TITLE + _SAME_PLACE * (_position(new) == _position(old))
