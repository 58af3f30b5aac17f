"""Copies a stopped server's graph to and from a file, in the format of `neo4j-admin`."""

from pathlib import Path

from engram.domain.errors import SetupError
from engram.local_neo4j.home import DATABASE, Home
from engram.local_neo4j.java import Java
from engram.local_neo4j.server import LocalNeo4j
from engram.local_neo4j.settings import LocalNeo4jSettings

DUMP_NAME = f"{DATABASE}.dump"
NEEDS_RECOVERY = "Active logical log detected"


def dump_database(home: Path, folder: Path) -> Path:
    """Write the graph in `home` to a file in `folder`, and return that file."""
    try:
        _dump(Home(home), folder)
    except SetupError as error:
        if NEEDS_RECOVERY not in str(error):
            raise
        # The server was killed, and only a start replays its log.
        with LocalNeo4j(home):
            pass
        _dump(Home(home), folder)
    return folder / DUMP_NAME


def load_database(home: Path, folder: Path) -> None:
    """Give `home`, which must have no database yet, the graph that was dumped into `folder`."""
    target = Home(home)
    with target.claim():
        if target.has_database:
            raise SetupError(f"{home} already holds a database.")
        java = Java(target, LocalNeo4jSettings())
        with target.creating_database():
            source = f"--from-path={folder.resolve()}"
            java.run_admin("database", "load", DATABASE, source, purpose="load the dump")


def _dump(home: Home, folder: Path) -> None:
    with home.claim():
        target = f"--to-path={folder.resolve()}"
        Java(home, LocalNeo4jSettings()).run_admin(
            "database", "dump", DATABASE, target, purpose="dump its data"
        )
