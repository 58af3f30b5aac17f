"""The order of a conversation's turns."""

from engram.domain.memories.memory import Memory, Scope
from engram.store.database import Graph
from engram.store.memories.memories import load_all


async def latest_turns(graph: Graph, session: str, scope: Scope, count: int) -> list[Memory]:
    """The last turns of any status, oldest first."""
    rows = await graph.run("learning.latest", session=session, scope=scope.key, count=count)
    return load_all(graph, rows)


async def turns_by_key(graph: Graph, session: str, keys: list[str]) -> dict[str | None, Memory]:
    rows = await graph.run("learning.by_key", session=session, keys=keys)
    return {turn.idempotency_key: turn for turn in load_all(graph, rows)}


async def link_turns(graph: Graph, ids: list[str]) -> None:
    """Draw NEXT from each turn to the one after it."""
    await graph.run("learning.join", ids=ids)
