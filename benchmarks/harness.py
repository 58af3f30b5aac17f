"""What the benchmarks share: a real `engram serve` process, filled stores, timing and tables.

`python -m benchmarks.harness 10000 100000` builds the filled stores ahead of time.
"""

import asyncio
import http.client
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from unittest.mock import patch
from urllib.parse import urlsplit

import neo4j
import numpy as np
import psutil
from filelock import FileLock
from numpy.typing import NDArray

from benchmarks import corpus, datasets
from engram.credentials import Credentials
from engram.local_neo4j import running_server
from engram.local_neo4j.home import ServerAddress
from engram.server.private_database import NEO4J_FOLDER, with_database
from engram.service.access.bootstrap import ensure_credentials
from engram.service.gate import Caller, authenticate
from engram.service.memories import writing
from engram.service.runtime import open_runtime
from engram.service.settings import ServerSettings, Settings

T = TypeVar("T")

TICKET_SHARE = 10
"""One in this many of a filled store's memories is a ticket."""


class Client:
    """One key's GraphQL calls, over one kept connection. It is for one thread.

    It uses `http.client` because a richer client would take its time from the server's cores.
    """

    def __init__(self, url: str, key: str) -> None:
        self.url, self.key = url, key
        self.user: str | None = None
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=600)

    @property
    def headers(self) -> dict[str, str]:
        usual = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        return usual | ({"Engram-User": self.user} if self.user else {})

    def run(self, document: str, /, **variables: Any) -> Any:
        """Return the value of the document's one root field. Any error is raised."""
        asked = {"query": document, "variables": variables}
        request = json.dumps(asked, ensure_ascii=False).encode()
        try:
            body = self._post(request)
        except (BrokenPipeError, ConnectionResetError):  # The server closes idle connections.
            self.close()
            body = self._post(request)
        [value] = (body.get("data") or {"failed": None}).values()
        if errors := body.get("errors") or (isinstance(value, dict) and value.get("userErrors")):
            raise RuntimeError(errors)
        return value

    def new_workspace(self, name: str = "Benchmark") -> "Client":
        created = self.run(
            "mutation ($name: String!) { workspaceCreate(name: $name) { ownerKey } }", name=name
        )
        return Client(self.url, created["ownerKey"])

    def await_ready(self) -> None:
        with closing(self._connection):
            self._connection.request("GET", "/readyz")
            if self._connection.getresponse().status != 200:
                raise RuntimeError("The server is not ready.")

    def searches_by_index(self) -> float:
        self._connection.request("GET", "/metrics")
        page = self._connection.getresponse().read().decode()
        count = re.search(r'^engram_searches_total\{by="index"\} (.+)', page, re.MULTILINE)
        return float(count[1]) if count else 0

    def close(self) -> None:
        self._connection.close()

    def _post(self, request: bytes) -> Any:
        self._connection.request("POST", "/graphql", request, self.headers)
        return json.load(self._connection.getresponse())


@dataclass(frozen=True)
class Engram:
    """A running server. Its credentials are those of the workspace that holds the filler."""

    data_dir: Path
    credentials: Credentials
    process: psutil.Process
    start_seconds: float
    """From the command until `/readyz` answered."""

    def client(self, key: str | None = None) -> Client:
        return Client(self.credentials.url, key or self.credentials.owner_key)

    def bolt(self) -> AbstractContextManager[neo4j.Session]:
        """A session on the server's own Neo4j, for the bare queries that set a floor."""
        return bolt(running_server(self.data_dir / NEO4J_FOLDER))

    def await_index(self) -> None:
        """Until the search index has loaded the filler's workspace, Neo4j answers."""
        with closing(self.client()) as client:
            before = client.searches_by_index()
            while client.searches_by_index() == before:
                time.sleep(0.5)
                client.run('{ recall(query: "Is it loaded?") { lowConfidence } }')

    def resident_megabytes(self) -> float:
        """Of the server and all that it started, Neo4j included."""
        processes = [self.process, *self.process.children(recursive=True)]
        return sum(process.memory_info().rss for process in processes) / 1e6


@contextmanager
def bolt(address: ServerAddress) -> Iterator[neo4j.Session]:
    auth = (address.username, address.password)
    with (
        neo4j.GraphDatabase.driver(address.uri, auth=auth, telemetry_disabled=True) as driver,
        driver.session(notifications_min_severity="OFF") as session,
    ):
        yield session


