"""Sorts an entity's neighbours to the two sides of its drawing."""

from dataclasses import dataclass, field

from engram.domain.knowledge.entities import EntitySummary
from engram.service.knowledge.entities import Picture

MOST_ON_A_SIDE = 8


@dataclass(frozen=True)
class Neighbour:
    entity: EntitySummary
    relations: list[str] = field(default_factory=list)
    """Empty if the two only share a memory."""


@dataclass(frozen=True)
class Neighbourhood:
    left: list[Neighbour]
    right: list[Neighbour]
    left_out: list[EntitySummary]


def neighbourhood(id: str, picture: Picture) -> Neighbourhood:
    """Relations run from left to right. Those that share a memory go where there is room."""
    sources = _grouped([(match.source, match.type) for match in picture.incoming])
    targets = _grouped([(match.target, match.type) for match in picture.outgoing])
    related = {id, *(neighbour.entity.id for neighbour in (*sources, *targets))}
    memories = (*picture.facts, *picture.timeline, *picture.mentions)
    sharing = {e.id: e for memory in memories for e in memory.entities if e.id not in related}
    for entity in sharing.values():
        min(targets, sources, key=len).append(Neighbour(entity))

    left, right = sources[:MOST_ON_A_SIDE], targets[:MOST_ON_A_SIDE]
    drawn = {neighbour.entity.id for neighbour in (*left, *right)}
    others = {n.entity.id: n.entity for n in (*sources, *targets) if n.entity.id not in drawn}
    return Neighbourhood(left, right, list(others.values()))


def _grouped(links: list[tuple[EntitySummary, str]]) -> list[Neighbour]:
    found: dict[str, Neighbour] = {}
    for entity, relation in links:
        relations = found.setdefault(entity.id, Neighbour(entity)).relations
        if relation not in relations:
            relations.append(relation)
    return list(found.values())
