"""Calls on key-value state. `agent` is a member's id or name, and by default the key's own."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any

from engram.client.results import Result
from engram.client.transport.calls import Calls, call, paged


class StateEntry(Result, frozen=True):
    key: str
    value: Any
    version: int
    sensitive: bool
    updated_at: datetime


class StateCalls(Calls):
    @call
    async def get_state(self, key: str, *, agent: str | None = None) -> StateEntry | None:
        """One entry, or None."""
        return await self._maybe(
            "stateEntry(key: String!, agent: ID)", StateEntry, key=key, agent=agent
        )

    @paged
    def state_entries(self, *, agent: str | None = None) -> AsyncIterator[StateEntry]:
        """All entries, by key. Pages are fetched as they are needed."""
        return self._pages("stateEntries(agent: ID)", StateEntry, agent=agent)

    @call
    async def set_state(
        self,
        key: str,
        value: Any,
        version: int | None = None,
        *,
        agent: str | None = None,
        sensitive: bool | None = None,
    ) -> StateEntry:
        """Store any JSON value, if the key is still at `version`. Version 0 means a new key."""
        entry = {
            "key": key,
            "value": value,
            "expectedVersion": version,
            "agent": agent,
            "sensitive": sensitive,
        }
        return await self._mutate("stateSet(input: StateInput!)", "entry", StateEntry, input=entry)

    @call
    async def delete_state(
        self, key: str, version: int | None = None, *, agent: str | None = None
    ) -> bool:
        """Delete a key, and say whether there was one."""
        signature = "stateDelete(key: String!, agent: ID, expectedVersion: Int)"
        return await self._mutate(
            signature, "deleted", bool, key=key, agent=agent, expected_version=version
        )
