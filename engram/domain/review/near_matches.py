"""Memories that say nearly the same.

Opposites lie as close together as repeats do, so closeness alone never merges anything.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum
from functools import cached_property

from engram.domain.knowledge.entities import Link
from engram.domain.memories.memory import Memory, Weight
from engram.domain.recall.similarity import is_compared_by_terms
from engram.domain.recall.terms import analyse
from engram.domain.recall.updates import ordering
from engram.domain.review import promotion
from engram.domain.values import normalise

_NEGATION = re.compile(
    r"\b(?:not?|never|none|nobody|cannot|without|forbidden|prohibited|banned|denied|disabled|off"
    r"|\w+n['’]t)\b",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d+|\b(?:one|two|three|four|five|six|seven|eight|nine|ten)\b")
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+")
_COMPARED_CHARS = 1_000


class NearMatchKind(StrEnum):
    """What two similar memories seem to be, by their wording. It is a hint for a reader."""

    DUPLICATE = "DUPLICATE"
    CONFLICT = "CONFLICT"


class PairFilter(StrEnum):
    """Which pairs to list: those that seem to conflict, or those of them that hold a rule or a
    fact."""

    CONFLICTS = "CONFLICTS"
    DISPUTES = "DISPUTES"


class Resolution(StrEnum):
    """What becomes of the other memory of a pair: merged into the kept one, superseded by it, or
    kept as well."""

    MERGE = "MERGE"
    SUPERSEDE = "SUPERSEDE"
    KEEP_BOTH = "KEEP_BOTH"


@dataclass(frozen=True)
class NearMatch:
    memory: Memory
    kind: NearMatchKind
    similarity: float
    possibly_outdated: bool

    @classmethod
    def of(cls, given: Memory, other: Memory, similarity: float) -> "NearMatch":
        kind = NearPair.of(given, other, similarity).kind
        is_possible = ordering.has_odds(ordering.POSSIBLE, other, given, similarity)
        return cls(other, kind, similarity, kind is NearMatchKind.CONFLICT and is_possible)


@dataclass(frozen=True)
class NearPair:
    older: Memory
    newer: Memory
    similarity: float
    outdates: bool | None = None
    """A language model's verdict on whether the one that was told later outdates the other."""

    @classmethod
    def of(cls, one: Memory, another: Memory, similarity: float) -> "NearPair":
        older, newer = sorted((one, another), key=_age)
        return cls(older, newer, similarity)

    @property
    def ids(self) -> tuple[str, str]:
        return self.older.id, self.newer.id

    @cached_property
    def kind(self) -> NearMatchKind:
        if self.outdates or self.seems_update(self.similarity):
            return NearMatchKind.CONFLICT
        return kind_of(self.older.text, self.newer.text)

    @property
    def proposed_replacement(self) -> Memory | None:
        return max(self.older, self.newer, key=ordering.told_at) if self.outdates else None

    def seems_update(self, cosine: float) -> bool:
        """The one that was written later may tell of an earlier time."""
        older, newer = sorted((self.older, self.newer), key=ordering.told_at)
        return ordering.has_odds(ordering.WORTH_ASKING, older, newer, cosine)


def kind_of(one: str, another: str) -> NearMatchKind:
    """A conflict if only one is negated, if each has a number or a name that the other lacks, or
    if one word stands in the place of another. In other languages any word may be a negation."""
    if is_compared_by_terms(one) and is_compared_by_terms(another):
        is_same = set(analyse(one)) == set(analyse(another))
        return NearMatchKind.DUPLICATE if is_same else NearMatchKind.CONFLICT
    negated = bool(_NEGATION.search(one)) != bool(_NEGATION.search(another))
    disagree = _has_own_details(one, another) and _has_own_details(another, one)
    is_conflict = negated or disagree or _swaps_a_word(one, another)
    return NearMatchKind.CONFLICT if is_conflict else NearMatchKind.DUPLICATE


