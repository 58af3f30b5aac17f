"""Runs the usual operations once and leaves no trace.

A Neo4j that has just started takes seconds to plan its first queries, and then keeps the plans.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from engram.domain.errors import EngramError
from engram.domain.memories.drafts import MemoryDraft, MemoryFilter
from engram.service.access import workspaces
from engram.service.gate import authenticate
from engram.service.memories import reading, writing
from engram.service.recall import context, search
from engram.service.runtime import Runtime
from engram.store.database import Database, Row, Run

T = TypeVar("T")

_TEXT = "The ferry leaves at noon."


class _RollBack(Exception):
    pass


class _InOneTransaction(Database):
    """Plain reads stay outside it, because Neo4j plans a query anew inside one that has written."""

    def __init__(self, database: Database, transaction: Run) -> None:
        self._database, self._transaction = database, transaction

    async def read(self, query: str, parameters: dict[str, Any]) -> list[Row]:
        return await self._database.read(query, parameters)

    async def run_on_leader(self, query: str, parameters: dict[str, Any]) -> list[Row]:
        return await self._transaction(query, parameters)

    async def commit(self, query: str, parameters: dict[str, Any]) -> list[Row]:
        return await self._transaction(query, parameters)

    async def transact(self, work: Callable[[Run], Awaitable[T]]) -> T:
        return await work(self._transaction)


async def warm_up(runtime: Runtime) -> None:
    async def run(transaction: Run) -> None:
        in_transaction = replace(runtime, database=_InOneTransaction(runtime.database, transaction))
        created = await workspaces.create_first(in_transaction, "Warm-up", "Owner")
        caller = await authenticate(in_transaction, created.owner_key)
        await writing.write(caller, MemoryDraft(content=_TEXT))
        await search.recall(caller, search.RecallRequest(query=_TEXT))
        await context.context(caller, context.ContextRequest(query=_TEXT))
        await reading.page(caller, MemoryFilter())
        raise _RollBack

    with suppress(_RollBack, EngramError):
        await runtime.database.transact(run)
