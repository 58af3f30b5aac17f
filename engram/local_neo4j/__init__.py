"""A private Neo4j server that needs no Docker: fetched, configured and supervised by Engram."""

from engram.local_neo4j.dumps import dump_database, load_database
from engram.local_neo4j.home import ServerAddress, running_server
from engram.local_neo4j.server import LocalNeo4j
from engram.local_neo4j.settings import LocalNeo4jSettings

__all__ = [
    "LocalNeo4j",
    "LocalNeo4jSettings",
    "ServerAddress",
    "dump_database",
    "load_database",
    "running_server",
]
