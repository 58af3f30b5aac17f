"""The change feed."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import datetime

import strawberry
from strawberry import ID

from engram.api.graphql.declarations import doc, enums, field, object_type, present, represents
from engram.api.graphql.request_context import Info
from engram.domain.audit.feed import ChangeKind, ChangePage, MemoryChange
from engram.domain.memories.memory import Memory
from engram.service.audit import feed

enums(MemoryChangeKind=ChangeKind)


@represents(MemoryChange)
class MemoryChangeType:
    """Something that happened to a memory."""

    cursor: str = doc("Pass this as `after` to get the changes that followed it.")
    kind: ChangeKind = doc("What happened.")
    at: datetime = doc("When it happened.")
    memory_id: ID = doc("The memory that it happened to.")
    memory: Memory | None = doc("The memory as it is now. Null if it was erased.")


@represents(ChangePage, "MemoryChangePage")
class ChangePageType:
    """A stretch of the change feed."""

    changes: list[MemoryChange] = doc("Oldest first. There may be few or none, with more to come.")
    cursor: str = doc("Pass this as `after` to go on from here.")
    has_more: bool = doc("Whether the feed already goes further.")


@object_type
class Query:
    @field
    async def memory_changes(
        self, info: Info, after: str | None = None, first: int | None = None
    ) -> ChangePage:
        """The change feed, for polling: at most 500 changes after a cursor, where "0" is the
        beginning. Without `after` there are none, and `cursor` marks the present."""
        return await feed.page(info.context.caller, **present(after=after, first=first))


@object_type
class Subscription:
    @strawberry.subscription(  # type: ignore[untyped-decorator]
        description="New, proposed, changed and erased memories, in order: from now on, or after "
        'a cursor, where "0" is the beginning. It ends with an error when its key does.'
    )
    async def memory_changed(
        self, info: Info, after: str | None = None
    ) -> AsyncGenerator[MemoryChange, None]:
        async with aclosing(feed.follow(info.context.caller, **present(after=after))) as changes:
            async for caller, change in changes:
                info.context.start_over(caller)
                yield change
