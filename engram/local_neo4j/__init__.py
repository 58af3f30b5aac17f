"""A private Neo4j server that needs no Docker: fetched, configured and supervised by Engram."""

from engram.local_neo4j.aot_build import build_aot_cache, has_aot_cache
from engram.local_neo4j.dumps import DUMP_NAME, dump_database, load_database
from engram.local_neo4j.home import ServerAddress, has_database, running_server
from engram.local_neo4j.jars import describe_jars
from engram.local_neo4j.java import java_version
from engram.local_neo4j.server import LocalNeo4j
from engram.local_neo4j.settings import LocalNeo4jSettings

__all__ = [
    "DUMP_NAME",
    "LocalNeo4j",
    "LocalNeo4jSettings",
    "ServerAddress",
    "build_aot_cache",
    "describe_jars",
    "dump_database",
    "has_aot_cache",
    "has_database",
    "java_version",
    "load_database",
    "running_server",
]
