"""Mixed traffic on many workspaces, and recall while a bulk import runs."""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from itertools import cycle, takewhile
from statistics import median
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks import corpus
from benchmarks.harness import (
    Client,
    Engram,
    Timing,
    filled_texts,
    print_table,
    seconds,
    serving,
    timed,
)
from engram.maintenance.connection import reach_database
from engram.service.access import workspaces
from engram.service.gate import authenticate
from engram.service.memories import writing
from engram.service.runtime import open_runtime
from engram.service.settings import Settings, read_settings

RECALL = "query ($query: String!) { recall(query: $query) { hits { memory { id content } } } }"
CONTEXT = "query ($query: String!) { context(query: $query) { text } }"
LIST = "{ memories(first: 20) { nodes { id content entities { name } } } }"
WRITE = """mutation ($input: MemoryInput!) {
  memoryWrite(input: $input) { memory { id } userErrors { code } }
}"""
APPROVE = """mutation ($id: ID!) {
  memoryApprove(id: $id, expectedVersion: 1) { userErrors { code } }
}"""
COUNT = "{ memories { totalCount } }"

QUESTIONS = corpus.questions(300)
SAMPLES = 20
Row = list[str]


class Size(NamedTuple):
    memories: int
    workspaces: int
    clients: int
    minutes: float
    imported: int


FULL = Size(memories=100_000, workspaces=100, clients=32, minutes=10, imported=20_000)
SMALL = Size(memories=1000, workspaces=4, clients=4, minutes=0.5, imported=2000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="Only try that it runs.")
    parser.add_argument("--minutes", type=float, help="Of mixed traffic. 10 by default.")
    parser.add_argument("--workers", default="1")
    arguments = parser.parse_args()
    size = SMALL if arguments.small else FULL
    size = size._replace(minutes=arguments.minutes or size.minutes)

    errors: list[str] = []
    with serving("--workers", arguments.workers, env={"ENGRAM_LOG_LEVEL": "warning"}) as engram:
        with reach_database(read_settings(data_dir=engram.data_dir)) as settings:
            keys = asyncio.run(_fill(settings, size))
        rows = [*_mixed_traffic(engram, keys, size, errors), *_during_import(engram, keys[0], size)]
    print(f"{size.memories:,} memories in {size.workspaces} workspaces\n")
    print_table(["Measure", "Target", "Result"], rows)
    if errors:
        raise SystemExit(f"The first error: {errors[0]}")


async def _fill(settings: Settings, size: Size) -> list[str]:
    """With cached vectors, which saves minutes. Returns each workspace's key."""
    batches = [list(batch.values()) for batch in filled_texts(size.memories)]
    texts, keys = [text for batch in batches for text in batch], []
    async with open_runtime(settings) as runtime:
        vectors = np.concatenate([await corpus.vectors(b, runtime.embedder) for b in batches])
        for number in range(size.workspaces):
            share = slice(number, size.memories, size.workspaces)
            _, key = await workspaces.create_first(runtime, f"Team {number}", "Owner")
            drafts = [{"content": text} for text in texts[share]]
            embedded = vectors[share].tolist()
            with patch.object(runtime.embedder, "embed_documents", return_value=embedded):
                await writing.write_many(await authenticate(runtime, key), drafts)
            keys.append(key)
    return keys


def _text(rng: random.Random) -> str:
    return f"Order {rng.getrandbits(48):x} raised this: {rng.choice(QUESTIONS)}"


def _propose_and_approve(client: Client, rng: random.Random) -> None:
    proposed = client.run(WRITE, input={"content": _text(rng), "propose": True})
    client.run(APPROVE, id=proposed["memory"]["id"])


MIX: dict[str, tuple[int, Callable[[Client, random.Random], object]]] = {
    "recall": (60, lambda client, rng: client.run(RECALL, query=rng.choice(QUESTIONS))),
    "context": (10, lambda client, rng: client.run(CONTEXT, query=rng.choice(QUESTIONS))),
    "list": (10, lambda client, rng: client.run(LIST)),
    "write": (15, lambda client, rng: client.run(WRITE, input={"content": _text(rng)})),
    "propose and approve": (5, _propose_and_approve),
}
"""Each kind of call, with its share in percent."""


