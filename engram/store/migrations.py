"""Brings a store up to date with this version of Engram."""

from typing import Any

from neo4j.exceptions import Neo4jError
from neomodel import ArrayProperty, IntegerProperty, StringProperty
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_random

from engram.domain.errors import DatabaseUnavailable, SetupError
from engram.domain.values import Record
from engram.store.database import Database
from engram.store.mapping import Node, id_property
from engram.store.queries import CYPHER_DIR, cypher


class EngramStore(Node):
    uid = id_property()
    name = StringProperty()
    migrations = ArrayProperty(IntegerProperty())
    embedding_model = StringProperty()
    dimensions = IntegerProperty()


class StoreState(Record):
    migrations: frozenset[int] = frozenset()
    embedding_model: str | None = None
    dimensions: int | None = None


def known_migrations() -> dict[int, list[str]]:
    """Each migration's statements. All are safe to repeat, so a cut-off run is simply redone."""
    return {
        int(file.name[:4]): file.read_text(encoding="utf-8").strip().rstrip(";").split(";\n")
        for file in sorted((CYPHER_DIR / "migrations").glob("*.cypher"))
    }


async def describe(database: Database) -> StoreState:
    rows = await database.run_on_leader(cypher("store.describe"), {})
    return EngramStore.load(StoreState, rows[0]["store"] if rows else {})


async def migrate(database: Database) -> None:
    applied, known = (await describe(database)).migrations, known_migrations()
    if unknown := applied - known.keys():
        raise SetupError(
            f"This store was written by a newer Engram: it has migration {max(unknown)}, and this "
            f"version knows up to {max(known)}. Upgrade Engram."
        )
    for number in sorted(known.keys() - applied):
        for statement in known[number]:
            await change_schema(database, f"CYPHER 25\n{statement}")
        await change_schema(database, cypher("store.record_migration"), number=number)


async def require_model(database: Database, model: str, dimensions: int) -> None:
    """Vectors of two models can't be compared, even when their sizes are equal."""
    parameters = {"model": model, "dimensions": dimensions}
    [row] = await database.run_on_leader(cypher("store.claim_model"), parameters)
    state = EngramStore.load(StoreState, row["store"])
    if (state.embedding_model, state.dimensions) != (model, dimensions):
        raise SetupError(
            f"This store was embedded with {state.embedding_model} ({state.dimensions} "
            f"dimensions), but the settings name {model} ({dimensions}). Set the earlier model "
            "again, or run `engram reembed` to move the store to the new one."
        )
    await change_schema(database, cypher("store.create_vector_index"), dimensions=dimensions)
    await database.run_on_leader(cypher("store.await_indexes"), {})


async def ping(database: Database) -> None:
    await database.run_on_leader(cypher("store.ping"), {})


@retry(
    retry=retry_if_exception_type((Neo4jError, DatabaseUnavailable)),
    stop=stop_after_attempt(6),
    wait=wait_random(0.1, 1),
    reraise=True,
)
async def change_schema(database: Database, statement: str, **parameters: Any) -> None:
    """Servers that start together collide here despite IF NOT EXISTS. The loser tries again."""
    await database.run_on_leader(statement, parameters)
