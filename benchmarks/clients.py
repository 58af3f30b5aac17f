"""What the Python client, MCP and the command line add to a recall.

python -m benchmarks.clients [--small]
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from benchmarks import corpus
from benchmarks.harness import Timing, print_table, seconds, serving
from engram import AsyncEngram, Engram
from engram.client.recall import RECALL
from engram.client.results import Recall
from engram.client.transport.wire import document, selection

RAW = "GraphQL by httpx2, the same fields"
SAME_FIELDS = document("query", RECALL, selection(Recall))
FEW_FIELDS = document("query", RECALL, "{ hits { score memory { id externalId content } } }")
ENGRAM = str(Path(sys.executable).with_name("engram"))
RECALL_COMMAND = "`engram recall`"
HOOK = "`engram hook`, for a prompt"
IMPORT = "`from engram import Engram`"
WARM_UP = 30


async def recall_times(url: str, key: str, questions: Sequence[str]) -> dict[str, Timing]:
    """The ways take turns, so that a slow moment costs them all alike."""
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        headers = {"Authorization": f"Bearer {key}"}
        raw = stack.enter_context(httpx2.Client(base_url=url, headers=headers, timeout=60))
        blocking = stack.enter_context(Engram(url, key))
        waiting = await enter(AsyncEngram(url, key))
        http = await enter(httpx2.AsyncClient(headers=headers, timeout=60))
        over_http = await enter(Client(streamable_http_client(f"{url}/mcp", http_client=http)))
        env = {"ENGRAM_URL": url, "ENGRAM_KEY": key}
        over_stdio = await enter(
            Client(StdioServerParameters(command=ENGRAM, args=["mcp"], env=env))
        )

        async def by_graphql(text: str, query: str) -> object:
            response = raw.post("/graphql", json={"query": text, "variables": {"query": query}})
            return response.json()["data"]["recall"]["hits"]

        async def by_client(query: str) -> object:
            return blocking.recall(query)

        async def by_mcp(client: Client, query: str) -> object:
            return not (await client.call_tool("memory_recall", {"query": query})).is_error

        ways = {
            RAW: partial(by_graphql, SAME_FIELDS),
            "GraphQL by httpx2, three fields a memory": partial(by_graphql, FEW_FIELDS),
            "`Engram`": by_client,
            "`AsyncEngram`": waiting.recall,
            "MCP over HTTP": partial(by_mcp, over_http),
            "MCP over stdio": partial(by_mcp, over_stdio),
        }
        taken, names = defaultdict(list), list(ways)
        for turn, query in enumerate(questions):
            first = turn % len(names)  # The first to ask a question may meet a cold cache.
            for name in names[first:] + names[:first]:
                start = time.perf_counter()
                if not await ways[name](query):
                    raise RuntimeError(f"{name} found nothing.")
                taken[name].append(time.perf_counter() - start)
        return {name: Timing.of(taken[name][WARM_UP:]) for name in names}


def process_times(url: str, key: str, questions: Sequence[str]) -> dict[str, Timing]:
    """In turns, and with compiled bytecode, as after an install."""
    taken = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        env |= {"ENGRAM_URL": url, "ENGRAM_KEY": key, "ENGRAM_DATA_DIR": folder}
        run = partial(subprocess.run, env=env, check=True, capture_output=True, text=True)
        for query in questions:
            event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": query}
            for name, command in {
                RECALL_COMMAND: [ENGRAM, "recall", query],
                HOOK: [ENGRAM, "hook", "claude-code"],
                IMPORT: [sys.executable, "-c", "from engram import Engram"],
            }.items():
                taken[name].append(seconds(partial(run, command, input=json.dumps(event))))
    return {name: Timing.of(times[1:]) for name, times in taken.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true")
    memories, questions, runs = (1000, 30, 3) if parser.parse_args().small else (10_000, 300, 20)
    with serving(memories=memories) as server:
        url, key = server.credentials.url, server.credentials.agent_key
        recalls = asyncio.run(recall_times(url, key, corpus.questions(WARM_UP + questions)))
        processes = process_times(url, key, corpus.questions(1 + runs))

    base = recalls[RAW].p50
    print_table(
        [f"Recall among {memories:,} memories", "p50, ms", "p95, ms", "Times the first", "Target"],
        [
            (
                name,
                f"{p50:.1f}",
                f"{p95:.1f}",
                f"{p50 / base:.2f}",
                "" if "GraphQL" in name else 1.3,
            )
            for name, (p50, p95) in recalls.items()
        ],
    )
    targets = {RECALL_COMMAND: 500 + base, HOOK: processes[RECALL_COMMAND].p50 / 2, IMPORT: 500}
    print_table(
        ["A whole process", "p50, ms", "Target, ms"],
        [(name, f"{it.p50:.0f}", f"{targets[name]:.0f}") for name, it in processes.items()],
    )


if __name__ == "__main__":
    main()
