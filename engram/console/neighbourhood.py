"""Lays out an entity's neighbours on an ellipse around it."""

import math
from typing import NamedTuple

from engram.domain.knowledge.entities import EntitySummary
from engram.service.knowledge.entities import Picture

MOST = 10
_RADIUS_X, _RADIUS_Y = 260, 150


class Tie(NamedTuple):
    entity: EntitySummary
    relation: str | None = None
    """None if the two only share a memory."""
    is_incoming: bool = False


class Neighbour(NamedTuple):
    tie: Tie
    x: int
    y: int


def neighbours(id: str, picture: Picture) -> list[Neighbour]:
    """Each by its first tie. Relations come before shared memories."""
    memories = (*picture.facts, *picture.timeline, *picture.mentions)
    ties = [
        *(Tie(match.target, match.type) for match in picture.outgoing),
        *(Tie(match.source, match.type, is_incoming=True) for match in picture.incoming),
        *(Tie(entity) for memory in memories for entity in memory.entities),
    ]
    first_ties: dict[str, Tie] = {}
    for tie in ties:
        if tie.entity.id != id:
            first_ties.setdefault(tie.entity.id, tie)
    shown = list(first_ties.values())[:MOST]
    angles = (math.tau * position / len(shown) for position in range(len(shown)))
    return [
        Neighbour(tie, round(_RADIUS_X * math.cos(angle)), round(_RADIUS_Y * math.sin(angle)))
        for tie, angle in zip(shown, angles, strict=True)
    ]
