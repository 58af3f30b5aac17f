"""Measures recall's quality and speed through GraphQL, beside mem0's."""

import argparse
import asyncio
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks import datasets
from benchmarks.corpus import Vectors
from benchmarks.harness import print_table, serving
from benchmarks.recall import agent_view, quality, speed
from benchmarks.recall.mem0_baseline import on_pgvector, on_qdrant
from benchmarks.recall.quality import Figure

COMPARED_SIZE = 10_000
LARGE_SIZE = 100_000
SMALL_SIZE = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, help="LoCoMo's JSON file. The first five are used.")
    parser.add_argument("--mem0", type=Path, help="The folder that install_mem0.sh filled.")
    parser.add_argument("--only", choices=["quality", "speed", "large"], help="Run one part.")
    parser.add_argument("--small", action="store_true", help="Only try that it runs.")
    options = parser.parse_args()
    with asyncio.Runner() as runner:
        vectors = Vectors(runner)
        for part in [options.only] if options.only else ["quality", "speed", "large"]:
            figures = list(_measure(part, options, vectors))
            systems = list(dict.fromkeys(system for figure in figures for system in figure.results))
            print_table(
                ["Measure", "Target", *systems],
                [[f.measure, f.target, *(f.results.get(s, "") for s in systems)] for f in figures],
            )


def _measure(part: str, options: argparse.Namespace, vectors: Vectors) -> Iterator[Figure]:
    size = SMALL_SIZE if options.small else LARGE_SIZE if part == "large" else COMPARED_SIZE
    memories = 0 if part == "quality" else size
    with ExitStack() as stack:
        stores = [partial(on_pgvector, memories=memories), *([] if memories else [on_qdrant])]
        baselines = [
            stack.enter_context(on(options.mem0, vectors)) for on in stores if options.mem0
        ]
        engram = stack.enter_context(serving(memories=memories))
        if part != "quality":
            yield from speed.measure(engram, size, baselines, vectors, small=options.small)
            return
        yield from quality.team(engram.client(), baselines)
        for name in datasets.HELD_OUT:
            yield from agent_view.updates(engram.client(), name, small=options.small)
        yield from agent_view.tool_replies(engram.client())
        if options.locomo:
            count = 1 if options.small else 5
            yield from quality.locomo(engram.client(), baselines, options.locomo, count)


if __name__ == "__main__":
    main()
