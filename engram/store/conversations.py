"""The order of a conversation's turns."""

from engram.domain.memory import Memory
from engram.store.database import Graph
from engram.store.memories import load_all


async def latest(graph: Graph, session: str, count: int) -> list[Memory]:
    """The last turns of any status, oldest first."""
    return load_all(graph, await graph.run("conversations.latest", session=session, count=count))


async def by_key(graph: Graph, session: str, keys: list[str]) -> dict[str | None, Memory]:
    rows = await graph.run("conversations.by_key", session=session, keys=keys)
    return {turn.idempotency_key: turn for turn in load_all(graph, rows)}


async def join(graph: Graph, ids: list[str]) -> None:
    """Draw NEXT from each turn to the one after it."""
    await graph.run("conversations.join", ids=ids)
