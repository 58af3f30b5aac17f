"""Runs the usual operations once and leaves no trace.

A Neo4j that has just started takes seconds to plan its first queries, and then keeps the plans.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeVar

from engram.domain.errors import EngramError
from engram.domain.ids import new_id
from engram.domain.memories.drafts import MemoryDraft, MemoryFilter
from engram.domain.memories.memory import Status
from engram.domain.overview.figures import OverviewList
from engram.service.access import workspaces
from engram.service.gate import Caller, authenticate, engram_itself
from engram.service.memories import editing, reading, writing
from engram.service.overview import figures, questions
from engram.service.recall import context, search
from engram.service.runtime import Runtime
from engram.store.access import members
from engram.store.access import workspaces as stored_workspaces
from engram.store.database import Database, Row, Run
from engram.store.memories import write_groups

logger = logging.getLogger(__name__)

T = TypeVar("T")

PATIENCE_SECONDS = 30
SAMPLE_TEXT = "The ferry leaves at noon."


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


async def for_agents(runtime: Runtime) -> None:
    """What a recall, a context and a write need."""
    steps = (_search_latest_workspace, _plan_single_writes, _plan_authentication)
    await asyncio.gather(*(_attempt(step(runtime)) for step in steps))


async def for_admins(runtime: Runtime) -> None:
    """What the console and the other changes need."""
    await _attempt(_rehearse_the_rest(runtime))


async def _attempt(step: Awaitable[None]) -> None:
    """A server works without it, and so starts whatever becomes of it."""
    try:
        await asyncio.wait_for(step, PATIENCE_SECONDS)
    except (EngramError, TimeoutError, _RollBack):
        pass
    except Exception:
        logger.exception("The warm-up failed.")


async def _search_latest_workspace(runtime: Runtime) -> None:
    """That also loads its search index."""
    if states := await stored_workspaces.every(runtime.database):
        latest = max(states, key=lambda state: state.log_position)
        await _search(await engram_itself(runtime, latest.workspace.id))


async def _plan_authentication(runtime: Runtime) -> None:
    await members.actor_by_secret(runtime.database, SAMPLE_TEXT, runtime.clock())


async def _plan_single_writes(runtime: Runtime) -> None:
    nowhere = runtime.graph(new_id("wsp"), runtime.database.run_on_leader)
    await write_groups.plan(nowhere, runtime.clock())


async def _rehearse_the_rest(runtime: Runtime) -> None:
    """In a workspace that is never committed, and so looks empty to every plain read."""

    async def run(transaction: Run) -> None:
        in_transaction = replace(runtime, database=_InOneTransaction(runtime.database, transaction))
        created = await workspaces.create_first(in_transaction, "Warm-up", "Owner")
        caller = await authenticate(in_transaction, created.owner_key)
        await _open_console(caller)
        await _search(caller)
        written = await writing.write(caller, MemoryDraft(content=SAMPLE_TEXT))
        await editing.archive(caller, written.memory.id)
        raise _RollBack

    await runtime.database.transact(run)


async def _search(caller: Caller) -> None:
    await search.recall(caller, search.RecallRequest(query=SAMPLE_TEXT), is_trial=True)
    await context.context(caller, context.ContextRequest(query=SAMPLE_TEXT), is_trial=True)


async def _open_console(caller: Caller) -> None:
    await figures.overview(caller)
    await figures.page(caller, OverviewList.MOST_USED)
    await questions.unanswered(caller)
    await reading.count(caller, MemoryFilter(statuses=(Status.PROPOSED,)))
    await reading.page(caller, MemoryFilter())
