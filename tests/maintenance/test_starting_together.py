"""Servers that start at the same moment on an empty Neo4j."""

from concurrent.futures import ThreadPoolExecutor

from engram.store.migrations import known_migrations
from tests.support.process import ServeProcess

SERVERS = 2


def test_they_migrate_the_store_between_them(installation, tmp_path):
    for kind, plural in (("CONSTRAINT", "CONSTRAINTS"), ("INDEX", "INDEXES")):
        for row in installation.cypher(f"SHOW {plural} YIELD name, type WHERE type <> 'LOOKUP'"):
            installation.cypher(f"DROP {kind} $name", name=row["name"])
    outside = {"NEO4J_URI": installation.neo4j.uri, "NEO4J_PASSWORD": installation.neo4j.password}

    def start(number):
        with ServeProcess(tmp_path / str(number), **outside) as server:
            server.owner.write("Both are up.")
            return server.owner.recall("up")

    with ThreadPoolExecutor(SERVERS) as threads:
        assert list(threads.map(start, range(SERVERS))) == [["Both are up."]] * SERVERS

    [store] = installation.cypher("MATCH (s:EngramStore) RETURN s.migrations AS applied")
    assert sorted(store["applied"]) == list(known_migrations())
