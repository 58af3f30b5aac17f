"""Stores what recalls have counted in memory, and deletes it in time. It is best effort."""

import asyncio
from contextlib import suppress
from functools import partial

from engram.domain.errors import DatabaseUnavailable, NotFound, Unauthenticated, WorkspaceBusy
from engram.domain.overview.figures import period_start
from engram.domain.overview.usage import (
    QUESTION_LIFETIME,
    QUESTIONS_KEPT,
    UnansweredQuestion,
    WorkspaceUsage,
)
from engram.service.change import Change
from engram.service.gate import engram_itself
from engram.service.runtime import Runtime
from engram.store.overview import usage as stored

PAUSE_SECONDS = 2
LAST_CHANCE_SECONDS = 2
"""How long a server that is stopping waits to store its counts."""
EXPIRY_PAUSE_SECONDS = 3_600


async def store_periodically(runtime: Runtime) -> None:
    try:
        while True:
            await asyncio.sleep(PAUSE_SECONDS)
            await store(runtime)
    except asyncio.CancelledError:
        with suppress(TimeoutError):
            await asyncio.wait_for(store(runtime), LAST_CHANCE_SECONDS)
        raise


async def store(runtime: Runtime) -> None:
    for workspace_id, usage in runtime.usage.take().items():
        # The workspace may have been deleted meanwhile, or be in the middle of a restore.
        with suppress(DatabaseUnavailable, NotFound, Unauthenticated, WorkspaceBusy):
            questions = await asyncio.to_thread(usage.questions)
            caller = await engram_itself(runtime, workspace_id)
            await caller.transact_as("usage.store", partial(_add, usage, questions))


async def expire_periodically(runtime: Runtime) -> None:
    while True:
        now = runtime.clock()
        await stored.delete_expired(
            runtime.database,
            asked_before=now - QUESTION_LIFETIME,
            first_day=period_start(now).date(),
        )
        await asyncio.sleep(EXPIRY_PAUSE_SECONDS)


async def _add(usage: WorkspaceUsage, questions: list[UnansweredQuestion], change: Change) -> None:
    """Under the lock, so that no question outlasts an erasure or the policy that allowed it."""
    if await stored.was_erased_since(change.graph, usage.since):
        return
    await stored.add_recalls(change.graph, usage)
    if questions and change.actor.policy.keep_unanswered_questions:
        await stored.add_questions(change.graph, questions)
        await stored.keep_latest_questions(change.graph, QUESTIONS_KEPT)
