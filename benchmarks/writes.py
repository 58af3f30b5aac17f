"""Measures the start, idle memory, and single and batched writes, each against its floor."""

import argparse
import asyncio
import shutil
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import corpus
from benchmarks.harness import (
    Client,
    Engram,
    bolt,
    filled_store,
    in_turns,
    print_table,
    seconds,
    serving,
    throughput,
)
from engram.domain import limits
from engram.domain.recall.terms import index_terms
from engram.local_neo4j import LocalNeo4j
from engram.providers.embedder_factory import open_embedder
from engram.providers.embeddings import Embedder
from engram.providers.settings import EmbeddingSettings
from engram.server.startup import NEO4J_FOLDER

WRITE = "mutation ($input: MemoryInput!) { memoryWrite(input: $input) { memory { id } } }"
WRITE_MANY = """mutation ($inputs: [MemoryInput!]!) {
  memoriesWrite(inputs: $inputs) { results { memory { id } } }
}"""
BARE_COMMIT = """CYPHER 25
CREATE (m:AgentMemory {workspaceId: 'floor', id: $text, content: $text, terms: $terms})
WITH m CALL db.create.setNodeVectorProperty(m, 'embedding', $vector)"""

STORED = 1000
IDLE_SECONDS = 20
BATCHES = 8
"""The first three warm the JVM."""
Row = list[str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="Only try that it runs.")
    small = parser.parse_args().small
    rows = [_starts(1 if small else 3)]
    with serving(memories=STORED) as engram, asyncio.Runner() as runner:
        time.sleep(0 if small else IDLE_SECONDS)
        idle = engram.resident_megabytes()
        rows.append(["Idle memory, with Neo4j", "under 1,000 MB", f"{idle:.0f} MB"])
        embedder = runner.run(open_embedder(EmbeddingSettings()))
        count = 20 if small else 300
        texts = corpus.filler(STORED + 7 * count + BATCHES * limits.BATCH)[STORED:]
        rows += _single_writes(engram, runner, embedder, texts[: 4 * count])
        rows += _ceiling(engram, texts[4 * count : 7 * count])
        rows += _batches(
            engram, runner, embedder, texts[7 * count :], 40 if small else limits.BATCH
        )
    print_table(["Measure", "Target", "Result"], rows)


def _starts(rounds: int) -> Row:
    times = [(_start_of_engram(), *_start_of_neo4j()) for _ in range(rounds)]
    ours, listening, printing_answer = map(median, zip(*times, strict=True))
    result = (
        f"{ours:.1f} s. Neo4j alone listens at {listening:.1f} and answers at {printing_answer:.1f}"
    )
    return ["Warm start", "Neo4j's own + 5 s", result]


def _start_of_engram() -> float:
    with serving(memories=STORED) as engram:
        return engram.start_seconds


def _start_of_neo4j() -> tuple[float, float]:
    """On the same store, until it listens and until it has answered `RETURN 1`."""
    with tempfile.TemporaryDirectory() as folder:
        home = shutil.copytree(filled_store(STORED) / NEO4J_FOLDER, Path(folder, "home"))
        began = time.perf_counter()
        with LocalNeo4j(home) as server:
            listening = time.perf_counter() - began
            with bolt(server.address) as session:
                session.run("RETURN 1").consume()
            return listening, time.perf_counter() - began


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


def _ceiling(engram: Engram, texts: list[str]) -> Iterator[Row]:
    rate = throughput(engram, _write, texts)
    yield ["Single writes to one workspace, 16 clients", "", f"{rate:.0f} a second"]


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
