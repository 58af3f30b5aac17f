"""One real Neo4j and one real server serve all tests. Each test has a workspace of its own."""

import os
from datetime import timedelta

import pytest

from engram.local_neo4j import LocalNeo4j
from engram.service.settings import ServerSettings, Settings
from engram.store.database import DatabaseSettings
from tests.support.server import FakeClock, connected, running

# A developer's own settings must not point the tests at real data or a paid model.
_KEPT = ("ENGRAM_TEST_", "ENGRAM_NEO4J_", "ENGRAM_EMBEDDING_CACHE_DIR")
for _name in list(os.environ):
    if _name.startswith(("ENGRAM_", "NEO4J_", "OPENAI_")) and not _name.startswith(_KEPT):
        del os.environ[_name]


@pytest.fixture(scope="session")
def database_settings(tmp_path_factory):
    """ENGRAM_TEST_NEO4J_URI and ENGRAM_TEST_NEO4J_PASSWORD can name a running server."""
    if uri := os.environ.get("ENGRAM_TEST_NEO4J_URI"):
        yield DatabaseSettings(uri=uri, password=os.environ["ENGRAM_TEST_NEO4J_PASSWORD"])
        return
    with LocalNeo4j(tmp_path_factory.mktemp("neo4j")) as private:
        yield DatabaseSettings(uri=private.uri, password=private.password)


@pytest.fixture(scope="session")
def cypher(database_settings):
    with connected(database_settings) as run:
        yield run


@pytest.fixture(scope="session")
def new_settings(database_settings, tmp_path_factory):
    """Make settings for a further server on the shared Neo4j, with a data folder of its own."""

    def make(**server):
        defaults = {
            "data_dir": tmp_path_factory.mktemp("data"),
            "port": 0,
            "consolidation_hours": 0,
        }
        return Settings(server=ServerSettings(**defaults | server), database=database_settings)

    return make


@pytest.fixture(scope="session")
def server_clock():
    return FakeClock()


@pytest.fixture(scope="session")
def server(new_settings, server_clock):
    with running(new_settings(), server_clock) as started:
        yield started


@pytest.fixture
def clock(server_clock):
    yield server_clock
    server_clock.offset = timedelta()


@pytest.fixture
def team(server):
    return server.new_team()


@pytest.fixture
def other_team(server):
    return server.new_team("Other team")


@pytest.fixture
def stored_text(cypher):
    """Everything that Neo4j holds for a workspace, as one string to search for traces in."""

    def read(team):
        query = "MATCH (n {workspaceId: $id}) RETURN labels(n), n {.*, embedding: null}"
        return repr(cypher(query, id=team.owner.workspace_id))

    return read
