"""Key-value state."""

from datetime import datetime

from strawberry import ID
from strawberry.scalars import JSON

from engram.api.graphql.declarations import (
    Payload,
    doc,
    field,
    given,
    input_type,
    mutation,
    object_type,
    optional,
    present,
    represents,
    result,
)
from engram.api.graphql.request_context import Info
from engram.domain.knowledge.state import StateEntry
from engram.domain.pages import PageEnd
from engram.service.knowledge import state


@represents(StateEntry)
class StateEntryType:
    """One key of an agent's state."""

    agent_id: ID = doc("The member whose state it is.")
    key: str = doc("The key.")
    value: JSON | None = doc("Any JSON value.")
    version: int = doc("Starts at 1, and rises with each write.")
    sensitive: bool = doc("Whether the value is stored encrypted.")
    updated_at: datetime = doc("When it was last written.")


@object_type
class StateEntryConnection:
    """A page of an agent's state, by key."""

    nodes: list[StateEntry] = doc("The entries on this page.")
    page_info: PageEnd = doc("Where the page ends.")


@input_type
class StateInput:
    """A value to store under a key."""

    agent: ID | None = optional("A member's id or name. By default your own.")
    key: str = doc("Up to 200 characters, compared exactly.")
    value: JSON | None = doc("Any JSON value, up to 64 kB.")
    expected_version: int | None = optional("Write only at this version. 0 means a new key.")
    sensitive: bool | None = optional("Store it encrypted. By default, as it was stored before.")


@object_type
class StateSetPayload(Payload):
    """An entry after a write."""

    entry: StateEntry | None = result("The entry.")
    redacted: list[str] = doc("The kinds of secret that were taken out.", default_factory=list)


@object_type
class StateDeletePayload(Payload):
    """The result of deleting a key."""

    deleted: bool = doc("False if there was no such key.", default=False)


@object_type
class Query:
    @field
    async def state_entry(self, info: Info, key: str, agent: ID | None = None) -> StateEntry | None:
        """One entry, or null. `agent` is a member's id or name, and by default your own."""
        return await state.get(info.context.caller, key, agent)

    @field
    async def state_entries(
        self,
        info: Info,
        agent: ID | None = None,
        first: int | None = None,
        after: str | None = None,
    ) -> StateEntryConnection:
        """An agent's entries, by key: 50 to a page by default, and at most 500."""
        page = await state.page(info.context.caller, agent, **present(first=first, after=after))
        return StateEntryConnection(nodes=page.items, page_info=page.end)


@object_type
class Mutation:
    @mutation
    async def state_set(self, info: Info, input: StateInput) -> StateSetPayload:
        """Write a key of your own state. An admin can write anyone's."""
        return StateSetPayload(**vars(await state.put(info.context.caller, given(input))))

    @mutation
    async def state_delete(
        self, info: Info, key: str, agent: ID | None = None, expected_version: int | None = None
    ) -> StateDeletePayload:
        """Delete a key of your own state. An admin can delete anyone's."""
        wanted = present(key=key, agent=agent, expected_version=expected_version)
        return StateDeletePayload(deleted=await state.delete(info.context.caller, given(wanted)))
