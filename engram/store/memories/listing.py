"""Finds memories by a filter."""

from datetime import datetime
from typing import Any, NamedTuple

from engram.domain.memories.confidence import half_life_days
from engram.domain.memories.drafts import MemoryFilter
from engram.domain.memories.memory import Memory, MemoryClass, Status
from engram.domain.review.policy import Policy
from engram.store.database import Graph, Row
from engram.store.memories.memories import load_all, metadata_pairs

Position = tuple[datetime, str]


class Conditions(NamedTuple):
    """A filter as fragments of filters.cypher, and the parameters that they read."""

    fragments: tuple[str, ...]
    parameters: dict[str, Any]

    @property
    def start(self) -> str:
        """The fragment of listing.cypher that finds the fewest memories to test."""
        if "entity" in self.parameters:
            return "listing.of_entity"
        return (
            "listing.of_external_id" if "external_id" in self.parameters else "listing.any_memory"
        )


def conditions(wanted: MemoryFilter, policy: Policy, now: datetime) -> Conditions:
    values: dict[str, Any] = dict(wanted) | {
        "statuses": wanted.statuses or (Status.ACTIVE,),
        "scopes": tuple(scope.key for scope in wanted.scopes),
        "metadata": tuple(metadata_pairs(wanted.metadata)),
        "valid_at": wanted.valid_at and wanted.valid_at.isoformat(),  # Text is packed faster.
    }
    used = {
        name: [str(item) for item in value] if isinstance(value, tuple) else value
        for name, value in values.items()
        if value not in (None, ())
    }
    # Only an equality lets the index supply the order.
    status = "status" if len(used["statuses"]) == 1 else "statuses"
    fragments = tuple(f"filters.{status if name == 'statuses' else name}" for name in used)
    if "min_confidence" in used:
        used |= decay_parameters(policy, now)
    return Conditions((*fragments, "visible.condition"), used)


def decay_parameters(policy: Policy, now: datetime) -> dict[str, Any]:
    """What the `filters.confidence` fragment reads."""
    half_lives = {
        str(memory_class): half_life_days(memory_class, policy) for memory_class in MemoryClass
    }
    return {"now": now, "floor": policy.confidence_floor, "half_lives": half_lives}


async def page(graph: Graph, where: Conditions, after: Position | None, limit: int) -> list[Memory]:
    """Newest first."""
    if after:
        where = Conditions(
            (*where.fragments, "listing.after"),
            where.parameters | {"afterTime": after[0], "afterId": after[1]},
        )
    return load_all(graph, await _run(graph, "listing.page", where, limit=limit))


async def count(graph: Graph, where: Conditions) -> int:
    [row] = await _run(graph, "listing.count", where)
    return int(row["count"])


async def ids(graph: Graph, where: Conditions, limit: int) -> list[str]:
    return [row["id"] for row in await _run(graph, "listing.ids", where, limit=limit)]


async def most_cited(graph: Graph, limit: int) -> list[Memory]:
    return load_all(graph, await graph.run("listing.most_cited", limit=limit))


async def _run(graph: Graph, query: str, where: Conditions, **parameters: Any) -> list[Row]:
    order = ("listing.in_index_order",) if "filters.status" in where.fragments else ()
    gaps = {"start": (where.start,), "conditions": where.fragments, "order": order}
    return await graph.run(query, gaps, **where.parameters, **parameters)
