"""The connection to Neo4j."""

import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import neo4j
from neo4j import exceptions

from engram.domain.audit.change_log import Touched
from engram.domain.errors import DatabaseUnavailable, OutcomeUnknown, SetupError
from engram.domain.memories.keyring import Keyring
from engram.store import audiences
from engram.store.first_runs import FirstRuns
from engram.store.queries import cypher
from engram.store.settings import DatabaseSettings
from engram.store.watchdog import Watchdog

logger = logging.getLogger(__name__)

T = TypeVar("T")
Row = neo4j.Record
Run = Callable[[str, dict[str, Any]], Awaitable[list[Row]]]

OLDEST_NEO4J = (2026, 8)
TRANSACTION_SECONDS = 600
"""Neo4j then ends a transaction, and so frees the locks of a process that has frozen."""
QUERY_SECONDS = 30
"""How long a query that commits by itself may wait for a lock. Its sender can't take it back."""
_CONNECTION_LOST = (exceptions.ServiceUnavailable, exceptions.SessionExpired)
_OUTAGES = (
    *_CONNECTION_LOST,
    exceptions.TransientError,
    exceptions.ConnectionAcquisitionTimeoutError,
    OSError,
)
# After it has failed to write, as on a full disk, Neo4j runs nothing until it is restarted.
_PANICKED = "Neo.DatabaseError.Transaction.TransactionStartFailed"
_NOT_STARTED = "Neo.TransientError.General.DatabaseUnavailable"
_TOUCHED = "touched"
_MAY_BE_STORED = (
    "The database failed while it stored this, so it may or may not be stored. "
    "Look before you send it again, unless it is safe to repeat."
)


class WrongPassword(SetupError):
    pass


class Database:
    def __init__(self, settings: DatabaseSettings) -> None:
        self._settings = settings
        self.user_agent = f"Engram/{secrets.token_hex(4)}"  # Tells our connections from others'.
        connect = partial(
            neo4j.AsyncGraphDatabase.driver,
            settings.uri or "",
            auth=(settings.username, settings.password.get_secret_value()),
            user_agent=self.user_agent,
            telemetry_disabled=True,
            notifications_min_severity="OFF",
            connection_timeout=3,
            connection_acquisition_timeout=15,
            max_transaction_retry_time=2,
        )
        try:
            # The watchdog has a pool of its own, because the other may be full.
            self._driver, self._watchdog_driver = connect(), connect()
        except (exceptions.ConfigurationError, ValueError) as error:
            raise SetupError(f"NEO4J_URI is not an address of Neo4j: {error}") from None
        bookmarks = neo4j.AsyncGraphDatabase.bookmark_manager() if settings.is_routed else None
        self._session = partial(
            self._driver.session,
            database=settings.database,
            bookmark_manager=bookmarks,
            fetch_size=-1,
        )
        self._watchdog = Watchdog(self._is_alive)
        self._first_runs = FirstRuns()

    async def check(self) -> str:
        """Return the server's version, or raise a `SetupError` if it is silent or too old."""
        where = f"Neo4j at {self._settings.uri}"
        try:
            # Not a named query, because those need Cypher 25.
            rows = await self.run_on_leader("CALL dbms.components() YIELD versions", {})
        except exceptions.AuthError:
            raise WrongPassword(f"{where} refused NEO4J_USERNAME and NEO4J_PASSWORD.") from None
        except (DatabaseUnavailable, ValueError) as error:
            if _code_of(error.__cause__) == _PANICKED:
                raise SetupError(
                    f"{where} has stopped after a critical error, such as a full disk. "
                    "Make room on its disk, and restart it."
                ) from None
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

    async def commit(self, query: str, parameters: dict[str, Any]) -> list[Row]:
        """Auto-commit a query that writes. It is sent once, and has committed when this returns."""
        is_sent = False
        try:
            async with (
                self._reaching(),
                self._first_runs.taking_turns(query),
                self._session() as session,
            ):
                is_sent = True
                return await _rows(session, neo4j.Query(query, timeout=QUERY_SECONDS), parameters)
        except (DatabaseUnavailable, exceptions.DatabaseError) as error:
            if is_sent and not _was_rolled_back(error):
                raise OutcomeUnknown(_MAY_BE_STORED) from error
            raise

    async def transact(self, work: Callable[[Run], Awaitable[T]]) -> T:
        """Commit all of `work` or none. It is run again after a deadlock or a change of leader."""

        is_committing = False

        @neo4j.unit_of_work(timeout=TRANSACTION_SECONDS)
        async def attempt(transaction: neo4j.AsyncManagedTransaction) -> T:
            nonlocal is_committing
            is_committing = False
            result = await work(partial(_rows, transaction))
            is_committing = True
            return result

        try:
            async with self._reaching(), self._session() as session:
                return await session.execute_write(attempt)
        except (DatabaseUnavailable, exceptions.DatabaseError) as error:
            if is_committing and not _was_rolled_back(error):
                raise OutcomeUnknown(_MAY_BE_STORED) from error
            raise

    async def aclose(self) -> None:
        await self._watchdog.aclose()
        await self._watchdog_driver.close()
        await self._driver.close()

    async def _auto_commit(self, query: str, parameters: dict[str, Any], mode: str) -> list[Row]:
        async with (
            self._reaching(),
            self._first_runs.taking_turns(query),
            self._session(default_access_mode=mode) as session,
        ):
            return await _rows_or_again(session, query, parameters)

    @asynccontextmanager
    async def _reaching(self) -> AsyncIterator[None]:
        try:
            async with self._watchdog.guarding():
                yield
        except (*_OUTAGES, exceptions.Neo4jError) as error:
            if not isinstance(error, TimeoutError):  # The watchdog has said that already.
                # Not its message, which may quote a memory.
                logger.warning("A query failed.", extra={"details": {"neo4j": _code_of(error)}})
            if isinstance(error, _OUTAGES) or error.code == _PANICKED:
                self._watchdog.check()
                self._first_runs.forget()  # It may come back without its plans.
                raise DatabaseUnavailable(
                    "The database is not available. Try again shortly."
                ) from error
            raise

    async def _is_alive(self) -> bool:
        try:
            async with self._watchdog_driver.session(database=self._settings.database) as session:
                await _rows_or_again(session, cypher("store.ping"), {})
        except exceptions.Neo4jError as error:
            return error.code not in (_PANICKED, _NOT_STARTED)
        except (*_OUTAGES, ValueError):
            return False
        return True


