"""Lays out an entity's neighbours on an ellipse around it."""

import math
from typing import NamedTuple

from engram.domain.knowledge.entities import EntitySummary
from engram.service.knowledge.entities import Picture

MOST = 10
_RADIUS_X, _RADIUS_Y = 260, 150


class Link(NamedTuple):
    entity: EntitySummary
    relation: str | None = None
    """None if the two only share a memory."""
    is_incoming: bool = False


class Neighbour(NamedTuple):
    link: Link
    x: int
    y: int


def neighbours(id: str, picture: Picture) -> list[Neighbour]:
    """Each by its first link. Relations come before shared memories."""
    memories = (*picture.facts, *picture.timeline, *picture.mentions)
    links = [
        *(Link(match.target, match.type) for match in picture.outgoing),
        *(Link(match.source, match.type, is_incoming=True) for match in picture.incoming),
        *(Link(entity) for memory in memories for entity in memory.entities),
    ]
    first_links: dict[str, Link] = {}
    for link in links:
        if link.entity.id != id:
            first_links.setdefault(link.entity.id, link)
    shown = list(first_links.values())[:MOST]
    angles = (math.tau * position / len(shown) for position in range(len(shown)))
    return [
        Neighbour(link, round(_RADIUS_X * math.cos(angle)), round(_RADIUS_Y * math.sin(angle)))
        for link, angle in zip(shown, angles, strict=True)
    ]
