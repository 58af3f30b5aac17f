"""Runs this checkout's server, or that of an earlier release for comparison."""

import argparse
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from benchmarks import corpus
from engram.local_neo4j import LocalNeo4jSettings, has_aot_cache
from engram.server.training import train
from engram.service.settings import read_settings
from tests.support.process import ServeProcess

OURS = Path(__file__).resolve().parents[1]
STORED = 1000


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--against", type=Path, metavar="CHECKOUT", help="Also run this checkout's server."
    )


def checkouts(against: Path | None) -> dict[str, Path]:
    return {"This checkout": OURS} | ({"The other": against.resolve()} if against else {})


def require_aot_cache() -> None:
    """A server builds it in the background, which would take the cores from a measurement."""
    if not has_aot_cache(LocalNeo4jSettings()):
        with patch.dict(os.environ, NEO4J_URI=""):
            train(read_settings())


def server_of(checkout: Path, data_dir: Path, **environment: str) -> ServeProcess:
    """The checkout comes first on the path, even before the current folder."""
    usual = {"NEO4J_URI": "", "ENGRAM_NEO4J_AOT_CACHE": "existing"}
    path = {"PYTHONPATH": str(checkout), "PYTHONSAFEPATH": "1"}
    return ServeProcess(data_dir, until="is ready", **usual | path | environment)


@contextmanager
def filled_folder(checkout: Path) -> Iterator[Path]:
    """A throwaway copy of a data folder that this checkout's own server filled, once."""
    kept = corpus.CACHE / f"written-by-{checkout.name}"
    with tempfile.TemporaryDirectory() as folder:
        data_dir = Path(folder, "data")
        if kept.exists():
            shutil.copytree(kept, data_dir)
        else:
            with server_of(checkout, data_dir) as server:
                server.owner.write_many([{"content": text} for text in corpus.filler(STORED)])
            shutil.copytree(data_dir, kept)
        yield data_dir


def ratio(figures: list[float]) -> list[str]:
    """A table's last cell, if there is a second figure to compare the first with."""
    return [f"{figures[0] / figures[1]:.2f}"] if len(figures) == 2 else []


def header(title: str, checkouts: Mapping[str, Path]) -> list[str]:
    return [title, *checkouts, *(["Ratio"] if len(checkouts) == 2 else [])]
