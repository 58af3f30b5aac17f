"""Builds the ahead-of-time cache from a run of a throwaway server."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from engram.domain.errors import SetupError
from engram.local_neo4j.aot_cache import build_folder
from engram.local_neo4j.home import ServerAddress
from engram.local_neo4j.jars import jar_paths
from engram.local_neo4j.java import aot_cache_for
from engram.local_neo4j.server import LocalNeo4j
from engram.local_neo4j.settings import LocalNeo4jSettings

BYTES_OF_DISK = 2 * 10**9
BYTES_OF_MEMORY = 2 * 10**9
"""More than a build takes, so that it never takes them from the server that it runs beside."""
_CONTAINER = Path("/sys/fs/cgroup")


def has_aot_cache(settings: LocalNeo4jSettings) -> bool:
    with suppress(OSError):
        return aot_cache_for(settings, jar_paths(settings)).file.exists()
    return False


def build_aot_cache(
    settings: LocalNeo4jSettings, exercise: Callable[[ServerAddress, Path], None]
) -> None:
    """`exercise` sends the usual requests to that server, and may keep files in that folder."""
    with build_folder(settings) as folder:
        if shutil.disk_usage(folder.parent).free < BYTES_OF_DISK:
            raise SetupError(f"It needs {BYTES_OF_DISK / 1e9:g} GB free in {folder.parent}.")
        if _free_memory() < BYTES_OF_MEMORY:
            raise SetupError(f"It needs {BYTES_OF_MEMORY / 1e9:g} GB of free memory.")
        with LocalNeo4j(folder / "neo4j", settings, recording=folder / "recording") as server:
            exercise(server.address, folder)
        server.java.create_aot_cache(folder / "recording")


def _free_memory() -> int:
    """A container has less than its machine, and its server is killed for exceeding that."""
    free: int = psutil.virtual_memory().available
    with suppress(OSError, ValueError):
        limit, used = (int((_CONTAINER / f"memory.{it}").read_text()) for it in ("max", "current"))
        return min(free, limit - used)
    return free
