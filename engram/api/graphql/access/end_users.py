"""End users, and their data rights."""

from strawberry import Parent

from engram.api.graphql.declarations import doc, field, mutation, object_type, present, represents
from engram.api.graphql.memories.memories import ErasurePayload
from engram.api.graphql.request_context import Info
from engram.domain.access.permissions import Key
from engram.domain.access.user_data import EndUser, UserData
from engram.domain.knowledge.entities import Entity
from engram.domain.knowledge.facts import Concept
from engram.domain.knowledge.state import StateEntry
from engram.domain.memories.memory import Citation, Memory
from engram.domain.pages import PageEnd
from engram.service.access import end_users


@represents(EndUser)
class EndUserType:
    """Someone whom your app serves, and for whom something is held."""

    user: str = doc("Your own id for them.")
    memory_count: int = doc("How many memories are in their scope, whatever their status.")


@object_type
class EndUserConnection:
    """A page of end users, by id."""

    nodes: list[EndUser] = doc("The users on this page.")
    page_info: PageEnd = doc("Where the page ends.")


@object_type
class UserMemoryConnection:
    """A page of the memories that are held for a user, newest first."""

    nodes: list[Memory] = doc("The memories on this page.")
    page_info: PageEnd = doc("Where the page ends.")
    total_count: int = doc("How many there are, on all pages.")


@represents(UserData)
class UserDataType:
    """All that is held for one end user."""

    user: str = doc("Your own id for them.")
    entities: list[Entity] = doc("Their own entities, and those that only their memories name.")
    concepts: list[Concept] = doc("Their own concepts.")
    state: list[StateEntry] = doc("The key-value entries that agents keep for them.")
    citations: list[Citation] = doc("The citations that were made for them.")
    keys: list[Key] = doc("The keys that are bound to them.")

    @field
    @staticmethod
    async def memories(
        data: Parent[UserData], info: Info, first: int | None = None, after: str | None = None
    ) -> UserMemoryConnection:
        """Their memories, profile and conversations of any status, and what was learned from
        those: 50 to a page by default, and at most 500."""
        found = await end_users.memories_of(
            info.context.caller, data.user, **present(first=first, after=after)
        )
        return UserMemoryConnection(
            nodes=found.page.items, page_info=found.page.end, total_count=found.total_count
        )

    @field
    @staticmethod
    async def download(data: Parent[UserData], info: Info) -> str:
        """All of it with each memory's history, as the JSON text of `GET /api/user-data`."""
        return await end_users.download(info.context.caller, data.user)


@object_type
class Query:
    @field
    async def end_users(
        self,
        info: Info,
        search: str | None = None,
        first: int | None = None,
        after: str | None = None,
    ) -> EndUserConnection:
        """The end users, or those whose id holds `search`: 50 to a page by default, and at most
        500. For admins."""
        wanted = present(search=search, first=first, after=after)
        page = await end_users.page(info.context.caller, **wanted)
        return EndUserConnection(nodes=page.items, page_info=page.end)

    @field
    async def user_data(self, info: Info, user: str) -> UserData:
        """All that `userErase` would erase. For human admins, and keys with data rights."""
        return await end_users.data(info.context.caller, user)


@object_type
class Mutation:
    @mutation
    async def user_erase(self, info: Info, user: str, dry_run: bool = False) -> ErasurePayload:
        """Erase all of `userData` for good, and revoke the keys that are bound to the user.
        `dryRun` only counts. For human admins, and keys with data rights."""
        result = await end_users.erase(info.context.caller, user, dry_run)
        return ErasurePayload.of(result.erased, memories_waiting=result.waiting)
