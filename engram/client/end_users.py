"""Calls about end users' data: to see all that is held for one, and to erase it."""

from collections.abc import AsyncIterator

import msgspec

from engram.client.entities import Entity
from engram.client.facts import Concept
from engram.client.results import Citation, Erased, Key, Memory, Result
from engram.client.state import StateEntry
from engram.client.transport.calls import PAGE_SIZE, Calls, call, paged
from engram.client.transport.wire import Request, selection

_USER_DATA = "userData(user: String!)"
_MEMORIES = f"""query($user: String!, $after: String) {{ userData(user: $user) {{
  memories(first: {PAGE_SIZE}, after: $after) {{
    nodes {selection(Memory)} pageInfo {{ hasNextPage endCursor }}
  }}
}} }}"""


class EndUser(Result, frozen=True):
    user: str
    memory_count: int


class _AllButMemories(Result, frozen=True):
    user: str
    entities: list[Entity]
    concepts: list[Concept]
    state: list[StateEntry]
    citations: list[Citation]
    keys: list[Key]


class UserData(_AllButMemories, frozen=True):
    memories: list[Memory]
    """Newest first, whatever their status."""


class UserErased(Erased, frozen=True):
    memories_waiting: int
    """How many rules and facts stay until an admin approves their erasure."""


class _Download(Result, frozen=True):
    download: str


class Narrowing(Result, frozen=True):
    user: str | None


class EndUserCalls(Calls):
    _narrowing: Narrowing | None = None

    @paged
    def end_users(self, search: str | None = None) -> AsyncIterator[EndUser]:
        """The users for whom something is held, by id. Pages are fetched as they are needed."""
        return self._pages("endUsers(search: String)", EndUser, search=search)

    @call
    async def user_data(self, user: str) -> UserData:
        """All that is held for a user, which is what `erase_user` erases."""
        rest = await self._query(_USER_DATA, _AllButMemories, user=user)
        return UserData(**msgspec.structs.asdict(rest), memories=await self._memories_of(user))

    @call
    async def download_user_data(self, user: str) -> str:
        """The same with each memory's history, as JSON to hand to the person."""
        return (await self._query(_USER_DATA, _Download, user=user)).download

    @call
    async def erase_user(self, user: str, *, dry_run: bool = False) -> UserErased:
        """Erase all of a user's data for good, and revoke the keys that are bound to them."""
        signature = "userErase(user: String!, dryRun: Boolean!)"
        return await self._mutate_whole(signature, UserErased, user=user, dry_run=dry_run)

    async def _end_user(self) -> str | None:
        """The user to whom the caller is narrowed. A key's binding never changes."""
        self._narrowing = self._narrowing or await self._query("viewer", Narrowing)
        return self._narrowing.user

    async def _memories_of(self, user: str) -> list[Memory]:
        memories, variables = [], {"user": user}
        while True:
            answer = await self._transport(Request(_MEMORIES, variables, repeatable=True))
            page = answer["userData"]["memories"]
            memories += msgspec.convert(page["nodes"], list[Memory])
            if not page["pageInfo"]["hasNextPage"]:
                return memories
            variables["after"] = page["pageInfo"]["endCursor"]
