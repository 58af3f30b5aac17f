"""Brings a store up to date with this version of Engram."""

from collections.abc import Iterable
from typing import Any

from neo4j.exceptions import Neo4jError
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_random

from engram.domain.errors import DatabaseUnavailable, SetupError
from engram.domain.values import Record
from engram.store import indexes, system_nodes
from engram.store.database import Database, Row
from engram.store.queries import CYPHER_DIR, cypher
from engram.store.recall import stored_terms

_STEPS_BEFORE = {11: stored_terms.renew}
"""What a migration needs done that Cypher can't do."""


class StoreState(Record):
    migrations: frozenset[int] = frozenset()
    embedding_model: str | None = None
    dimensions: int | None = None
    reembedded_to: tuple[str, str] | None = None
    """During a change of model: the ids of the last workspace and memory that have moved."""

    def has_model(self, model: str, dimensions: int) -> bool:
        return (self.embedding_model, self.dimensions) == (model, dimensions)

    def check_age(self) -> None:
        known = known_migrations().keys()
        if unknown := self.migrations - known:
            raise SetupError(
                f"This store was written by a newer Engram: it has migration {max(unknown)}, and "
                f"this version knows up to {max(known)}. Upgrade Engram."
            )

    def check_model(self, model: str, dimensions: int) -> None:
        """Vectors of two models can't be compared, even when their sizes are equal."""
        if self.reembedded_to:
            raise SetupError(
                f"This store is partway through a move to {self.embedding_model}. "
                "Run `engram reembed` to finish it."
            )
        if self.embedding_model and not self.has_model(model, dimensions):
            raise SetupError(
                f"This store was embedded with {self.embedding_model} ({self.dimensions} "
                f"dimensions), but the settings name {model} ({dimensions}). Set the earlier "
                "model again, or run `engram reembed` to move the store to the new one."
            )


def known_migrations() -> dict[int, list[str]]:
    """Each migration's statements. All are safe to repeat, so a cut-off run is simply redone."""
    return {
        int(file.name[:4]): file.read_text(encoding="utf-8").strip().rstrip(";").split(";\n")
        for file in sorted((CYPHER_DIR / "migrations").glob("*.cypher"))
    }


async def describe(database: Database) -> StoreState:
    rows = await database.run_on_leader(cypher("store.describe"), {})
    return system_nodes.EngramStore.load(StoreState, rows[0]["store"] if rows else {})


async def migrate(database: Database) -> None:
    state, known = await describe(database), known_migrations()
    state.check_age()
    for number in sorted(known.keys() - state.migrations):
        if step := _STEPS_BEFORE.get(number):
            await step(database)
        for statement in known[number]:
            if dropped := indexes.dropped_by(statement):
                earlier = _needed(range(1, number))[dropped]
                statement = earlier.removal(await indexes.present_in(database)) or ""
            while statement and await change_schema(database, f"CYPHER 25\n{statement}"):
                pass  # One that works in batches returns a row until it is done.
        await change_schema(database, cypher("store.record_migration"), number=number)
    await _make_up_for_taken_names(database, _needed(known).values())


async def _make_up_for_taken_names(database: Database, needed: Iterable[indexes.Needed]) -> None:
    present = await indexes.present_in(database)
    for index in needed:
        if index.name in present and not index.name_in(present):
            statement = index.creation(present)
            try:
                await change_schema(database, f"CYPHER 25\n{statement}")
            except Neo4jError as error:
                raise SetupError(
                    f"Something else in this database is called {index.name}, and this failed "
                    f"in its place, with {error.code}: {statement}"
                ) from None


def _needed(numbers: Iterable[int], dimensions: int | None = None) -> dict[str, indexes.Needed]:
    known = known_migrations()
    statements = [statement for number in sorted(numbers) for statement in known[number]]
    if dimensions:
        vector_index = cypher("store.create_vector_index")
        statements.append(vector_index.replace("$dimensions", str(dimensions)))
    return indexes.needed_after(statements)


async def require_model(database: Database, model: str, dimensions: int) -> None:
    state = await describe(database)
    if state.embedding_model is None:
        parameters = {"model": model, "dimensions": dimensions}
        [row] = await database.run_on_leader(cypher("store.claim_model"), parameters)
        state = system_nodes.EngramStore.load(StoreState, row["store"])
    state.check_model(model, dimensions)
    [needed] = _needed([], dimensions).values()
    if not needed.name_in(present := await indexes.present_in(database)):
        if _is_of_release_0_1(present.get(needed.name)):
            await change_schema(database, cypher("maintenance.drop_vector_index"))
        await change_schema(database, cypher("store.create_vector_index"), dimensions=dimensions)
        await _make_up_for_taken_names(database, [needed])
    await database.run_on_leader(cypher("store.await_indexes"), {})


def _is_of_release_0_1(vector_index: indexes.Present | None) -> bool:
    """That one can't filter by audience, and so is built again."""
    if vector_index is None:
        return False
    kind, labels, properties = vector_index.definition
    return (kind, labels) == ("VECTOR INDEX", ("AgentMemory",)) and "audience" not in properties


async def broken_indexes(database: Database, state: StoreState) -> dict[str, str]:
    """The indexes and constraints that have failed or gone, each with the Cypher that mends it."""
    present, broken = await indexes.present_in(database), {}
    # The next start renews the vector index of an earlier release.
    is_current = state.migrations == known_migrations().keys()
    for index in _needed(state.migrations, state.dimensions if is_current else None).values():
        name = index.name_in(present)
        if name is None or present[name].has_failed:
            steps = filter(None, (index.removal(present), index.creation(present)))
            broken[index.name] = " ".join(f"{step};" for step in steps)
    return broken


@retry(
    retry=retry_if_exception_type((Neo4jError, DatabaseUnavailable)),
    stop=stop_after_attempt(6),
    wait=wait_random(0.1, 1),
    reraise=True,
)
async def change_schema(database: Database, statement: str, **parameters: Any) -> list[Row]:
    """Servers that start together collide here despite IF NOT EXISTS. The loser tries again."""
    return await database.run_on_leader(statement, parameters)
