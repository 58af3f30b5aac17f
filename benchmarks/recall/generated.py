"""Times recall among more memories than are stored, in turns with recall among 10,000.

Storing a million takes hours, and a recall asks Neo4j only for its log. So this runs servers
on the store of 10,000, in one process, and adds generated memories to their search indexes alone.
"""

import argparse
import asyncio
import gc
import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from datetime import datetime
from functools import cache, partial
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from neo4j.vector import Vector
from numpy.typing import NDArray
from uvicorn.loops.auto import auto_loop_factory

from benchmarks import corpus
from benchmarks.corpus import Vectors
from benchmarks.harness import Client, Timing, filled_store, in_turns, print_table, seconds
from benchmarks.recall.mem0_baseline import USER, Mem0, on_pgvector
from benchmarks.recall.quality import recall
from engram.domain.ids import new_id
from engram.domain.recall.terms import index_terms
from engram.server.private_database import with_database
from engram.server.startup import open_server
from engram.service.gate import Caller, authenticate
from engram.service.recall.search_indexes import current_index
from engram.service.settings import ServerSettings, Settings
from engram.store.memories import memories
from engram.store.search_index.index import SearchIndex

STORED = 10_000
DISTINCT = 50_000
NOISE = 0.02
"""For each component. A generated vector then has a cosine of 0.93 with its text's own."""

Generated = Iterator[tuple[str, NDArray[np.float32]]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="+", help="Such as 100000 1000000.")
    parser.add_argument("--mem0", type=Path, help="Compare the first size with mem0 on pgvector.")
    options = parser.parse_args()
    with (
        asyncio.Runner(loop_factory=auto_loop_factory()) as runner,
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, NEO4J_URI=""),
        ExitStack() as stack,
    ):
        vectors, mem0 = Vectors(runner), None
        texts = corpus.filler(DISTINCT)
        generate = partial(_generated, texts, vectors.of_documents(texts))
        if options.mem0:
            size = options.sizes[0]
            mem0 = stack.enter_context(on_pgvector(options.mem0, vectors))
            mem0.add_in_bulk(USER, *_as_table(islice(generate(), size)))
        data_dir = shutil.copytree(filled_store(STORED), Path(folder, "data"))
        server = ServerSettings(data_dir=data_dir, port=0, search_index_mb=100_000)
        with with_database(Settings(server=server)) as settings:
            runner.run(compare(settings, [STORED, *options.sizes], generate, mem0))


def _generated(texts: list[str], vectors: NDArray[np.float32]) -> Generated:
    """The texts over and over, with other noise on their vectors each time."""
    rng = np.random.default_rng(0)
    while True:
        for text, vector in zip(texts, vectors, strict=True):
            yield text, vector + NOISE * rng.standard_normal(len(vector), np.float32)


def _as_table(rows: Generated) -> tuple[dict[str, str], NDArray[np.float32]]:
    texts, vectors = zip(*rows, strict=True)
    return {str(number): text for number, text in enumerate(texts)}, np.stack(vectors)


async def compare(
    settings: Settings, sizes: list[int], generate: Callable[[], Generated], mem0: Mem0 | None
) -> None:
    clocks, megabytes = {}, {}
    async with AsyncExitStack() as stack:
        for size in sizes:
            client, owner = await stack.enter_async_context(_serving(settings))
            while (index := await current_index(owner)) is None:  # noqa: ASYNC110
                await asyncio.sleep(0.2)
            rows = islice(generate(), STORED, size)
            before = psutil.Process().memory_info().rss - index.size
            _pad(owner, index, rows)
            name = f"Engram, {size:,}"
            megabytes[name] = f"{(psutil.Process().memory_info().rss - before) / 1e6:.0f}"
            clocks[name] = partial(seconds, recall, client)
        if mem0:
            clocks[f"{mem0.name}, {sizes[1]:,}"] = partial(mem0.seconds, USER)
        gc.freeze()
        timings = await asyncio.to_thread(measure, clocks)
    first = next(iter(timings.values())).p50
    print_table(
        ["", "p50, ms", "p95, ms", "The p50 as a multiple of the first", "The index, MB"],
        [
            [
                name,
                f"{it.p50:.1f}",
                f"{it.p95:.1f}",
                f"{it.p50 / first:.2f}",
                megabytes.get(name, ""),
            ]
            for name, it in timings.items()
        ],
    )


def measure(clocks: dict[str, Callable[[str], float]]) -> dict[str, Timing]:
    """No question is asked twice, since the servers share this process's caches."""
    questions = iter(corpus.questions(300 * len(clocks)))
    asking = {name: lambda _, clock=clock: clock(next(questions)) for name, clock in clocks.items()}
    in_turns(asking, range(100))
    return in_turns(asking, range(200))


@asynccontextmanager
async def _serving(settings: Settings) -> AsyncIterator[tuple[Client, Caller]]:
    async with open_server(settings) as server, asyncio.TaskGroup() as group:
        group.create_task(server.run())
        key = server.credentials.owner_key
        try:
            yield Client(server.url, key), await authenticate(server.runtime, key)
        finally:
            server.http.should_exit = True


def _pad(owner: Caller, index: SearchIndex, rows: Generated) -> None:
    [model] = index.get(owner.graph, index.ids_of([0])).values()
    stored = memories.properties(owner.graph, model) | {"entities": []}
    stored = {k: v.isoformat() if isinstance(v, datetime) else v for k, v in stored.items()}
    standing = [model.memory_class, model.weight, model.base_confidence]
    times, terms_of = [int(model.created_at.timestamp())] * 2, cache(index_terms)
    for text, vector in rows:
        id, terms = new_id("mem"), terms_of(text).encode().decode()  # A text of its own.
        entry = [id, terms, *standing, *times, None, [], [], []]
        index.add_memory(owner.graph, entry, stored | {"id": id, "content": text}, Vector(vector))


if __name__ == "__main__":
    main()
