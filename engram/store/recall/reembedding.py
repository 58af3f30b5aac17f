"""Replaces a store's vectors in place. The store remembers how far that has got."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from engram.domain.audit.change_log import Touched
from engram.domain.memories.memory import searchable_text
from engram.store.access import workspaces
from engram.store.audit import change_log
from engram.store.database import Database, Graph, Run
from engram.store.migrations import change_schema
from engram.store.queries import cypher


class Batch(NamedTuple):
    """The texts of some memories and their revisions, by the node that holds each."""

    memory_ids: list[str]
    texts: dict[str, str]


async def count_other_engrams(database: Database) -> int:
    parameters = {"ownUserAgent": database.user_agent}
    [row] = await database.run_on_leader(cypher("maintenance.other_engrams"), parameters)
    return int(row["count"])


async def begin(database: Database, model: str, dimensions: int) -> None:
    parameters = {"model": model, "dimensions": dimensions}
    await database.run_on_leader(cypher("maintenance.begin_reembedding"), parameters)


async def drop_index(database: Database) -> None:
    await change_schema(database, cypher("maintenance.drop_vector_index"))


async def count_following(graph: Graph, after: str) -> int:
    """In this workspace, and in all whose ids follow its own."""
    [row] = await graph.run("maintenance.count_to_reembed", after=after)
    return int(row["count"])


async def following(graph: Graph, after: str, limit: int) -> Batch:
    rows = await graph.run("maintenance.texts_to_reembed", after=after, limit=limit)
    texts = {
        version["element"]: searchable_text(version["title"], version["content"])
        for row in rows
        for version in row["versions"]
    }
    return Batch([row["id"] for row in rows], texts)


async def set_vectors(
    graph: Graph, batch: Batch, vectors: Sequence[Sequence[float]], now: datetime, transaction: Run
) -> None:
    """No memory says anything else afterwards, so this is logged, and not audited."""
    touched = Touched()
    graph = replace(graph, runner=transaction, touched=touched)
    rows = [
        {"element": element, "vector": vector}
        for element, vector in zip(batch.texts, vectors, strict=True)
    ]
    if state := await workspaces.lock(graph):
        await graph.run("maintenance.set_vectors", rows=rows, lastId=batch.memory_ids[-1])
        await change_log.append(graph, touched.entries(state.log_position, now))


async def finish(database: Database) -> None:
    await database.run_on_leader(cypher("maintenance.finish_reembedding"), {})
