"""The speed of import and restore against their floors, and how export and restore scale.

`python -m benchmarks.portability [--small]` measures the rates. With `--scale` it exports and
restores stores of 10,000 and 100,000 memories instead, which takes several minutes. With `--pdf` it
imports PDFs of 50 and 500 pages.
Every figure is that of the whole `engram` command, its start included.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import textwrap
import time
from collections.abc import Iterator
from contextlib import aclosing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil

from benchmarks import corpus
from benchmarks.harness import Client, Engram, print_table, seconds, serving
from engram.domain.portability import ExportedMemory, unpack_vector
from engram.domain.recall.terms import index_terms
from engram.formats.export.file_format import read_file
from engram.providers.embedder_factory import open_embedder
from engram.providers.settings import EmbeddingSettings
from tests.support.documents import pdf

BATCH = 500
# The memory's own fields, and what its vector and keyword indexes need. No audit record.
# It goes through the driver as that is shipped.
BARE_INSERT = """
CYPHER 25
UNWIND $rows AS row
CREATE (m:AgentMemory {workspaceId: 'bare', workspaceToken: 'bare0'})
SET m += row.properties
WITH m, row
CALL db.create.setNodeVectorProperty(m, 'embedding', row.vector)
"""
BARE_FIELDS = {"id", "status", "content", "memory_class", "kind", "weight", "source", "created_at"}


class Run(NamedTuple):
    """Peaks are of resident memory, in megabytes. The server's leaves out Neo4j."""

    seconds: float
    server_peak: float
    command_peak: float


def run(engram: Engram, client: Client, *arguments: str | Path) -> Run:
    command = [Path(sys.executable).with_name("engram"), *arguments]
    server_peak = command_peak = 0
    start = time.perf_counter()
    with psutil.Popen(
        [*command, "--url", client.url, "--key", client.key], stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            server_peak = max(server_peak, engram.process.memory_info().rss)
            with suppress(psutil.NoSuchProcess):
                command_peak = max(command_peak, process.memory_info().rss)
            time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"engram {arguments[0]} failed.")
    return Run(time.perf_counter() - start, server_peak / 1e6, command_peak / 1e6)


async def embedding_seconds(texts: list[str]) -> float:
    async with aclosing(await open_embedder(EmbeddingSettings())) as embedder:
        await embedder.embed_documents(texts[:50])
        start = time.perf_counter()
        for first in range(0, len(texts), BATCH):
            await embedder.embed_documents(texts[first : first + BATCH])
        return time.perf_counter() - start


def bare_rows(export: Path) -> Iterator[dict[str, Any]]:
    header, *records = (entry.record for entry in read_file(export))
    for memory in records:
        if isinstance(memory, ExportedMemory):
            fields = memory.model_dump(include=BARE_FIELDS, by_alias=True)
            yield {
                "properties": {**fields, "terms": index_terms(memory.content)},
                "vector": unpack_vector(memory.vector, header.embedding.dimensions),
            }


def bare_seconds(engram: Engram, export: Path) -> float:
    rows = list(bare_rows(export))
    batches = [rows[first : first + BATCH] for first in range(0, len(rows), BATCH)]
    with engram.bolt() as session:
        return seconds(lambda: [session.run(BARE_INSERT, rows=b).consume() for b in batches])


def measure_rates(count: int, folder: Path) -> None:
    texts = corpus.filler(count)
    notes, export = folder / "notes.jsonl", folder / "export.jsonl"
    notes.write_text("".join(json.dumps({"content": text}) + "\n" for text in texts))
    embedding = asyncio.run(embedding_seconds(texts))
    document = folder / "AGENTS.md"
    document.write_text("# Log\n" + "".join(f"- {text}\n" for text in texts))
    titled = asyncio.run(embedding_seconds([f"Log\n{text}" for text in texts]))
    with serving() as engram:
        owner = engram.client()
        first = run(engram, owner.new_workspace(), "import", notes).seconds
        importing = run(engram, owner, "import", notes).seconds
        markdown = run(engram, owner.new_workspace(), "import", document).seconds
        run(engram, owner, "export", export)
        bare = bare_seconds(engram, export)
        restoring = run(engram, owner.new_workspace(), "import", export, "--restore").seconds
    measures = [
        ("Import, against the embedder alone", importing, embedding, "60%"),
        ("Import of Markdown, against the embedder alone", markdown, titled, "60%"),
        ("The first import after a start, while Java compiles", first, embedding, ""),
        ("Restore with vectors, against bare batched Cypher", restoring, bare, "50%"),
    ]
    print_table(
        [f"{count:,} memories", "Per second", "Floor, per second", "Share", "Target"],
        [
            [name, f"{count / took:,.0f}", f"{count / floor:,.0f}", f"{floor / took:.0%}", target]
            for name, took, floor, target in measures
        ],
    )


def measure_pdfs(sizes: list[int], folder: Path) -> None:
    """A page has a heading and four paragraphs of three sentences."""
    sentences, took = iter(corpus.filler(12 * (sizes[0] + sum(sizes)))), {}

    def page(number: int) -> list[str]:
        paragraphs = (" ".join(next(sentences) for _ in range(3)) for _ in range(4))
        lines = (line for text in paragraphs for line in ["", *textwrap.wrap(text, 88)])
        return [f"# Part {number}", *lines]

    with serving() as engram:
        for size in [sizes[0], *sizes]:  # The first run lets Java compile.
            (path := folder / "handbook.pdf").write_bytes(pdf(*map(page, range(size))))
            took[size] = run(engram, engram.client().new_workspace(), "import", path).seconds
    print_table(
        ["Pages", "Seconds", "Times the smallest"],
        [[f"{size}", f"{took[size]:.1f}", f"{took[size] / took[sizes[0]]:.1f}"] for size in sizes],
    )


def measure_scale(sizes: list[int], folder: Path) -> None:
    rows, export = [], folder / "export.jsonl"
    for size in sizes:
        with serving(memories=size) as engram:
            runs = {"Export": run(engram, engram.client(), "export", export)}
        with serving() as engram:
            runs["Restore"] = run(engram, engram.client(), "import", export, "--restore")
        for name, (took, *peaks) in runs.items():
            figures = (f"{took:.1f}", f"{took / size * 1000:.2f}", *(f"{p:.0f}" for p in peaks))
            rows.append([name, f"{size:,}", *figures])
    header = ["", "Memories", "Seconds", "ms per memory", "Server's peak, MB", "Command's peak, MB"]
    print_table(header, sorted(rows, key=lambda row: row[0]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="only show that it runs")
    parser.add_argument("--scale", action="store_true", help="measure growth, not rates")
    parser.add_argument("--pdf", action="store_true", help="measure a PDF's growth, not rates")
    flags = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if flags.scale:
            measure_scale([1_000] if flags.small else [10_000, 100_000], Path(scratch))
        elif flags.pdf:
            measure_pdfs([5, 50] if flags.small else [50, 500], Path(scratch))
        else:
            measure_rates(1_000 if flags.small else 10_000, Path(scratch))
