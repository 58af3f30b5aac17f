"""Undoing what a principal wrote."""

from dataclasses import asdict
from datetime import datetime

from strawberry import ID

from engram.api.graphql.declarations import (
    Payload,
    doc,
    field,
    mutation,
    object_type,
    present,
    represents,
    result,
)
from engram.api.graphql.request_context import Info
from engram.domain.memories.memory import Memory
from engram.domain.review.undo import Leftover
from engram.service.review import undo
from engram.service.review.undo import UndoPreview


@represents(Leftover, "UndoLeftover")
class LeftoverType:
    """Something of the principal's that an undo leaves in effect."""

    reason: str = doc("What stays, and why.")
    target_id: ID | None = doc("The memory or the entity, if it is about one.")


@represents(UndoPreview)
class UndoPreviewType:
    """What `principalUndo` would do. Each list is one page, newest first."""

    archived_count: int = doc("How many of the principal's memories would be archived.")
    restored_count: int = doc("How many that it superseded, archived or edited would come back.")
    evidence_count: int = doc("How many of its reports of evidence would be taken back.")
    reassessed_count: int = doc("How many memories those reports are about.")
    remaining_count: int = doc("How many things would stay in effect.")
    archived: list[Memory] = doc("Those that would be archived.")
    restored: list[Memory] = doc("Those that would come back, as they read before.")
    reassessed: list[Memory] = doc("Those whose confidence would no longer rest on its evidence.")
    remaining: list[Leftover] = doc("What would stay in effect.")


@object_type
class UndoPayload(Payload):
    """What was undone."""

    archived_count: int | None = result("How many memories were archived.")
    restored_count: int | None = result("How many came back.")
    evidence_count: int | None = result("How many reports of evidence were taken back.")
    remaining_count: int | None = result("How many things stay. `undoPreview` lists them.")


@object_type
class Query:
    @field
    async def undo_preview(
        self,
        info: Info,
        principal: ID,
        since: datetime,
        first: int | None = None,
        skip: int | None = None,
    ) -> UndoPreview:
        """What `principalUndo` would do. Each list holds `first` items, 25 by default and at most
        500, after leaving out `skip`. For admins."""
        page = present(first=first, skip=skip)
        return await undo.preview(info.context.caller, principal, since, **page)


@object_type
class Mutation:
    @mutation
    async def principal_undo(self, info: Info, principal: ID, since: datetime) -> UndoPayload:
        """Archive the memories that a principal wrote at or after `since`, bring back those that
        it superseded, archived or edited, and take back its evidence. Its keys keep working. For
        human admins."""
        undone = await undo.undo_writes(info.context.caller, principal, since)
        return UndoPayload(**asdict(undone))
