"""How a store's item is kept in a memory's metadata. It is flat, so that filters can reach it."""

from collections.abc import AsyncIterator, Mapping
from datetime import datetime
from typing import Any, Unpack

from engram.client.end_users import EndUserCalls
from engram.client.inputs import MemoryFilter, MemoryStatus
from engram.client.memories import MEMORIES
from engram.client.recall import RECALL
from engram.client.results import Proposal, Reference, Result
from engram.client.transport.calls import Blocking, call, paged
from engram.client.transport.wire import Json, camel

COLLECTION = "langgraph"

_VALUE = "value."


def wanted_metadata(prefix: tuple[str, ...], fields: Mapping[str, Any]) -> Json:
    labels = {f"namespace.{depth}": label for depth, label in enumerate(prefix)}
    return labels | {f"{_VALUE}{name}": value for name, value in fields.items()}


def metadata_of(
    namespace: tuple[str, ...], key: str, value: Mapping[str, Any], *, indexed: bool
) -> Json:
    return {"namespace": namespace, "key": key, "indexed": indexed} | wanted_metadata(
        namespace, value
    )


class Stored(Reference, frozen=True):
    version: int
    status: MemoryStatus
    proposal: Proposal | None
    metadata: Json
    by_user: bool
    created_at: datetime
    updated_at: datetime
    valid_until: datetime | None

    @property
    def namespace(self) -> tuple[str, ...]:
        return tuple(self.metadata["namespace"])

    @property
    def value(self) -> Json:
        fields = self.metadata.items()
        return {name.removeprefix(_VALUE): it for name, it in fields if name.startswith(_VALUE)}

    @property
    def put_at(self) -> datetime:
        """Extending an item's life edits its memory, but is no change to the item."""
        kept = self.metadata.get("put_at")
        return datetime.fromisoformat(kept) if kept else self.updated_at

    def is_current(self) -> bool:
        """A proposed edit is a copy of the item, and not the item."""
        is_copy = self.proposal and self.proposal.target
        return self.status in ("ACTIVE", "PROPOSED") and not is_copy

    def as_arguments(self) -> Json:
        """For LangGraph's `Item`."""
        times = {"created_at": self.created_at, "updated_at": self.put_at}
        return {
            "namespace": self.namespace,
            "key": self.metadata["key"],
            "value": self.value,
            **times,
        }


class Ranked(Result, frozen=True):
    memory: Stored
    score: float


class _Ranking(Result, frozen=True):
    hits: list[Ranked]


class Items(EndUserCalls, Blocking):
    @paged
    async def listed(self, **filter: Unpack[MemoryFilter]) -> AsyncIterator[Stored]:
        wanted = camel(filter) | {"collection": COLLECTION}
        async for item in self._pages(MEMORIES, Stored, filter=wanted):
            if await self._holds(item):
                yield item

    @call
    async def ranked(self, query: str, limit: int, metadata: Json, now: datetime) -> list[Ranked]:
        indexed = metadata | {"indexed": True}
        filter = {"collection": COLLECTION, "metadata": indexed, "validAt": now}
        found = await self._query(RECALL, _Ranking, query=query, limit=limit, filter=filter)
        return [hit for hit in found.hits if await self._holds(hit.memory)]

    async def _holds(self, item: Stored) -> bool:
        """Each end user has a store of their own, whose keys may be the team's keys too."""
        return not item.by_user or await self._end_user() is not None