@dataclass(frozen=True)
class Graph:
    """One workspace's part of the database: every query gets `$workspace`.

    With a `user` it is what that end user may read: see `store.audiences`.

    Every query that changes what the change log follows has `touched` as its last column. It is
    gathered here, so that no operation can leave a change out.
    """

    workspace_id: str
    runner: Run
    keyring: Keyring
    user: str | None = None
    touched: Touched | None = None

    async def run(
        self, name: str, gaps: Mapping[str, tuple[str, ...]] | None = None, /, **parameters: Any
    ) -> list[Row]:
        query = cypher(name, self.user is not None, **(gaps or {}))
        parameters |= {"workspace": self.workspace_id, "ownAudience": audiences.of_user(self.user)}
        if self.user is not None:
            parameters["audiences"] = audiences.open_to(self.user)
        if not query.endswith(f" {_TOUCHED}"):
            return await self.runner(query, parameters)
        if self.touched is None:
            raise RuntimeError(f"{name} must run in a transaction that writes the change log.")
        rows = await self.runner(query, parameters)
        self.touched.note(touch for row in rows for touch in row[_TOUCHED])
        return rows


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
    query: Any,
    parameters: dict[str, Any],
) -> list[Row]:
    """The query is a text or, for a session, a `neo4j.Query`."""
    quiet = {name: _unprinted(value) for name, value in parameters.items()}
    return [row async for row in await runner.run(query, quiet)]


async def _rows_or_again(
    session: neo4j.AsyncSession, query: str, parameters: dict[str, Any]
) -> list[Row]:
    try:
        return await _rows(session, query, parameters)
    except _CONNECTION_LOST:  # A pooled connection may date from before a restart.
        return await _rows(session, query, parameters)


def _was_rolled_back(error: Exception) -> bool:
    is_of_statement = _code_of(error).startswith("Neo.DatabaseError.Statement.")
    return is_of_statement or isinstance(error.__cause__, exceptions.TransientError)


def _code_of(error: BaseException | None) -> str:
    return str(error.code) if isinstance(error, exceptions.Neo4jError) else type(error).__name__
