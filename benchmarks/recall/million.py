"""Times a recall among a million memories, in turns with one among 10,000.

Storing a million takes hours. So this opens the store of 10,000 twice, and adds generated memories
to one of the two search indexes alone. Recalls are timed inside the process, without HTTP.
"""

import argparse
import asyncio
import os
import shutil
import tempfile
import time
from datetime import datetime
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil

from benchmarks import corpus
from benchmarks.harness import Timing, filled_store, filled_texts, print_table
from engram.credentials import Credentials
from engram.domain.ids import new_id
from engram.domain.recall.terms import index_terms
from engram.server.startup import with_database
from engram.service.gate import Caller, authenticate
from engram.service.recall import search
from engram.service.recall.search_indexes import current_index
from engram.service.runtime import open_runtime
from engram.service.settings import ServerSettings, Settings
from engram.store.memories import memories
from engram.store.search_index.index import SearchIndex

STORED = 10_000
NOISE = 0.02
"""For each component. A generated vector then has a cosine of 0.93 with its text's own."""
TURN = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="Only try that it runs.")
    stored = 1000 if parser.parse_args().small else STORED
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, NEO4J_URI=""):
        data_dir = shutil.copytree(filled_store(stored), Path(folder, "data"))
        server = ServerSettings(data_dir=data_dir, search_index_mb=4000)
        with with_database(Settings(server=server)) as settings:
            asyncio.run(compare(settings, stored))


async def compare(settings: Settings, stored: int) -> None:
    key = Credentials.read(settings.server.data_dir).owner_key
    async with open_runtime(settings) as one, open_runtime(settings) as another:
        small, large = await authenticate(one, key), await authenticate(another, key)
        await _loaded(small)
        index, before = await _loaded(large), psutil.Process().memory_info().rss
        await _add_generated(large, index, 10 * stored)
        grown = psutil.Process().memory_info().rss - before
        await _in_turns([small, large], corpus.questions(600)[:200])
        few, many = await _in_turns([small, large], corpus.questions(600)[200:])
    print_table(
        ["Measure", "Target", "Result"],
        [
            [f"Among {stored:,}: p50 and p95, ms", "", f"{few.p50:.1f} and {few.p95:.1f}"],
            [f"Among {len(index.rows):,}: the same", "", f"{many.p50:.1f} and {many.p95:.1f}"],
            ["The p50 as a multiple", "3", f"{many.p50 / few.p50:.2f}"],
            ["The process grows by, MB", "", f"{grown / 1e6:.0f}"],
            ["The index counts against its budget, MB", "", f"{index.size / 1e6:.0f}"],
        ],
    )


async def _loaded(caller: Caller) -> SearchIndex:
    while (index := await current_index(caller)) is None:  # noqa: ASYNC110
        await asyncio.sleep(0.2)
    return index


async def _add_generated(caller: Caller, index: SearchIndex, distinct: int) -> None:
    """Each text ten times, with other noise on its vector."""
    [model] = index.get(caller.graph, index.ids_of([0])).values()
    stored = memories.properties(caller.graph, model.replace(title=None)) | {"entities": []}
    stored = {k: v.isoformat() if isinstance(v, datetime) else v for k, v in stored.items()}
    standing = [model.memory_class, model.weight, model.base_confidence]
    times, rng = [int(model.created_at.timestamp())] * 2, np.random.default_rng(0)
    for batch in filled_texts(distinct):
        texts = list(batch.values())
        vectors = await corpus.vectors(texts, caller.runtime.embedder)
        for text, vector in zip(texts, vectors, strict=True):
            terms = index_terms(text).split()
            for noisy in vector + rng.normal(0, NOISE, (10, len(vector))):
                id = new_id("mem")
                entry = [id, " ".join(terms), *standing, *times, None, [], [], []]
                index.add_memory(caller.graph, entry, stored | {"id": id, "content": text}, noisy)


async def _in_turns(callers: list[Caller], questions: list[str]) -> list[Timing]:
    """Each question is asked once."""
    times: list[list[float]] = [[] for _ in callers]
    for number, question in enumerate(questions):
        whose, began = number // TURN % len(callers), time.perf_counter()
        await search.recall(callers[whose], search.RecallRequest(query=question))
        times[whose].append(time.perf_counter() - began)
    return list(map(Timing.of, times))


if __name__ == "__main__":
    main()
