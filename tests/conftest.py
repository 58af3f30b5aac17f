"""One real Neo4j and one real server serve all tests. Each test has a workspace of its own."""

import os
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest

from engram import Engram
from engram.local_neo4j import LocalNeo4j
from engram.local_neo4j.config import FIXED_SETTINGS
from engram.service.settings import ServerSettings, Settings
from engram.store.learning import jobs, verdicts
from engram.store.settings import DatabaseSettings
from tests.support.server import FakeClock, connected, running

# A developer's own settings must not point the tests at real data or a paid model.
_KEPT = ("ENGRAM_TEST_", "ENGRAM_NEO4J_", "ENGRAM_EMBEDDING_CACHE_DIR")
for _name in list(os.environ):
    if _name.startswith(("ENGRAM_", "NEO4J_", "OPENAI_")) and not _name.startswith(_KEPT):
        del os.environ[_name]
# A test's Neo4j ends before Java's optimizing compiler could repay the core that it takes.
os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=200m"
# Nor could it repay the minutes that a build of Java's ahead-of-time cache takes.
os.environ["ENGRAM_NEO4J_AOT_CACHE"] = "existing"

# They need Node and the frameworks, so they run only when they are named.
collect_ignore = ["integrations"]


@contextmanager
def shared_neo4j():
    """ENGRAM_TEST_NEO4J_URI and ENGRAM_TEST_NEO4J_PASSWORD can name one that is running."""
    with ExitStack() as stack:
        if "ENGRAM_TEST_NEO4J_URI" not in os.environ:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            # The tests' graph keeps doubling, and each time Neo4j would plan every query anew.
            with patch.dict(FIXED_SETTINGS, {"dbms.cypher.min_replan_interval": "24h"}):
                private = stack.enter_context(LocalNeo4j(folder))
            os.environ["ENGRAM_TEST_NEO4J_URI"] = private.uri
            os.environ["ENGRAM_TEST_NEO4J_PASSWORD"] = private.password
        yield DatabaseSettings(
            uri=os.environ["ENGRAM_TEST_NEO4J_URI"],
            password=os.environ["ENGRAM_TEST_NEO4J_PASSWORD"],
        )


def pytest_xdist_setupnodes(config):
    """Parallel workers inherit one Neo4j, so that each query is planned once."""
    stack = ExitStack()
    stack.enter_context(shared_neo4j())
    config.add_cleanup(stack.close)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests stay on one worker, since they share fixtures that are slow to build."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


@pytest.fixture(scope="session")
def database_settings():
    with shared_neo4j() as settings:
        yield settings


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
            "webhook_allowed_hosts": "127.0.0.1",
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
def client_of():
    with ExitStack() as clients:
        yield lambda api: clients.enter_context(Engram(api.url, api.key))


@pytest.fixture
def owner(client_of, team):
    return client_of(team.owner)


@pytest.fixture
def stored_text(cypher):
    """Everything that Neo4j holds for a workspace, as one string to search for traces in."""

    def read(team):
        query = "MATCH (n {workspaceId: $id}) RETURN labels(n), n {.*, embedding: null}"
        return repr(cypher(query, id=team.owner.workspace_id))

    return read


@pytest.fixture(scope="session", autouse=True)
def served_workspaces():
    """All test processes share one Neo4j, and any server with a language model would take another
    test's background work to its own scripted model. So it takes only that of these workspaces."""
    served = set()

    def among_served(due):
        async def filtered(database, now, limit):
            rows = await due(database, now, 100_000) if served else []
            return [row for row in rows if row[0] in served][:limit]

        return filtered

    with (
        patch.object(jobs, "due", among_served(jobs.due)),
        patch.object(verdicts, "due", among_served(verdicts.due)),
    ):
        yield served
