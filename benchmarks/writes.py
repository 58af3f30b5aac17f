"""Measures idle memory, and single and batched writes against their floors or another checkout.

python -m benchmarks.writes [--small] [--only floors|clients] [--against CHECKOUT]
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from subprocess import PIPE

from benchmarks import corpus, releases
from benchmarks.harness import (
    Client,
    Engram,
    in_turns,
    print_table,
    seconds,
    serving,
)
from benchmarks.releases import STORED
from engram.credentials import Credentials
from engram.domain import limits
from engram.domain.recall.terms import index_terms
from engram.providers.embedder_factory import open_embedder
from engram.providers.embeddings import Embedder
from engram.providers.settings import EmbeddingSettings

WRITE = "mutation ($input: MemoryInput!) { memoryWrite(input: $input) { memory { id } } }"
WRITE_MANY = """mutation ($inputs: [MemoryInput!]!) {
  memoriesWrite(inputs: $inputs) { results { memory { id } } }
}"""
BARE_COMMIT = """CYPHER 25
CREATE (m:AgentMemory {workspaceId: 'floor', id: $text, content: $text, terms: $terms})
WITH m CALL db.create.setNodeVectorProperty(m, 'embedding', $vector)"""

TIMED_WRITES = """
import json, sys, time
from engram import Engram
with Engram() as engram:
    for text in map(json.loads, sys.stdin):
        began = time.perf_counter()
        engram.write(text)
        print(time.perf_counter() - began)
"""

CLIENTS = 16
IDLE_SECONDS = 20
BATCHES = 8
"""The first three warm the JVM."""
Row = list[str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="Only try that it runs.")
    parser.add_argument("--only", choices=["floors", "clients"])
    releases.add_option(parser)
    arguments = parser.parse_args()
    if arguments.only != "clients":
        _against_floors(arguments.small)
    if arguments.only != "floors":
        _from_clients(releases.checkouts(arguments.against), 32 if arguments.small else 320)


def _against_floors(small: bool) -> None:
    rows = []
    with serving(memories=STORED) as engram, asyncio.Runner() as runner:
        time.sleep(0 if small else IDLE_SECONDS)
        idle = engram.resident_megabytes()
        rows.append(["Idle memory, with Neo4j", "under 1,000 MB", f"{idle:.0f} MB"])
        embedder = runner.run(open_embedder(EmbeddingSettings()))
        count = 20 if small else 300
        texts = corpus.filler(STORED + 4 * count + BATCHES * limits.BATCH)[STORED:]
        rows += _single_writes(engram, runner, embedder, texts[: 4 * count])
        rows += _batches(
            engram, runner, embedder, texts[4 * count :], 40 if small else limits.BATCH
        )
    print_table(["Measure", "Target", "Result"], rows)


def _from_clients(checkouts: Mapping[str, Path], count: int) -> None:
    """The servers run side by side and take turns. Only the last of three rounds counts."""
    texts = iter(corpus.filler(STORED + 15 * count)[STORED:])
    with ExitStack() as stack:
        servers, clocks = [], {}
        for name, checkout in checkouts.items():
            data_dir = stack.enter_context(releases.filled_folder(checkout))
            servers.append(stack.enter_context(releases.server_of(checkout, data_dir)).credentials)
            clocks[name] = stack.enter_context(_python_client(checkout, servers[-1]))
        for _ in range(3):
            own, *shared = (list(islice(texts, size)) for size in (count // 4, count, count))
            people = [_rate(it.url, it.owner_key, shared[0]) for it in servers]
            agents = [_rate(it.url, it.agent_key, shared[1]) for it in servers]
            timings = in_turns(clocks, own).values()
    measures = {
        "An agent's write through the Python client, p50 in ms": [it.p50 for it in timings],
        f"Single writes a second, from {CLIENTS} clients with a person's key": people,
        "The same with an agent's key": agents,
    }
    print_table(
        releases.header("Measure", checkouts),
        ([it, *(f"{n:.1f}" for n in ns), *releases.ratio(ns)] for it, ns in measures.items()),
    )


@contextmanager
def _python_client(checkout: Path, server: Credentials) -> Iterator[Callable[[str], float]]:
    """Times a write by that checkout's own client, which asks for near matches too."""
    environment = os.environ | {"ENGRAM_URL": server.url, "ENGRAM_KEY": server.agent_key}
    command = [sys.executable, "-u", "-c", TIMED_WRITES]
    with subprocess.Popen(
        command, cwd=checkout, env=environment, stdin=PIPE, stdout=PIPE, text=True
    ) as client:

        def clock(text: str) -> float:
            print(json.dumps(text), file=client.stdin, flush=True)
            return float(client.stdout.readline())

        yield clock


def _rate(url: str, key: str, texts: list[str]) -> float:
    def work(first: int) -> None:
        with closing(Client(url, key)) as client:
            for text in texts[first::CLIENTS]:
                _write(client, text)

    with ThreadPoolExecutor(CLIENTS) as threads:
        return len(texts) / seconds(lambda: list(threads.map(work, range(CLIENTS))))


def _write(client: Client, text: str) -> None:
    client.run(WRITE, input={"content": text})


def _single_writes(
    engram: Engram, runner: asyncio.Runner, embedder: Embedder, texts: list[str]
) -> Iterator[Row]:
    person, agent = engram.client(), engram.client(engram.credentials.agent_key)
    with engram.bolt() as session:

        def floor(text: str) -> None:
            [vector] = runner.run(embedder.embed_documents([text]))
            session.run(BARE_COMMIT, text=text, terms=index_terms(text), vector=vector).consume()

        clocks = {
            "floor": partial(seconds, floor),
            "a person": partial(seconds, _write, person),
            "an agent": lambda text: seconds(_write, agent, f"Also: {text}"),
        }
        quarter = len(texts) // 4
        in_turns(clocks, texts[: 3 * quarter])  # The JVM compiles what it runs often.
        timings = in_turns(clocks, texts[-quarter:])
    bare = timings.pop("floor").p50
    for writer, timing in timings.items():
        result = f"{timing.p50 / bare:.2f} times: {timing.p50:.1f} ms against {bare:.1f}"
        yield [f"One write by {writer}, p50", "2 times an embedding and a bare commit", result]


def _batches(
    engram: Engram, runner: asyncio.Runner, embedder: Embedder, texts: list[str], size: int
) -> Iterator[Row]:
    agent = engram.client(engram.credentials.agent_key)
    embedding, writing = [], []
    for start in range(0, BATCHES * size, size):
        batch = texts[start : start + size]
        embedding.append(size / seconds(runner.run, embedder.embed_documents(batch)))
        inputs = [{"content": text} for text in batch]
        writing.append(size / seconds(agent.run, WRITE_MANY, inputs=inputs))
    ours, theirs = median(writing[-5:]), median(embedding[-5:])
    result = f"{ours / theirs:.0%}: {ours:.0f} a second against {theirs:.0f}"
    yield [f"An agent's batches of {size:,}", "60% of the embedder's rate", result]


if __name__ == "__main__":
    main()
