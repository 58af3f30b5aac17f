"""Entities whose names suggest that they are one. It is a hint for an admin, and merges nothing."""

import re
from difflib import SequenceMatcher
from itertools import product

from engram.domain.knowledge.entities import DEFAULT_TYPE, Entity
from engram.domain.values import normalise

_WORD = re.compile(r"[^\W_]+[+#]*")
_DIGITS = re.compile(r"\d+")
_PIECE_CHARS = 3
_LEAST_MISSPELLED_CHARS = 5
_LEAST_RATIO = 0.85


def name_pieces(entity: Entity) -> list[str]:
    """A duplicate's name holds at least one of these."""
    words = {word for name in entity.names for word in _words(name)}
    return list({piece for word in words for piece in (word[:_PIECE_CHARS], word[-_PIECE_CHARS:])})


def seem_the_same(one: Entity, another: Entity) -> bool:
    """Equal names count whatever the types are. Similar ones need types that agree."""
    types_agree = one.type == another.type or DEFAULT_TYPE in (one.type, another.type)
    return any(
        "".join(first) == "".join(second) or (types_agree and _are_similar(first, second))
        for first, second in product(map(_words, one.names), map(_words, another.names))
        if first and second
    )


def _are_similar(first: list[str], second: list[str]) -> bool:
    """One is short for the other, or misspells it. Another number makes another thing."""
    shorter, longer = sorted(("".join(first), "".join(second)), key=len)
    if _DIGITS.findall(shorter) != _DIGITS.findall(longer):
        return False
    if {*first} <= {*second} or {*second} <= {*first}:
        return True
    is_long_enough = len(shorter) >= _LEAST_MISSPELLED_CHARS
    return is_long_enough and SequenceMatcher(None, shorter, longer).ratio() >= _LEAST_RATIO


def _words(name: str) -> list[str]:
    return _WORD.findall(normalise(name))
