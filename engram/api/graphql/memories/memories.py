"""Reading, writing, editing and erasing memories."""

from typing import Any, Self

import strawberry
from strawberry import ID

from engram.api.graphql.declarations import (
    Payload,
    doc,
    field,
    given,
    mutation,
    object_type,
    present,
    result,
)
from engram.api.graphql.memories.inputs import MemoryFilter, MemoryInput, MemoryUpdateInput
from engram.api.graphql.memories.types import MemoryPayload
from engram.api.graphql.request_context import Info
from engram.domain.errors import EngramError
from engram.domain.memories.memory import Memory, Written
from engram.domain.pages import PageEnd
from engram.service.memories import editing, erasure, reading, writing
from engram.service.memories.erasure import Erased


@object_type
class MemoryConnection:
    """A page of memories, newest first."""

    filter: strawberry.Private[Any]
    nodes: list[Memory] = doc("The memories on this page.")
    page_info: PageEnd = doc("Where the page ends.")

    @field
    async def total_count(self, info: Info) -> int:
        """How many memories match, on all pages."""
        return await reading.count(info.context.caller, self.filter)


@object_type
class MemoriesWritePayload(Payload):
    """The results of a batch. Its own `userErrors` are those that refuse all of it."""

    results: list[MemoryPayload] = doc("One for each input, in order.", default_factory=list)


@object_type
class ErasurePayload(Payload):
    """What was erased."""

    memories_erased: int = doc("How many memories, proposed edits included.", default=0)
    entities_erased: int = doc("How many entities.", default=0)
    memories_waiting: int = doc(
        "For `userErase`: how many rules and facts wait for an admin to erase them.", default=0
    )

    @classmethod
    def of(cls, erased: Erased, **more: Any) -> Self:
        return cls(memories_erased=erased.memories, entities_erased=erased.entities, **more)


@object_type
class MemoryErasePayload(ErasurePayload):
    """An erased memory."""

    erased_id: ID | None = result("The id that it had.")


@object_type
class Query:
    @field
    async def memory(self, info: Info, id: ID) -> Memory | None:
        """One memory of any status, or null if this workspace has none with that id. It also
        takes the short id that a tool or a COMPACT context shows."""
        return await reading.get(info.context.caller, id)

    @field
    async def memories(
        self,
        info: Info,
        filter: MemoryFilter | None = None,
        first: int | None = None,
        after: str | None = None,
    ) -> MemoryConnection:
        """The memories that match, newest first: 50 to a page by default, and at most 500."""
        wanted = given(filter or MemoryFilter())
        page = await reading.page(info.context.caller, wanted, **present(first=first, after=after))
        return MemoryConnection(filter=wanted, nodes=page.items, page_info=page.end)


@object_type
class Mutation:
    @mutation
    async def memory_write(self, info: Info, input: MemoryInput) -> MemoryPayload:
        """Write a memory. The same text, scope and entities again return the existing one."""
        return MemoryPayload.of(await writing.write(info.context.caller, given(input)))

    @mutation
    async def memories_write(self, info: Info, inputs: list[MemoryInput]) -> MemoriesWritePayload:
        """Write up to 1,000 memories at once. One that is refused doesn't stop the others."""
        results = await writing.write_many(info.context.caller, given(inputs))
        return MemoriesWritePayload(results=[_payload(result) for result in results])

    @mutation
    async def memory_update(
        self,
        info: Info,
        id: ID,
        input: MemoryUpdateInput,
        expected_version: int | None = None,
        propose: bool = False,
        confirm: bool = False,
    ) -> MemoryPayload:
        """Edit a memory, and keep its earlier version. An edit that must wait returns a PROPOSED
        copy. A FACT whose text changes is demoted, unless a human admin sets `confirm`."""
        edit = given(input, keep_nulls=True)
        return MemoryPayload.of(
            await editing.update(info.context.caller, id, edit, expected_version, propose, confirm)
        )

    @mutation
    async def memory_archive(
        self, info: Info, id: ID, expected_version: int | None = None, propose: bool = False
    ) -> MemoryPayload:
        """Take a memory out of recall, and keep it. If that must wait, returns a PROPOSED copy."""
        memory = await editing.archive(info.context.caller, id, expected_version, propose)
        return MemoryPayload(memory=memory)

    @mutation
    async def memory_restore(
        self, info: Info, id: ID, expected_version: int | None = None
    ) -> MemoryPayload:
        """Bring back an archived or superseded memory."""
        memory = await editing.restore(info.context.caller, id, expected_version)
        return MemoryPayload(memory=memory)

    @mutation
    async def memory_erase(self, info: Info, id: ID) -> MemoryErasePayload:
        """Erase a memory and its history for good. For humans."""
        return MemoryErasePayload.of(await erasure.erase(info.context.caller, id), erased_id=id)

    @mutation
    async def memories_erase(self, info: Info, filter: MemoryFilter) -> ErasurePayload:
        """Erase all that match for good. Here no `statuses` means all. For human admins."""
        return ErasurePayload.of(await erasure.erase_matching(info.context.caller, given(filter)))

    @mutation
    async def workspace_erase(self, info: Info, confirm_name: str) -> ErasurePayload:
        """Erase all content for good. Members, keys, policy and the audit log stay. For owners."""
        return ErasurePayload.of(await erasure.erase_workspace(info.context.caller, confirm_name))


def _payload(result: Written | EngramError) -> MemoryPayload:
    return (
        MemoryPayload.of(result)
        if isinstance(result, Written)
        else MemoryPayload.from_error(result)
    )
