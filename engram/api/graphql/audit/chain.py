"""The audit log."""

from datetime import datetime
from typing import Any

import strawberry
from strawberry import ID, Parent
from strawberry.scalars import JSON

from engram.api.graphql.declarations import (
    doc,
    enums,
    field,
    given,
    input_type,
    object_type,
    optional,
    present,
    represents,
)
from engram.api.graphql.request_context import Info
from engram.domain.access.permissions import Principal
from engram.domain.audit.chain import AuditRecord, Checkpoint, Outcome, Verification
from engram.domain.pages import PageEnd
from engram.service.access import members
from engram.service.audit import chain

enums(AuditOutcome=Outcome)


@represents(AuditRecord)
class AuditRecordType:
    """A write, or a denied attempt at one. It holds no content."""

    sequence: int = doc("Its place in the workspace's chain, from 1.")
    at: datetime = doc("When it happened.")
    action: str = doc("The operation, such as `memory.write`.")
    outcome: Outcome = doc("How it ended.")
    target_id: ID | None = doc("What it was done to.")
    key_id: ID | None = doc("The key that was used.")
    narrowed: bool = doc("Whether the caller was narrowed to one end user. It doesn't say which.")
    details: JSON | None = doc("What changed, in Engram's own values, such as a role.")
    body: str = doc("The exact text that is hashed.")
    hash: str = doc("SHA-256, in hex, of the previous hash, a line feed and `body`.")

    @field
    @staticmethod
    async def actor(record: Parent[AuditRecord], info: Info) -> Principal | None:
        """Who did it."""
        return await info.context.load(members.principals, record.actor_id)

    @field
    @staticmethod
    async def on_behalf_of(record: Parent[AuditRecord], info: Info) -> Principal | None:
        """The human for whom the agent acted."""
        id = record.on_behalf_of_id
        return await info.context.load(members.principals, id) if id else None


@represents(Checkpoint, "AuditCheckpoint")
class CheckpointType:
    """The end of a chain. Kept outside the database, it exposes a chain that was rewritten."""

    length: int = doc("How many records the chain had.")
    hash: str = doc("The hash of the last one.")


@represents(Verification, "AuditVerification")
class VerificationType:
    """The result of checking the chain, and every memory against it."""

    intact: bool = doc("Whether all is in order.")
    checked: int = doc("How many records were found sound.")
    problem: str | None = doc("The first thing that is wrong.")
    checkpoint: Checkpoint = doc("The end of the sound part.")


@input_type
class AuditCheckpointInput:
    """A checkpoint that an earlier verification returned."""

    length: int = doc("How many records the chain had.")
    hash: str = doc("The hash of the last one.")


@input_type
class AuditFilter:
    """Every given field must hold."""

    actor: ID | None = optional("The principal who acted, or was acted for.")
    action: str | None = optional("The operation, such as `memory.write`.")
    outcome: Outcome | None = optional("How it ended.")
    target: ID | None = optional("What it was done to.")
    since: datetime | None = optional("It happened at or after this time.")
    until: datetime | None = optional("It happened before this time.")


@object_type
class AuditRecordConnection:
    """A page of audit records, newest first."""

    filter: strawberry.Private[Any]
    nodes: list[AuditRecord] = doc("The records on this page.")
    page_info: PageEnd = doc("Where the page ends.")

    @field
    async def total_count(self, info: Info) -> int:
        """How many records match, on all pages."""
        return await chain.count(info.context.caller, self.filter)


@object_type
class Query:
    @field
    async def audit_records(
        self,
        info: Info,
        filter: AuditFilter | None = None,
        first: int | None = None,
        after: str | None = None,
    ) -> AuditRecordConnection:
        """The audit log, newest first: 50 to a page by default, and at most 500. For admins."""
        wanted = given(filter or AuditFilter())
        page = await chain.page(info.context.caller, wanted, **present(first=first, after=after))
        return AuditRecordConnection(filter=wanted, nodes=page.items, page_info=page.end)

    @field
    async def audit_verification(
        self, info: Info, checkpoint: AuditCheckpointInput | None = None
    ) -> Verification:
        """Verify the chain, that it passes through `checkpoint`, and that no memory was changed
        behind Engram's back. For admins."""
        return await chain.verify(info.context.caller, given(checkpoint))
