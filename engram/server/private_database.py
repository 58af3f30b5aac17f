"""Gives a server its Neo4j. It imports little, so that Java starts as early as it can."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from pydantic import SecretStr

from engram.local_neo4j import LocalNeo4j, ServerAddress
from engram.service.settings import Settings
from engram.store.settings import PrivateDatabaseSettings

NEO4J_FOLDER = "neo4j"


@contextmanager
def with_database(
    settings: Settings, meanwhile: Callable[[], None] | None = None
) -> Iterator[Settings]:
    """Settings that name a running Neo4j: the outside one, or else the data folder's own.

    `meanwhile` is called while that one starts.
    """
    if settings.database.uri:
        yield settings
        return
    with LocalNeo4j(settings.server.data_dir / NEO4J_FOLDER, meanwhile=meanwhile) as neo4j:
        yield connected_to(neo4j.address, settings)


def connected_to(private: ServerAddress, settings: Settings) -> Settings:
    database = PrivateDatabaseSettings(
        uri=private.uri,
        username=private.username,
        password=SecretStr(private.password),
        database=None,
        folder=settings.server.data_dir / NEO4J_FOLDER,
    )
    return replace(settings, database=database)
