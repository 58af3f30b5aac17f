"""The indexes that one process holds, within its budget of memory."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextvars import Context
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from cachetools import TTLCache

from engram.domain.errors import DatabaseUnavailable
from engram.domain.memories.keyring import Keyring
from engram.store.audit import change_log
from engram.store.database import Database, Graph
from engram.store.search_index.follower import Diverged, Follower
from engram.store.search_index.index import SearchIndex

logger = logging.getLogger(__name__)

KEPT_IDLE = timedelta(minutes=30)
YIELDS_WHEN_IDLE = timedelta(minutes=1)
"""Without this, busy workspaces that don't fit together would keep evicting each other."""
REFUSED_FOR = timedelta(minutes=30)
PATIENCE_SECONDS = 3.0
"""A round that takes longer, as when a load waits for a long write, is not waited for."""
PLANNING_SECONDS = 7
"""More of it, for a Neo4j that has just started. Its own search would take longer to plan."""
ATTEMPTS = 3
"""A read that overlaps a commit may see half of a memory."""


class _OverBudget(Exception):
    pass


@dataclass
class _Held:
    follower: Follower
    used_at: datetime
    round_began: float = 0
    task: asyncio.Task[None] | None = None
    this_round: asyncio.Future[bool] | None = None
    next_round: asyncio.Future[bool] | None = None
    """Each tells whether the index has caught up with the commits before the round began."""

    def release_waiters(self) -> None:
        for waiting in (self.this_round, self.next_round):
            if waiting and not waiting.done():
                waiting.set_result(False)


class SearchIndexes:
    def __init__(
        self, database: Database, dimensions: int, budget: int, clock: Callable[[], datetime]
    ) -> None:
        """`budget` is in bytes."""
        self._database, self._dimensions = database, dimensions
        self._budget, self._clock = budget, clock
        self._held: dict[str, _Held] = {}
        self._refused: TTLCache[str, None] = TTLCache(
            10_000, REFUSED_FOR.total_seconds(), lambda: clock().timestamp()
        )
        self._has_dropped = self._is_planned = False

    async def current(self, workspace_id: str) -> SearchIndex | None:
        """It has every commit that was acknowledged before this call. None if Neo4j must answer."""
        if (held := self._held.get(workspace_id) or self._admit(workspace_id)) is None:
            return None
        held.used_at = self._clock()
        caught_up = self._next_round(workspace_id, held)
        patience: float = PATIENCE_SECONDS + (0 if self._is_planned else PLANNING_SECONDS)
        patience -= time.monotonic() - held.round_began
        if patience > 0 and not held.follower.is_far_behind:
            await asyncio.wait([caught_up], timeout=patience)
        return held.follower.index if caught_up.done() and caught_up.result() else None

    def note_commit(self, workspace_id: str) -> None:
        """It only saves the next search a round trip."""
        if held := self._held.get(workspace_id):
            held.follower.expects_changes = True

    async def tend(self) -> bool:
        """Drop the idle ones, and have the others follow although nobody searches them.

        Return whether any text may have been erased since the last call.
        """
        for id in self._idle_for(KEPT_IDLE):
            self._drop(id)
        if held_before := dict(self._held):
            heads = await change_log.heads(self._database, held_before)
            for id, held in held_before.items():
                is_current = id in heads and heads[id].position == held.follower.position
                if not is_current and self._held.get(id) is held:
                    self.note_commit(id)
                    self._next_round(id, held)
        has_erased, self._has_dropped = self._has_dropped, False
        for held in self._held.values():
            has_erased |= held.follower.has_seen_erasure
            held.follower.has_seen_erasure = False
        return has_erased

    async def aclose(self) -> None:
        self._budget = 0
        tasks = [held.task for held in self._held.values() if held.task]
        for id in list(self._held):
            self._drop(id)
        await asyncio.gather(*tasks, return_exceptions=True)

    def _admit(self, id: str) -> _Held | None:
        if not self._budget or id in self._refused:
            return None
        # Nothing sensitive is read, so no key is needed.
        graph = Graph(id, self._database.run_on_leader, Keyring(list))
        follower = Follower(graph, SearchIndex(self._dimensions), partial(self._on_change, id))
        self._held[id] = _Held(follower, self._clock())
        return self._held[id]

    def _next_round(self, id: str, held: _Held) -> asyncio.Future[bool]:
        """All who ask during one round share the next."""
        if held.next_round is None or held.next_round.done():
            held.next_round = asyncio.get_running_loop().create_future()
        if held.task is None:
            held.round_began = time.monotonic()
            held.task = asyncio.create_task(self._run_rounds(id, held), context=Context())
        return held.next_round

    async def _run_rounds(self, id: str, held: _Held) -> None:
        try:
            while (this_round := held.next_round) is not None:
                held.this_round, held.next_round = this_round, None
                held.round_began = time.monotonic()
                await _catch_up(held.follower)
                self._is_planned = True
                if not this_round.done():
                    this_round.set_result(True)
        except DatabaseUnavailable:
            self._is_planned = False  # The next round goes on from here.
        except Diverged:
            self._drop(id)
        except Exception as error:
            self._drop(id)
            self._refused[id] = None
            _warn(id, error)
        finally:
            held.release_waiters()
            held.task = None

    def _on_change(self, id: str) -> None:
        if self._held[id].follower.is_far_behind:
            self._held[id].release_waiters()
        excess = sum(held.follower.index.size for held in self._held.values()) - self._budget
        if excess > 0:
            for idle in self._idle_for(YIELDS_WHEN_IDLE):
                if excess > 0 and idle != id:
                    excess -= self._held[idle].follower.index.size
                    self._drop(idle)
        if excess > 0:
            raise _OverBudget

    def _idle_for(self, duration: timedelta) -> list[str]:
        """The longest idle first."""
        since = self._clock() - duration
        idle = (id for id, held in self._held.items() if held.used_at <= since)
        return sorted(idle, key=lambda id: self._held[id].used_at)

    def _drop(self, id: str) -> None:
        held, self._has_dropped = self._held.pop(id), True
        held.release_waiters()
        if held.task and held.task is not asyncio.current_task():
            held.task.cancel()


async def _catch_up(follower: Follower) -> None:
    for attempts_left in reversed(range(ATTEMPTS)):
        try:
            await follower.catch_up()
            return
        except (DatabaseUnavailable, Diverged, _OverBudget):
            raise
        except Exception:
            if not attempts_left:
                raise


def _warn(workspace_id: str, error: Exception) -> None:
    is_full = isinstance(error, _OverBudget)
    cause = "doesn't fit ENGRAM_SEARCH_INDEX_MB" if is_full else "could not be loaded"
    logger.warning(
        "A workspace's search index %s. Neo4j's slower search answers for now.",
        cause,
        exc_info=None if is_full else error,
        extra={"details": {"workspace_id": workspace_id}},
    )