def _mixed_traffic(engram: Engram, keys: list[str], size: Size, errors: list[str]) -> Iterator[Row]:
    durations: dict[str, list[float]] = defaultdict(list)
    for _, call in MIX.values():  # Neo4j plans each query once, which is not what is measured.
        call(engram.client(keys[0]), random.Random())
    end = time.monotonic() + 60 * size.minutes

    def work(seed: int) -> None:
        rng, client = random.Random(seed), engram.client()
        while time.monotonic() < end:
            [name] = rng.choices(list(MIX), [share for share, _ in MIX.values()])
            client.key = rng.choice(keys)
            try:
                taken = seconds(MIX[name][1], client, rng)
                durations[name].append(taken)
            except (RuntimeError, OSError, ValueError, HTTPException) as error:
                errors.append(f"{name}: {error!r}")
                client.close()

    memory = []
    with ThreadPoolExecutor(size.clients) as threads:
        finished = threads.map(work, range(size.clients))
        for _ in range(SAMPLES):
            time.sleep(60 * size.minutes / SAMPLES)
            memory.append(_megabytes(engram))
        list(finished)

    calls = sum(map(len, durations.values()))
    traffic = f"{size.clients} clients for {size.minutes:g} minutes"
    yield [traffic, "", f"{calls:,} calls, {calls / size.minutes / 60:.0f} a second"]
    yield ["Errors", "none", str(len(errors) or "none")]
    for name, taken in sorted(durations.items()):
        timing = Timing.of(taken)
        yield [f"{name.capitalize()}, p50 / p95", "", f"{timing.p50:.0f} / {timing.p95:.0f} ms"]
    quarter = SAMPLES // 4
    for name, samples in zip(("Engram", "Neo4j"), zip(*memory, strict=True), strict=True):
        quarters = (median(samples[at : at + quarter]) for at in range(0, SAMPLES, quarter))
        result = ", ".join(f"{megabytes:,.0f}" for megabytes in quarters)
        yield [f"{name}'s memory in each quarter of the run", "flat", f"{result} MB"]


def _megabytes(engram: Engram) -> tuple[float, float]:
    """Of Engram's own processes, and of Neo4j."""
    jvms = (child for child in engram.process.children(recursive=True) if "java" in child.name())
    neo4j = sum(jvm.memory_info().rss for jvm in jvms) / 1e6
    return engram.resident_megabytes() - neo4j, neo4j


def _during_import(engram: Engram, key: str, size: Size) -> Iterator[Row]:
    """The import goes into the very workspace that is being recalled from."""
    client, rng, file = engram.client(key), random.Random(-1), engram.data_dir / "bulk.jsonl"
    lines = (json.dumps({"content": f"Imported. {_text(rng)}"}) for _ in range(size.imported))
    file.write_text("\n".join(lines), encoding="utf-8")

    def recall(question: str) -> None:
        client.run(RECALL, query=question)

    quiet, before = timed(recall, QUESTIONS), client.run(COUNT)
    command = [sys.executable, "-m", "engram", "import", file]
    environment = os.environ | {"ENGRAM_URL": client.url, "ENGRAM_KEY": key}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as importing:
        while client.run(COUNT) == before and importing.poll() is None:
            time.sleep(0.1)
        questions = takewhile(lambda _: importing.poll() is None, cycle(QUESTIONS))
        busy = timed(recall, questions)
    if importing.returncode:
        raise RuntimeError("The import failed.")
    result = f"{busy.p95 / quiet.p95:.1f} times: {busy.p95:.0f} ms against {quiet.p95:.0f}"
    yield [f"Recall p95 during an import of {size.imported:,}", "3 times the quiet p95", result]


if __name__ == "__main__":
    main()
