"""mem0 on two of its stores, from the environment that install_mem0.sh builds.

`python -m benchmarks.recall.mem0_baseline FOLDER 10000` fills pgvector ahead of time.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.corpus import CACHE, Vectors
from benchmarks.harness import filled_texts
from engram.providers.settings import EmbeddingSettings

USER = "filler"


@dataclass(frozen=True)
class Mem0:
    name: str
    worker: subprocess.Popen[str]
    vectors: Vectors
    folder: Path

    def add(self, user: str, texts: dict[str, str]) -> None:
        vectors_file = self.folder / "vectors.npy"
        np.save(vectors_file, self.vectors.of_documents(texts.values()))
        self.call("add", user=user, texts=texts, vectors_file=str(vectors_file))

    def add_in_bulk(self, user: str, texts: dict[str, str], vectors: NDArray[np.float32]) -> None:
        """For pgvector."""
        np.save(vectors_file := self.folder / "vectors.npy", vectors)
        self.call("add_in_bulk", user=user, texts=texts, vectors_file=str(vectors_file))

    def search(self, user: str, query: str) -> list[str]:
        return self.call("search", user=user, query=query)

    def seconds(self, user: str, query: str) -> float:
        """How long a search takes, as timed in mem0's own process."""
        return self.call("seconds", user=user, queries=[query], threads=0)

    def throughput(self, user: str, queries: list[str], clients: int) -> float:
        return len(queries) / self.call("seconds", user=user, queries=queries, threads=clients)

    def call(self, method: str, **arguments: Any) -> Any:
        print(json.dumps([method, arguments]), file=self.worker.stdin, flush=True)
        if answer := self.worker.stdout.readline():
            return json.loads(answer)
        raise RuntimeError(f"mem0 stopped:\n{(self.folder / 'log').read_text()[-2000:]}")


@contextmanager
def on_qdrant(environment: Path, vectors: Vectors) -> Iterator[Mem0]:
    """Its default store, empty."""
    with tempfile.TemporaryDirectory() as folder:
        store = {"provider": "qdrant", "config": {"path": folder}}
        with _worker("embedded Qdrant", environment, vectors, store) as mem0:
            yield mem0


@contextmanager
def on_pgvector(environment: Path, vectors: Vectors, memories: int = 0) -> Iterator[Mem0]:
    """As mem0 sets it up, with HNSW and keywords. `USER` has `filled_texts(memories)`."""
    cached = CACHE / f"pgvector-{memories}"
    with _postgres(environment, cached if memories else None) as address:
        store = {"provider": "pgvector", "config": {"connection_string": address}}
        with _worker("pgvector", environment, vectors, store) as mem0:
            if memories and not cached.exists():
                batches = filled_texts(memories)
                embedded = np.concatenate([vectors.of_documents(it.values()) for it in batches])
                texts = {id: text for batch in batches for id, text in batch.items()}
                mem0.add_in_bulk(USER, texts, embedded)
            yield mem0


@contextmanager
def _worker(name: str, environment: Path, vectors: Vectors, store: dict) -> Iterator[Mem0]:
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        variables = {
            "MEM0_TELEMETRY": "False",
            "MEM0_DIR": folder,
            "ORT_DISABLE_TELEMETRY": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "FASTEMBED_CACHE_PATH": str(EmbeddingSettings().cache_dir),
        }
        with subprocess.Popen(
            [environment / "bin/python", "-P", Path(__file__).with_name("mem0_worker.py")],
            env=os.environ | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        ) as worker:
            mem0 = Mem0(name, worker, vectors, Path(folder))
            embedder = vectors.embedder
            mem0.call("open", model=embedder.model, dimensions=embedder.dimensions, store=store)
            mode = "hybrid" if mem0.call("has_keywords") else "vectors only"
            yield replace(mem0, name=f"mem0 ({name}, {mode})")


@contextmanager
def _postgres(environment: Path, cached: Path | None) -> Iterator[str]:
    """A throwaway server that listens only on a socket in its own folder.

    It starts from a copy of `cached`, or else leaves its data there.
    """
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data")

        def run(program: str, *arguments: str) -> None:
            command = [environment / "bin" / program, "-D", data, *arguments]
            subprocess.run(command, user=user, cwd=folder, stdout=subprocess.DEVNULL, check=True)

        if cached and cached.exists():
            shutil.copytree(cached, data)
        for path in (folder, *Path(folder).rglob("*")) if user else ():
            shutil.chown(path, user)
        if not data.exists():
            run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8")
        room = "-c shared_buffers=1GB -c maintenance_work_mem=1GB"  # It all stays in memory.
        run("pg_ctl", "start", "--log=log", "-o", f"-c listen_addresses='' -k {folder} {room}")
        try:
            yield f"dbname=postgres user=postgres host={folder}"
        finally:
            run("pg_ctl", "stop", "--mode=fast", "--timeout=600")
        if cached and not cached.exists():
            shutil.move(data, cached)


if __name__ == "__main__":
    with asyncio.Runner() as runner:
        for size in sys.argv[2:]:
            with on_pgvector(Path(sys.argv[1]), Vectors(runner), int(size)) as filled:
                print(f"{filled.name}: {size} memories")
