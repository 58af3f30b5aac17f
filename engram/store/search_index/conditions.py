"""Reads the conditions that are written in Cypher, so that a filter has one definition.

A condition of a form that is not listed here leaves its search to Neo4j.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from engram.domain.memories.drafts import MemoryFilter
from engram.store.queries import cypher

_FORMS = tuple(
    re.compile(form.replace("PROPERTY", r"m\.(?P<name>\w+)").replace("VALUE", r"\$(?P<value>\w+)"))
    for form in (
        r"PROPERTY (?P<operator>IS NULL)",
        r"PROPERTY (?P<operator>=|IN) VALUE(?P<first>\[0\])?",
        r"PROPERTY (?P<operator>[<>]=?) (?:datetime\()?VALUE\)?",
        r"(?P<operator>all)\((\w+) IN VALUE WHERE \2 IN PROPERTY\)",
        r"VALUE IN PROPERTY",
    )
)
# What Cypher computes, the index holds or computes as a property.
_AS_PROPERTIES = {
    "filters.confidence": "m.confidence",
    "filters.within_key": "m.withinKey",
    "filters.has_entity": "$entity IN m.entityIds",
}
FILTERS = tuple(f"filters.{name}" for name in MemoryFilter.model_fields)


class Comparison(NamedTuple):
    name: str
    """Of a memory's property."""
    operator: str = "has"
    value: str | None = None
    """The name of a parameter."""
    first: str | None = None
    """Set if only the parameter's first item is meant."""


Alternatives = tuple[Comparison, ...]


@lru_cache(maxsize=1024)
def read(fragments: tuple[str, ...], narrowed: bool) -> tuple[Alternatives, ...] | None:
    """One comparison of each group must hold. None if a condition has another form."""
    text = _flat(fragments, narrowed)
    for fragment, as_property in _AS_PROPERTIES.items():
        text = text.replace(_flat([fragment], narrowed), as_property)
    before, *conditions = f" {text}".split(" AND ")
    groups = [_alternatives(condition) for condition in conditions]
    return None if before.strip() or not all(groups) else tuple(groups)


def _flat(fragments: Iterable[str], narrowed: bool) -> str:
    texts = (cypher(fragment, narrowed).partition("\n")[2] for fragment in fragments)
    return " ".join(" ".join(texts).split())


def _alternatives(condition: str) -> Alternatives:
    is_group = condition.startswith("(") and condition.endswith(")")
    found = []
    for part in condition[1:-1].split(" OR ") if is_group else [condition]:
        if not (match := next(filter(None, (form.fullmatch(part) for form in _FORMS)), None)):
            return ()
        found.append(Comparison(**match.groupdict()))
    return tuple(found)
