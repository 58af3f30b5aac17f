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

from benchmarks import corpus
from engram.providers.embeddings import Embedder, EmbeddingSettings


@dataclass(frozen=True)
class Mem0:
    name: str
    worker: subprocess.Popen[str]
    embedder: Embedder
    folder: Path

    async def add(self, user: str, texts: dict[str, str]) -> None:
        vectors_file = self.folder / "vectors.npy"
        np.save(vectors_file, await corpus.vectors(list(texts.values()), self.embedder))
        self.call("add", user=user, texts=texts, vectors_file=str(vectors_file))

    def search(self, user: str, query: str, limit: int = 10) -> tuple[list[str], float]:
        """The keys of the hits, and the seconds that mem0 took, as timed in its own process."""
        return self.call("search", user=user, query=query, limit=limit)

    def call(self, method: str, **arguments: Any) -> Any:
        print(json.dumps([method, arguments]), file=self.worker.stdin, flush=True)
        if answer := self.worker.stdout.readline():
            return json.loads(answer)
        raise RuntimeError(f"mem0 stopped:\n{(self.folder / 'log').read_text()[-2000:]}")


@contextmanager
def both_stores(environment: Path, embedder: Embedder) -> Iterator[list[Mem0]]:
    """Empty stores, as mem0 sets them up: pgvector with HNSW and keywords, and its default."""
    with _postgres(environment) as address, tempfile.TemporaryDirectory() as qdrant:
        pgvector = {"provider": "pgvector", "config": {"connection_string": address}}
        embedded = {"provider": "qdrant", "config": {"path": qdrant}}
        with (
            _worker("pgvector", environment, embedder, pgvector) as first,
            _worker("embedded Qdrant", environment, embedder, embedded) as second,
        ):
            yield [first, second]


@contextmanager
def _worker(name: str, environment: Path, embedder: Embedder, store: dict) -> Iterator[Mem0]:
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
            mem0 = Mem0(name, worker, embedder, Path(folder))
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
