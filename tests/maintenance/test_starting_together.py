"""Servers that start at the same moment on an empty Neo4j."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from engram.service.settings import ServerSettings, Settings
from engram.store.database import DatabaseSettings
from engram.store.migrations import known_migrations
from tests.support.server import running

SERVERS = 2


def test_they_migrate_the_store_between_them(installation, tmp_path):
    for kind, plural in (("CONSTRAINT", "CONSTRAINTS"), ("INDEX", "INDEXES")):
        for row in installation.cypher(f"SHOW {plural} YIELD name, type WHERE type <> 'LOOKUP'"):
            installation.cypher(f"DROP {kind} $name", name=row["name"])
    database = DatabaseSettings(uri=installation.neo4j.uri, password=installation.neo4j.password)
    together = Barrier(SERVERS)

    def start(number):
        settings = ServerSettings(port=0, data_dir=tmp_path / str(number))
        together.wait()
        with running(Settings(server=settings, database=database)) as server:
            owner = server.api(server.credentials.owner_key)
            owner.write("Both are up.")
            return owner.recall("up")

    with ThreadPoolExecutor(SERVERS) as threads:
        assert list(threads.map(start, range(SERVERS))) == [["Both are up."]] * SERVERS

    [store] = installation.cypher("MATCH (s:EngramStore) RETURN s.migrations AS applied")
    assert sorted(store["applied"]) == list(known_migrations())
