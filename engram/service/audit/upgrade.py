"""Has the audit chain commit to all that a workspace held before audit format 2."""

import logging
from contextlib import suppress
from functools import partial

from engram.domain.audit.chain import STATES, UPGRADE
from engram.domain.audit.change_log import Subject
from engram.domain.errors import EncryptionKeyUnavailable, NotFound, Unauthenticated
from engram.service.change import Change
from engram.service.gate import engram_itself
from engram.service.runtime import Runtime
from engram.store.audit import states

logger = logging.getLogger(__name__)


async def record_existing_states(runtime: Runtime) -> None:
    """If it is cut off, the next server to start does it again."""
    for workspace_id in await states.workspaces_to_upgrade(runtime.database):
        try:
            with suppress(NotFound, Unauthenticated):  # The workspace was deleted meanwhile.
                await _upgrade(runtime, workspace_id)
        except EncryptionKeyUnavailable:
            logger.warning(
                "An audit chain can't be upgraded until a start with its encryption key.",
                extra={"details": {"workspace": workspace_id}},
            )


async def _upgrade(runtime: Runtime, workspace_id: str) -> None:
    async def record(subject: Subject, ids: list[str], change: Change) -> None:
        change.record_states(subject, ids)

    async def finish(change: Change) -> None:
        change.audit(workspace_id)

    engram = await engram_itself(runtime, workspace_id)
    for subject in Subject:
        async for ids in states.pages_of_ids(engram.graph, subject):
            await engram.transact_as(STATES, partial(record, subject, ids))
    await engram.transact_as(UPGRADE, finish)