@contextmanager
def serving(
    *flags: str, memories: int = 0, store: Path | None = None, env: Mapping[str, str] = {}
) -> Iterator[Engram]:
    """Run `engram serve` on a throwaway copy of `store` or `filled_store(memories)`, or on none."""
    with tempfile.TemporaryDirectory() as folder:
        data_dir = Path(folder, "data")
        if store or memories:
            shutil.copytree(store or filled_store(memories), data_dir)
        command = [Path(sys.executable).with_name("engram"), "serve", "--data-dir", data_dir]
        # A developer's own settings must not point a benchmark at real data.
        inherited = {name: v for name, v in os.environ.items() if not name.startswith("NEO4J_")}
        inherited["ENGRAM_NEO4J_AOT_CACHE"] = "existing"  # A build would take the cores.
        log, began = Path(folder, "log"), time.perf_counter()
        with (
            log.open("w") as errors,
            subprocess.Popen(
                [*command, "--port", "0", *flags],
                env={**inherited, "PYTHONUNBUFFERED": "1", **env},
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            ) as server,
        ):
            try:
                if not any("is ready" in line for line in server.stdout):
                    raise RuntimeError(f"The server did not start:\n{log.read_text()}")
                credentials = Credentials.read(data_dir)
                Client(credentials.url, "").await_ready()
                took = time.perf_counter() - began
                yield Engram(data_dir, credentials, psutil.Process(server.pid), took)
            finally:
                server.terminate()
                server.communicate()


def filled_texts(memories: int) -> list[dict[str, str]]:
    """Batches of texts by external id: filler and tickets, and the team facts among them."""
    tickets = corpus.tickets(memories // TICKET_SHARE)
    filler = {f"filler-{n}": text for n, text in enumerate(corpus.filler(memories - len(tickets)))}
    blocks = [
        dict(items[start : start + corpus.BLOCK])
        for items in (list(filler.items()), list(tickets.items()))
        for start in range(0, len(items), corpus.BLOCK)
    ]
    facts = list(datasets.team().texts.items())
    spread = [dict(facts[start :: len(blocks)]) for start in range(len(blocks))]
    return [batch for pair in zip(spread, blocks, strict=True) for batch in pair if batch]


def filled_store(memories: int) -> Path:
    """A cached data folder that holds `filled_texts(memories)`."""

    async def fill(owner: Caller) -> None:
        for batch in filled_texts(memories):
            vectors = await corpus.vectors(list(batch.values()), owner.runtime.embedder)
            drafts = [{"content": text, "externalId": id} for id, text in batch.items()]
            await write_embedded(owner, drafts, vectors)

    return cached_store(f"store-{memories}", fill)


def cached_store(name: str, fill: Callable[[Caller], Awaitable[None]]) -> Path:
    """A data folder that `fill` wrote as its owner. Delete it to have it rebuilt."""
    folder = corpus.CACHE / name
    corpus.CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            print(f"Building {folder}, once.", file=sys.stderr)
            unfinished = folder.with_suffix(".part")
            shutil.rmtree(unfinished, ignore_errors=True)
            with patch.dict(os.environ, NEO4J_URI=""):
                private = Settings(server=ServerSettings(data_dir=unfinished))
            with with_database(private) as settings:
                asyncio.run(_as_owner(settings, fill))
            unfinished.rename(folder)
    return folder


async def write_embedded(
    owner: Caller, drafts: Sequence[Mapping[str, Any]], vectors: NDArray[np.float32]
) -> None:
    with patch.object(owner.runtime.embedder, "embed_documents", return_value=vectors.tolist()):
        await writing.write_many(owner, drafts)


async def _as_owner(settings: Settings, work: Callable[[Caller], Awaitable[None]]) -> None:
    async with open_runtime(settings) as runtime:
        await work(await authenticate(runtime, (await ensure_credentials(runtime, "")).owner_key))


class Timing(NamedTuple):
    """In milliseconds."""

    p50: float
    p95: float

    @classmethod
    def of(cls, seconds: Sequence[float]) -> "Timing":
        return cls(statistics.median(seconds) * 1000, float(np.percentile(seconds, 95)) * 1000)


def seconds(action: Callable[..., object], *arguments: Any, **named: Any) -> float:
    start = time.perf_counter()
    action(*arguments, **named)
    return time.perf_counter() - start


def timed(action: Callable[[T], object], items: Iterable[T]) -> Timing:
    return Timing.of([seconds(action, item) for item in items])


def in_turns(
    clocks: Mapping[str, Callable[[T], float]], items: Sequence[T], turn: int = 20
) -> dict[str, Timing]:
    """Each clock returns an item's seconds. They take turns, so a busy moment slows them all."""
    times: dict[str, list[float]] = {name: [] for name in clocks}
    for start in range(0, len(items), turn):
        for name, clock in clocks.items():
            times[name] += map(clock, items[start : start + turn])
    return {name: Timing.of(each) for name, each in times.items()}


def throughput(
    engram: Engram, action: Callable[[Client, T], object], items: Sequence[T], clients: int = 16
) -> float:
    """Items a second, when `clients` threads share them."""

    def work(first: int) -> None:
        with closing(engram.client()) as client:
            for item in items[first::clients]:
                action(client, item)

    with ThreadPoolExecutor(clients) as threads:
        return len(items) / seconds(lambda: list(threads.map(work, range(clients))))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown. A short row's last cells are empty."""
    for row in (header, ["---"] * len(header), *rows):
        cells = (str(cell) for cell, _ in zip_longest(row, header, fillvalue=""))
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


if __name__ == "__main__":
    for size in sys.argv[1:]:
        print(filled_store(int(size)))
