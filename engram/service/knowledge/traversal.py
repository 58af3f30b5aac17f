"""Finds the relations that fit a pattern. The work is bounded, whatever the graph's shape."""

from itertools import product

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.knowledge.traversal import Match, Pattern, Traversal, on_paths
from engram.service.gate import Caller, operation
from engram.store.knowledge import entities, entity_lookup
from engram.store.knowledge.relations import Direction, Relations

SHORT_WALK = 100


@operation("graph.traverse", Capability.READ)
async def traverse(caller: Caller, pattern: Pattern) -> Traversal:
    """Nearest first, and each relation once."""
    relations = Relations(caller.graph, caller.actor.policy, caller.now(), pattern.type)
    source, target = await entity_lookup.current_ids(caller.graph, [pattern.source, pattern.target])
    depth, limit, is_partial = pattern.max_depth, pattern.limit, False
    if source and target:
        found, is_partial = await _between(relations, source, target, depth)
    elif start := source or target:
        direction = Direction.LEAVING if source else Direction.ARRIVING
        starts = await entities.with_namesakes(caller.graph, [start])
        found = await _walk(relations, direction, starts, depth, limit)
    else:
        found = await relations.step(Direction.ANYWHERE, [], limit + 1)
    return Traversal(found[:limit], truncated=is_partial or len(found) > limit)


async def _between(
    relations: Relations, source: str, target: str, max_depth: int
) -> tuple[list[Match], bool]:
    """A hub that drowns the walk from one end seldom hinders the other, so both get a short try."""
    seen: list[Match] = []
    walks = [(Direction.LEAVING, source, target), (Direction.ARRIVING, target, source)]
    for limit, (direction, start, end) in product((SHORT_WALK, limits.GRAPH_MATCHES), walks):
        walked = await _walk(relations, direction, [start], max_depth, limit, end)
        seen += walked
        if len(walked) <= limit:
            return on_paths(seen, source, target, max_depth), False
    return on_paths(seen, source, target, max_depth), True


async def _walk(
    relations: Relations,
    direction: Direction,
    starts: list[str],
    max_depth: int,
    limit: int,
    end: str | None = None,
) -> list[Match]:
    """Breadth first, expanding each entity once. One match more than `limit` shows a cut."""
    found: list[Match] = []
    visited, frontier = set(starts), starts
    for depth in range(1, max_depth + 1):
        far = end if depth == max_depth else None
        room = limit + 1 - len(found)
        matches = await relations.step(direction, frontier, room, depth=depth, far=far)
        found += matches
        reached = {entity.id for match in matches for entity in (match.source, match.target)}
        frontier = sorted(reached - visited)
        visited |= reached
        if not frontier or len(found) > limit:
            break
    return found
