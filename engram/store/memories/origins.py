"""Finds imported memories, and stores where they stand in their files."""

from collections.abc import Iterable

from engram.domain.memories.memory import Memory
from engram.store.database import Graph
from engram.store.memories import memories

_PROPERTIES = ("id", "idempotencyKey", "origins", "originSources")


async def with_keys(graph: Graph, keys: Iterable[str]) -> list[Memory]:
    return memories.load_all(graph, await graph.run("origins.with_keys", keys=list(keys)))


async def within(graph: Graph, source: str, key_prefix: str) -> list[Memory]:
    """The active and waiting memories of a file, or of a folder's files."""
    folder = f"{source.rstrip('/')}/"
    rows = await graph.run("origins.within", source=source, folder=folder, keyPrefix=key_prefix)
    return memories.load_all(graph, rows)


async def saying(
    graph: Graph, sources: Iterable[str], contents: Iterable[str], key_prefix: str
) -> list[Memory]:
    """Those of these files that have one of these contents, whatever their status."""
    wanted = {"sources": list(sources), "contents": list(contents), "keyPrefix": key_prefix}
    return memories.load_all(graph, await graph.run("origins.saying", **wanted))


async def save(graph: Graph, located: Iterable[Memory]) -> None:
    """Store origins and keys, which change without a new version."""
    stored = (memories.properties(graph, memory) for memory in located)
    rows = [{name: values[name] for name in _PROPERTIES} for values in stored]
    await graph.run("origins.save", rows=rows)
