"""The connection to Neo4j."""

import secrets
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import neo4j
from neo4j import exceptions
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from engram.domain.errors import DatabaseUnavailable, SetupError
from engram.domain.memories.keyring import Keyring
from engram.store import audiences
from engram.store.queries import cypher

T = TypeVar("T")
Row = neo4j.Record
Run = Callable[[str, dict[str, Any]], Awaitable[list[Row]]]

OLDEST_NEO4J = (2026, 8)
_CONNECTION_LOST = (exceptions.ServiceUnavailable, exceptions.SessionExpired)
_OUTAGES = (
    *_CONNECTION_LOST,
    exceptions.TransientError,
    exceptions.ConnectionAcquisitionTimeoutError,
    OSError,
)


class DatabaseSettings(BaseSettings):
    """An outside Neo4j server or cluster."""

    model_config = SettingsConfigDict(env_prefix="NEO4J_", env_ignore_empty=True)

    uri: str | None = Field(
        default=None,
        description="`bolt://` for one server, `neo4j://` for a cluster, with `+s` for TLS. "
        "Unset, Engram runs a private Neo4j.",
    )
    username: str = Field(default="neo4j", description="The user to sign in as.")
    password: SecretStr = Field(default=SecretStr(""), description="That user's password.")
    database: str | None = Field(
        default=None, description="The database's name. Unset, it is the user's home database."
    )

    @property
    def is_routed(self) -> bool:
        return (self.uri or "").startswith("neo4j")


class Database:
    def __init__(self, settings: DatabaseSettings) -> None:
        self._settings = settings
        self._is_in_doubt = False
        self.user_agent = f"Engram/{secrets.token_hex(4)}"  # Tells our connections from others'.
        try:
            self._driver = neo4j.AsyncGraphDatabase.driver(
                settings.uri or "",
                auth=(settings.username, settings.password.get_secret_value()),
                user_agent=self.user_agent,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=3,
                connection_acquisition_timeout=15,
                max_transaction_retry_time=2,
            )
        except (exceptions.ConfigurationError, ValueError) as error:
            raise SetupError(f"NEO4J_URI is not an address of Neo4j: {error}") from None
        bookmarks = neo4j.AsyncGraphDatabase.bookmark_manager() if settings.is_routed else None
        self._session = partial(
            self._driver.session,
            database=settings.database,
            bookmark_manager=bookmarks,
            fetch_size=-1,
        )

    async def check(self) -> str:
        """Return the server's version, or raise a `SetupError` if it is silent or too old."""
        where = f"Neo4j at {self._settings.uri}"
        try:
            # Not a named query, because those need Cypher 25.
            rows = await self.run_on_leader("CALL dbms.components() YIELD versions", {})
        except exceptions.AuthError:
            raise SetupError(f"{where} refused NEO4J_USERNAME and NEO4J_PASSWORD.") from None
        except (DatabaseUnavailable, ValueError):
            raise SetupError(f"{where} doesn't answer. Start it, or correct NEO4J_URI.") from None
        except exceptions.Neo4jError as error:
            raise SetupError(f"{where} can't be used: {error.message}") from None
        version: str = rows[0]["versions"][0]
        require_supported(version)
        return version

    async def read(self, query: str, parameters: dict[str, Any]) -> list[Row]:
        """Auto-commit, which is twice as fast as a managed transaction."""
        return await self._auto_commit(query, parameters, neo4j.READ_ACCESS)

    async def run_on_leader(self, query: str, parameters: dict[str, Any]) -> list[Row]:
        """Auto-commit a query that is safe to repeat.

        In a cluster its bookmark makes later reads wait until they see all that it saw. Every
        request begins with one, so callers read their writes whichever process took them.
        """
        return await self._auto_commit(query, parameters, neo4j.WRITE_ACCESS)

    async def transact(self, work: Callable[[Run], Awaitable[T]]) -> T:
        """Commit all of `work` or none. It is run again after a deadlock or a change of leader."""

        async def attempt(transaction: neo4j.AsyncManagedTransaction) -> T:
            return await work(partial(_rows, transaction))

        # Writers wait in line, so in an outage each must not sit through the retries in turn.
        if self._is_in_doubt:
            await self.run_on_leader(cypher("store.ping"), {})
            self._is_in_doubt = False
        try:
            with _outages_reported():
                async with self._session() as session:
                    return await session.execute_write(attempt)
        except DatabaseUnavailable:
            self._is_in_doubt = True
            raise

    async def aclose(self) -> None:
        await self._driver.close()

    async def _auto_commit(self, query: str, parameters: dict[str, Any], mode: str) -> list[Row]:
        with _outages_reported():
            async with self._session(default_access_mode=mode) as session:
                try:
                    return await _rows(session, query, parameters)
                except _CONNECTION_LOST:  # A pooled connection may date from before a restart.
                    return await _rows(session, query, parameters)


@dataclass(frozen=True)
class Graph:
    """One workspace's part of the database: every query gets `$workspace`.

    With a `user` it is what that end user may read: see `store.audiences`.
    """

    workspace_id: str
    runner: Run
    keyring: Keyring
    user: str | None = None

    async def run(
        self, name: str, gaps: Mapping[str, tuple[str, ...]] | None = None, /, **parameters: Any
    ) -> list[Row]:
        query = cypher(name, self.user is not None, **(gaps or {}))
        parameters |= {"workspace": self.workspace_id, "ownAudience": audiences.of_user(self.user)}
        if self.user is not None:
            parameters["audiences"] = audiences.open_to(self.user)
        return await self.runner(query, parameters)


def require_supported(version: str) -> None:
    if version.endswith("-aura"):  # Always the newest release, under an old number.
        return
    if tuple(int(part) for part in version.split(".")[:2]) < OLDEST_NEO4J:
        raise SetupError(
            f"This Neo4j is version {version}, which is too old. Engram needs "
            f"{OLDEST_NEO4J[0]}.{OLDEST_NEO4J[1]:02} or newer. Upgrade it, or unset NEO4J_URI "
            "to let Engram run its own."
        )


class _UnprintedList(list[Any]):
    __repr__ = object.__repr__


class _UnprintedMap(dict[str, Any]):
    __repr__ = object.__repr__


def _unprinted(value: object) -> object:
    """The driver prints parameters even with its log off, which takes longer than sending them."""
    if isinstance(value, list):
        return _UnprintedList(value)
    return _UnprintedMap(value) if isinstance(value, dict) else value


async def _rows(
    runner: neo4j.AsyncSession | neo4j.AsyncManagedTransaction,
    query: str,
    parameters: dict[str, Any],
) -> list[Row]:
    quiet = {name: _unprinted(value) for name, value in parameters.items()}
    return [row async for row in await runner.run(query, quiet)]


@contextmanager
def _outages_reported() -> Iterator[None]:
    try:
        yield
    except _OUTAGES as error:
        raise DatabaseUnavailable("The database is not available. Try again shortly.") from error
