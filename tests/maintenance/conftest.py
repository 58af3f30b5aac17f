"""These commands work on a whole store, so they get a Neo4j of their own, emptied for each test."""

import sys
from contextlib import contextmanager
from typing import NamedTuple

import neo4j
import pytest

from engram.cli.main import main
from engram.local_neo4j import LocalNeo4j
from engram.service.settings import ServerSettings, Settings
from engram.store.settings import DatabaseSettings
from tests.support.model_server import ModelServer
from tests.support.server import running


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def engram(monkeypatch, capsys):
    """Run a command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["engram", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        return Outcome(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="package")
def private_neo4j(tmp_path_factory):
    data_dir = tmp_path_factory.mktemp("maintained")
    with LocalNeo4j(data_dir / "neo4j") as server:
        yield data_dir, server


class Installation:
    """A data folder whose private Neo4j runs."""

    def __init__(self, data_dir, server, driver):
        self.data_dir, self.neo4j, self._driver = data_dir, server, driver

    def cypher(self, query, /, **parameters):
        return [record.data() for record in self._driver.execute_query(query, parameters).records]

    @contextmanager
    def serving(self):
        """Yield the first workspace's owner."""
        database = DatabaseSettings(uri=self.neo4j.uri, password=self.neo4j.password)
        with running(Settings(server=ServerSettings(port=0), database=database)) as server:
            yield server.api(server.credentials.owner_key)


@pytest.fixture
def installation(private_neo4j, monkeypatch):
    data_dir, server = private_neo4j
    monkeypatch.setenv("ENGRAM_DATA_DIR", str(data_dir))
    with neo4j.GraphDatabase.driver(server.uri, auth=(server.username, server.password)) as driver:
        yield Installation(data_dir, server, driver)
        driver.execute_query("MATCH (n) DETACH DELETE n")
        driver.execute_query("DROP INDEX memory_embedding IF EXISTS")
    for file in filter(lambda path: path.is_file(), data_dir.iterdir()):
        file.unlink()


@pytest.fixture
def model_server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def use_remote_model(model_server, monkeypatch):
    def use(name):
        monkeypatch.setenv("ENGRAM_EMBEDDING_PROVIDER", "openai")
        monkeypatch.setenv("ENGRAM_EMBEDDING_BASE_URL", model_server.url)
        monkeypatch.setenv("ENGRAM_EMBEDDING_MODEL", name)
        monkeypatch.setenv("ENGRAM_EMBEDDING_RETRIES", "0")

    return use
