"""Patterns over the relations between entities."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from engram.domain import limits
from engram.domain.knowledge.entities import EntitySummary, RelationType
from engram.domain.values import Id, Input


class Pattern(Input):
    source: Id | None = None
    type: RelationType | None = None
    target: Id | None = None
    max_depth: Annotated[int, Field(ge=1, le=limits.GRAPH_DEPTH)] = 1
    limit: Annotated[int, Field(ge=1, le=limits.GRAPH_MATCHES)] = 100


@dataclass(frozen=True)
class Match:
    """One active relation."""

    source: EntitySummary
    type: str
    target: EntitySummary
    confidence: float
    depth: int
    memory_id: str


@dataclass(frozen=True)
class Traversal:
    matches: list[Match]
    truncated: bool


def on_paths(matches: Iterable[Match], source: str, target: str, max_depth: int) -> list[Match]:
    """The relations by which `source` reaches `target` in at most `max_depth` steps."""
    # A path ends at the target, and doesn't come back to the source, unless it is a cycle.
    useful = {
        match.memory_id: match
        for match in matches
        if source == target or (match.source.id != target and match.target.id != source)
    }.values()
    before = _distances(source, [(match.source.id, match.target.id) for match in useful])
    after = _distances(target, [(match.target.id, match.source.id) for match in useful])
    found = [
        replace(match, depth=before[match.source.id] + 1)
        for match in useful
        if before.get(match.source.id, max_depth) + after.get(match.target.id, max_depth)
        < max_depth
    ]
    return sorted(found, key=lambda match: (match.depth, match.memory_id))


def _distances(start: str, steps: Iterable[tuple[str, str]]) -> dict[str, int]:
    neighbours = defaultdict(list)
    for origin, destination in steps:
        neighbours[origin].append(destination)
    distances, queue = {start: 0}, [start]
    for origin in queue:
        for destination in neighbours[origin]:
            if destination not in distances:
                distances[destination] = distances[origin] + 1
                queue.append(destination)
    return distances
