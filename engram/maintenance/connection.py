"""Finds the Neo4j that a data folder's server uses."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engram.domain.errors import SetupError
from engram.local_neo4j import has_database, running_server
from engram.server.private_database import NEO4J_FOLDER, connected_to, with_database
from engram.service.settings import Settings


def neo4j_home(settings: Settings) -> Path:
    return settings.server.data_dir / NEO4J_FOLDER


def require_data(settings: Settings) -> None:
    if not has_database(neo4j_home(settings)):
        raise SetupError(
            f"There is no data in {settings.server.data_dir}. Name the folder with --data-dir, "
            "or run `engram serve` to begin."
        )


@contextmanager
def reach_database(settings: Settings) -> Iterator[Settings]:
    """Like `with_database`, but it joins a private Neo4j that runs, and never creates one."""
    if not settings.database.uri:
        require_data(settings)
        if running := running_server(neo4j_home(settings)):
            settings = connected_to(running, settings)
    with with_database(settings) as reached:
        yield reached
