"""mem0 on two of its stores, from the environment that install_mem0.sh builds."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.corpus import Vectors
from engram.providers.settings import EmbeddingSettings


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
def both_stores(environment: Path, vectors: Vectors) -> Iterator[list[Mem0]]:
    """Empty stores, as mem0 sets them up: pgvector with HNSW and keywords, and its default."""
    with _postgres(environment) as address, tempfile.TemporaryDirectory() as qdrant:
        pgvector = {"provider": "pgvector", "config": {"connection_string": address}}
        embedded = {"provider": "qdrant", "config": {"path": qdrant}}
        with (
            _worker("pgvector", environment, vectors, pgvector) as first,
            _worker("embedded Qdrant", environment, vectors, embedded) as second,
        ):
            yield [first, second]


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
def _postgres(environment: Path) -> Iterator[str]:
    """A throwaway server that listens only on a socket in its own folder."""
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:

        def run(program: str, *arguments: str) -> None:
            command = [environment / "bin" / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, stdout=subprocess.DEVNULL, check=True)

        if user:
            shutil.chown(folder, user)
        run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8")
        run("pg_ctl", "start", "--log=log", "-o", f"-c listen_addresses='' -k {folder}")
        try:
            yield f"dbname=postgres user=postgres host={folder}"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
