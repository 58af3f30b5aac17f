"""Reads memories and their history."""

from collections.abc import Sequence

from pydantic import TypeAdapter

from engram.domain.access.end_users import require_own
from engram.domain.access.permissions import Capability
from engram.domain.errors import Ambiguous, InvalidState, NotFound, StaleVersion
from engram.domain.ids import is_short_id
from engram.domain.memories.drafts import MemoryFilter
from engram.domain.memories.memory import Citation, Evidence, Memory, Promotion, Revision, Status
from engram.domain.pages import DEFAULT_PAGE_SIZE, Cursor, Page, PageSize, page_of, read_cursor
from engram.domain.quoting import quoted
from engram.domain.values import Id, Moment
from engram.service.gate import Caller, operation
from engram.store.database import Graph
from engram.store.knowledge import entity_lookup
from engram.store.memories import history, listing, memories, short_ids

HISTORY_LENGTH = 200
_PREVIEW_CHARS = 80
_POSITION = TypeAdapter(tuple[Moment, Id])


@operation("memory.get", Capability.READ)
async def get_many(caller: Caller, ids: Sequence[Id]) -> dict[str, Memory]:
    return await memories.get(caller.graph, ids)


async def get(caller: Caller, id: str) -> Memory | None:
    """`id` may be a short one, as the tools and a COMPACT context show."""
    if not is_short_id(id):
        return (await get_many(caller, [id])).get(id)
    fitting = await get_many(caller, await short_ids.expanded(caller.graph, id))
    if len(fitting) > 1:
        choices = (f"{it.id} {quoted(it.text[:_PREVIEW_CHARS])}" for it in fitting.values())
        raise Ambiguous(f"id: {id} fits several. Give one of: {', '.join(choices)}", field="id")
    return next(iter(fitting.values()), None)


@operation("memory.list", Capability.READ)
async def page(
    caller: Caller,
    filter: MemoryFilter,
    first: PageSize = DEFAULT_PAGE_SIZE,
    after: Cursor | None = None,
) -> Page[Memory]:
    """Newest first."""
    where = await _conditions(caller, filter)
    found = await listing.page(caller.graph, where, read_cursor(after, _POSITION), first + 1)
    return page_of(found, first, lambda memory: (memory.created_at, memory.id))


@operation("memory.count", Capability.READ)
async def count(caller: Caller, filter: MemoryFilter) -> int:
    where = await _conditions(caller, filter)
    return await listing.count(caller.graph, where)


@operation("memory.revisions", Capability.READ)
async def revisions(caller: Caller, ids: Sequence[Id]) -> dict[str, list[Revision]]:
    return await history.revisions(caller.graph, ids, HISTORY_LENGTH)


@operation("memory.embedding", Capability.READ)
async def embeddings(
    caller: Caller, versions: Sequence[tuple[Id, int]]
) -> dict[tuple[str, int], tuple[float, ...]]:
    return await history.vectors(caller.graph, versions)


@operation("memory.promotions", Capability.READ)
async def promotions(caller: Caller, ids: Sequence[Id]) -> dict[str, list[Promotion]]:
    return await history.events(caller.graph, Promotion, ids, HISTORY_LENGTH)


@operation("memory.evidence", Capability.READ)
async def evidence(caller: Caller, ids: Sequence[Id]) -> dict[str, list[Evidence]]:
    return await history.events(caller.graph, Evidence, ids, HISTORY_LENGTH)


@operation("memory.citations", Capability.READ)
async def citations(caller: Caller, ids: Sequence[Id]) -> dict[str, list[Citation]]:
    return await history.events(caller.graph, Citation, ids, HISTORY_LENGTH)


async def existing(
    graph: Graph, id: str, *statuses: Status, version: int | None = None, field: str = "id"
) -> Memory:
    """The memory that an operation is about to change, if it is still as the caller expects."""
    memory = (await memories.get(graph, [id])).get(id)
    if memory is None:
        raise NotFound(f"{field}: there is no such memory", field=field)
    require_own(graph.user, memory.user, field)
    if version not in (None, memory.version):
        raise StaleVersion(
            f"{memory.updated_by.name} has changed this memory since you read it.{_fate(memory)}",
            field="expectedVersion",
        )
    if statuses and memory.status not in statuses:
        wanted = " or ".join(statuses)
        raise InvalidState(f"The memory is {memory.status}, and must be {wanted}.", field=field)
    return memory


def _fate(memory: Memory) -> str:
    state = "" if memory.status is Status.ACTIVE else f"{memory.status.lower()}, "
    return f" It is now {state}at version {memory.version}."


async def _conditions(caller: Caller, filter: MemoryFilter) -> listing.Conditions:
    wanted = await entity_lookup.following_merges(caller.graph, filter)
    return listing.conditions(wanted, caller.actor.policy, caller.now())
