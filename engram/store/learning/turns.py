"""The order of a conversation's turns."""

from datetime import datetime

from engram.domain import limits
from engram.domain.memories.memory import Memory, Scope
from engram.store.database import Graph
from engram.store.memories.memories import load_all


async def latest_turns(graph: Graph, session: str, scope: Scope, count: int) -> list[Memory]:
    """The last turns of any status, oldest first."""
    return await _turns(graph, "learning.latest", session, scope, count=count)


async def before(graph: Graph, session: str, scope: Scope, index: int, count: int) -> list[Memory]:
    """The active turns just before an index, oldest first."""
    return await _turns(graph, "learning.before", session, scope, index=index, count=count)


async def after(graph: Graph, session: str, scope: Scope, index: int, count: int) -> list[Memory]:
    """The active turns of this very scope just after an index, oldest first."""
    return await _turns(graph, "learning.after", session, scope, index=index, count=count)


async def learned_from(
    graph: Graph, session: str, scope: Scope, through: int, now: datetime
) -> list[Memory]:
    """The latest active memories that were learned from the turns up to an index, oldest first."""
    wanted = {"index": through, "now": now, "count": limits.PAGE}
    return await _turns(graph, "learning.learned_from", session, scope, **wanted)


async def turns_by_key(graph: Graph, session: str, keys: list[str]) -> dict[str | None, Memory]:
    rows = await graph.run("learning.by_key", session=session, keys=keys)
    return {turn.idempotency_key: turn for turn in load_all(graph, rows)}


async def link_turns(graph: Graph, ids: list[str]) -> None:
    """Draw NEXT from each turn to the one after it."""
    await graph.run("learning.join", ids=ids)


async def _turns(
    graph: Graph, query: str, session: str, scope: Scope, **parameters: object
) -> list[Memory]:
    return load_all(graph, await graph.run(query, session=session, scope=scope.key, **parameters))
