"""Undoing what a principal wrote."""

from datetime import datetime

from strawberry import ID

from engram.api.graphql.declarations import (
    Payload,
    doc,
    field,
    mutation,
    object_type,
    represents,
    result,
)
from engram.api.graphql.request_context import Info
from engram.domain.memories.memory import Memory
from engram.service.review import undo
from engram.service.review.undo import UndoPreview


@represents(UndoPreview)
class UndoPreviewType:
    """What `principalUndo` would do."""

    archived_count: int = doc("How many of the principal's memories would be archived.")
    restored_count: int = doc("How many that it superseded, archived or edited would come back.")
    archived: list[Memory] = doc("The newest 25 that would be archived.")
    restored: list[Memory] = doc("The newest 25 that would come back, as they read before.")


@object_type
class UndoPayload(Payload):
    """What was undone."""

    archived_count: int | None = result("How many memories were archived.")
    restored_count: int | None = result("How many came back.")


@object_type
class Query:
    @field
    async def undo_preview(self, info: Info, principal: ID, since: datetime) -> UndoPreview:
        """What `principalUndo` would do. For admins."""
        return await undo.preview(info.context.caller, principal, since)


@object_type
class Mutation:
    @mutation
    async def principal_undo(self, info: Info, principal: ID, since: datetime) -> UndoPayload:
        """Archive the memories that a principal wrote at or after `since`, and bring back those
        that it superseded, archived or edited. Its keys keep working. For human admins."""
        undone = await undo.undo_writes(info.context.caller, principal, since)
        return UndoPayload(
            archived_count=undone.archived_count, restored_count=undone.restored_count
        )
