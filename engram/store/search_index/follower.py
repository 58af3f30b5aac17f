"""Loads a workspace's index, and keeps it current by the change log.

Following takes no lock, so a read may overlap a commit and see a part of it. Nobody has been told
of that commit yet. Its entries are taken only up to the first gap, and what they name and is not
found yet is asked for again.
"""

import asyncio
import time
from collections.abc import Callable
from itertools import islice
from typing import Any

from cachetools import TTLCache

from engram.domain.audit.change_log import START, Subject, Touch
from engram.store.access import workspaces
from engram.store.database import Graph
from engram.store.search_index.index import SearchIndex

PAGE = 5_000
"""Of ids, or of the log's entries."""
PORTION = 200
"""Of memories."""
WITH_THE_LOG = 50
"""What the first entries name comes in the same round trip."""
WORTH_WAITING_FOR = 3_000
"""While more memories than this are left to read, Neo4j's search answers."""
_COMMIT_SECONDS = 60
"""Far longer than Neo4j takes to apply a commit."""
_TURN_SECONDS = 0.005


class Diverged(Exception):
    """The log doesn't continue from the copy, as after a backup was restored."""


class Follower:
    def __init__(self, graph: Graph, index: SearchIndex, on_change: Callable[[], None]) -> None:
        """`graph` must be read on the leader, and not be narrowed."""
        self.index, self.position, self.has_seen_erasure = index, START, False
        self._graph, self._on_change = graph, on_change
        self._head: int | None = None
        self._stale: dict[str, None] = {}
        self._missing: TTLCache[str, None] = TTLCache(PAGE, _COMMIT_SECONDS)
        self._has_more = False
        self.expects_changes = False
        """Otherwise it first asks only for the log's head, which costs Neo4j a third less."""
        self._unlisted = {"search_index.entity_ids": "", "search_index.memory_ids": ""}
        """Each query that has more ids to give, with the last that it gave."""

    @property
    def is_far_behind(self) -> bool:
        return self._has_more or len(self._stale) > WORTH_WAITING_FOR

    async def catch_up(self) -> None:
        """Afterwards the index has every commit that was acknowledged before the call.

        If it fails, another call goes on from there.
        """
        if self._head is None:
            # Under the lock no commit is under way, so the lists will hold all up to here.
            if (state := await workspaces.lock(self._graph)) is None:
                raise Diverged
            self.position = self._head = state.log_position
        elif (
            not (self.expects_changes or self._has_work or self._missing)
            and await self._is_at_head()
        ):
            return
        self.expects_changes = False
        while True:
            while self._unlisted and len(self._stale) <= WORTH_WAITING_FOR + PORTION:
                await self._list_more()
            await self._read_on()
            if not self._has_work:
                return

    @property
    def _has_work(self) -> bool:
        return bool(self._unlisted or self._stale or self._has_more)

    async def _is_at_head(self) -> bool:
        return [head for (head,) in await self._graph.run("search_index.head")] == [self.position]

    async def _list_more(self) -> None:
        query, after = next(iter(self._unlisted.items()))
        [(ids,)] = await self._graph.run(query, asked={"after": after}, limit=PAGE)
        self._stale |= dict.fromkeys(ids)
        if len(ids) == PAGE:
            self._unlisted[query] = ids[-1]
        else:
            del self._unlisted[query]

    async def _read_on(self) -> None:
        """One round trip."""
        asked = [*islice(self._stale, PORTION), *self._missing]
        [(head, is_known, entries, memories, entities)] = await self._graph.run(
            "search_index.read_on",
            asked={"ids": asked},
            after=self.position,
            limit=PAGE,
            eager=WITH_THE_LOG,
        )
        if not is_known:
            raise Diverged
        self._follow(entries, head)
        read = [*asked, *(id for _, _, id, _ in entries[:WITH_THE_LOG])]
        if read:
            await self._replace(read, dict(memories), dict(entities))

    def _follow(self, entries: list[list[Any]], head: int) -> None:
        for previous, position, id, touch in entries:
            if previous != self.position:
                break
            self.position = position
            if touch == Touch.ERASED:
                self._stale.pop(id, None)
                self._missing.pop(id, None)
                self.index.remove(id)
                self.has_seen_erasure = True
            elif touch and Touch(touch).subject in (Subject.MEMORY, Subject.ENTITY):
                self._stale[id] = None
        self._has_more = len(entries) == PAGE and self.position == entries[-1][1]
        # A later commit has begun, so the one before it can't still be under way.
        if not self._has_more and self.position < (self._head or START) < head:
            raise Diverged
        self._head = head

    async def _replace(
        self, ids: list[str], memories: dict[str, Any], entities: dict[str, Any]
    ) -> None:
        turn_began = time.monotonic()
        for id in dict.fromkeys(ids):
            if id not in self._stale and id not in self._missing:
                continue
            is_awaited = id not in memories and id not in entities and id not in self.index
            self.index.remove(id)
            if memory := memories.get(id):
                self.index.add_memory(self._graph, *memory)
            elif entity := entities.get(id):
                self.index.add_entity(id, *entity)
            if not is_awaited:
                self._missing.pop(id, None)
            elif id in self._stale:
                self._missing[id] = None
            self._stale.pop(id, None)
            if time.monotonic() - turn_began > _TURN_SECONDS:
                await asyncio.sleep(0)
                turn_began = time.monotonic()
        self._on_change()