def are_comparable(one: Memory, another: Memory) -> bool:
    """Claims about different things, and the many values of one concept, are alike by design."""
    if one.scope != another.scope or not _overlap_in_time(one, another):
        return False
    subjects, others = _entity_ids(one, Link.ABOUT), _entity_ids(another, Link.ABOUT)
    if subjects and others and subjects.isdisjoint(others):
        return False
    is_structured = any(m.concept or m.relation_type or m.slot or m.session for m in (one, another))
    return not is_structured or are_duplicates(one, another)


def are_duplicates(one: Memory, another: Memory) -> bool:
    """The same words for the same scope and time, where one lists all the other's entities."""
    fewer, more = sorted((_entity_ids(one, *Link), _entity_ids(another, *Link)), key=len)
    return _claim(one) == _claim(another) and fewer <= more


def merges(pairs: Iterable[tuple[Memory, Memory]]) -> list[tuple[Memory, list[Memory]]]:
    """Each survivor with its duplicates. The most settled survives, and then the oldest."""
    ranked = (sorted(pair, key=_seniority) for pair in pairs if are_duplicates(*pair))
    groups: dict[str, list[Memory]] = {}
    merged: set[str] = set()
    for survivor, duplicate in sorted(ranked, key=lambda pair: list(map(_seniority, pair))):
        group = groups.get(survivor.id, [survivor])
        # A text about nobody equals the same text about Ana and about Ben, but those two differ.
        if not merged & {survivor.id, duplicate.id} and all(
            are_duplicates(member, duplicate) for member in group
        ):
            groups[survivor.id] = [*group, duplicate]
            merged.add(duplicate.id)
    return [(survivor, duplicates) for survivor, *duplicates in groups.values()]


def absorbing(survivor: Memory, duplicates: list[Memory]) -> Memory:
    """It gains their entities, tags and weight, but no confidence: a repeat is no evidence."""
    everyone = [survivor, *duplicates]
    entities = {(entity.id, entity.link): entity for m in everyone for entity in m.listed_entities}
    listed = {id for id, _ in entities}
    mentioned = [entity for entity in survivor.entities if entity.id not in listed]
    return survivor.replace(
        entities=(*entities.values(), *mentioned),
        tags=tuple(dict.fromkeys(tag for memory in everyone for tag in memory.tags)),
        weight=max((memory.weight for memory in everyone), key=list(Weight).index),
    )


def _overlap_in_time(one: Memory, another: Memory) -> bool:
    return not any(
        first.is_expired(second.valid_from or second.created_at)
        and (second.valid_from, second.valid_until) != (first.valid_from, first.valid_until)
        for first, second in ((one, another), (another, one))
    )


def _has_own_details(text: str, other: str) -> bool:
    numbers = set(_NUMBER.findall(text.lower())) - set(_NUMBER.findall(other.lower()))
    return bool(numbers) or any(name.lower() not in other.lower() for name in _NAME.findall(text))


def _swaps_a_word(one: str, another: str) -> bool:
    """A synonym counts too: it is safer to ask about a conflict than to offer a merge."""
    first, second = analyse(one[:_COMPARED_CHARS]), analyse(another[:_COMPARED_CHARS])
    steps = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    return any(
        step == "replace" and set(first[a:b]) - set(second) and set(second[c:d]) - set(first)
        for step, a, b, c, d in steps
    )


def _claim(m: Memory) -> tuple[object, ...]:
    times = (m.occurred_at, m.valid_from, m.valid_until)
    return normalise(m.text), m.scope, times, m.concept, m.relation_type, m.slot, m.distinction


def _entity_ids(memory: Memory, *links: Link) -> set[str]:
    return {entity.id for entity in memory.listed_entities if entity.link in links}


def _age(memory: Memory) -> tuple[float, str]:
    return memory.created_at.timestamp(), memory.id


def _seniority(memory: Memory) -> tuple[int, int, float, str]:
    return -promotion.class_rank(memory.memory_class), -(memory.enforcement or 0), *_age(memory)
