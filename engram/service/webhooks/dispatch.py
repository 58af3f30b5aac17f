"""Follows the change log for each webhook, and sends what is due. No write waits for it."""

import asyncio
import logging
import time
from contextlib import suppress
from datetime import datetime

from engram.domain import limits
from engram.domain.errors import DatabaseUnavailable, NotFound, Unauthenticated, WorkspaceBusy
from engram.domain.webhooks.deliveries import KEPT_FOR, deliveries_of, end_of_burst, events_in
from engram.domain.webhooks.webhook import EventType, Format, Webhook
from engram.service import disk
from engram.service.gate import Caller, engram_itself
from engram.service.review import near_matches
from engram.service.runtime import Runtime
from engram.service.webhooks import sending
from engram.store import webhooks
from engram.store.audit import change_log
from engram.store.review import consolidation
from engram.store.webhooks import Lease

logger = logging.getLogger(__name__)

POLL_SECONDS = 1
TURN_SECONDS = 5
"""After that long a webhook begins no further attempt, and lets others go first."""
_RELEASE_SECONDS = 2
_OUTAGE_SECONDS = 5
_ENTRIES_AT_ONCE = {Format.STANDARD: limits.PAGE, Format.SLACK: 10 * limits.PAGE}


async def deliver_continually(runtime: Runtime) -> None:
    turns: set[asyncio.Task[None]] = set()
    async with asyncio.TaskGroup() as group:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            turns = {turn for turn in turns if not turn.done()}
            try:
                disk.require_room(runtime.settings)
                room = sending.AT_ONCE - len(turns)
                due = await webhooks.due(runtime.database, runtime.keyring, runtime.clock(), room)
                turns |= {group.create_task(_guarded_turn(runtime, *ids)) for ids in due}
            except DatabaseUnavailable:
                await asyncio.sleep(_OUTAGE_SECONDS)


async def _guarded_turn(runtime: Runtime, workspace_id: str, webhook_id: str) -> None:
    """A turn that fails keeps its lease, and so is not repeated at once."""
    lease = Lease(runtime.graph(workspace_id, runtime.database.run_on_leader), webhook_id)
    try:
        if webhook := await lease.take(runtime.clock()):
            await _turn(await engram_itself(runtime, workspace_id), lease, webhook)
    except asyncio.CancelledError:  # The server is stopping, and another can go on at once.
        with suppress(DatabaseUnavailable, TimeoutError):
            async with asyncio.timeout(_RELEASE_SECONDS):
                await lease.end(runtime.clock())
        raise
    except (DatabaseUnavailable, WorkspaceBusy, NotFound, Unauthenticated):
        pass  # These pass, or mean that the workspace is gone.
    except Exception:
        logger.exception("A webhook was not served.", extra={"details": {"webhook": webhook_id}})


async def _turn(caller: Caller, lease: Lease, webhook: Webhook) -> None:
    if EventType.CONFLICT_FOUND in webhook.events:
        await _look_for_conflicts(caller)
    next_turn_at = await _enqueue(lease, webhook, caller.now())
    if await _send_due(caller, lease):
        await lease.prune(caller.now() - KEPT_FOR)
    await lease.end(max(next_turn_at, caller.now()))


async def _look_for_conflicts(caller: Caller) -> None:
    """Otherwise they would be found only when an admin looks, or at the next consolidation."""
    compared, written = await consolidation.progress(caller.graph)
    through = min(written, compared + near_matches.CHANGES_AT_ONCE)
    await near_matches.compare(caller, compared, through)


async def _enqueue(lease: Lease, webhook: Webhook, now: datetime) -> datetime:
    """Turn a page of the change log into deliveries. Return when to read it again."""
    log = await change_log.since(lease.graph, webhook.position, _ENTRIES_AT_ONCE[webhook.format])
    if not log.is_whole or log.position == webhook.position:
        return now
    events = events_in(log.entries, webhook)
    may_grow = webhook.format is Format.SLACK and events and not log.has_more
    if may_grow and (end := end_of_burst(events)) > now:
        return end
    events = await webhooks.with_circumstances(lease.graph, events)
    await lease.enqueue(deliveries_of(events, webhook, now), log.position)
    return now


async def _send_due(caller: Caller, lease: Lease) -> int:
    """A failure ends the turn, so that a receiver in trouble gets one request a second at most."""
    deadline, attempts = time.monotonic() + TURN_SECONDS, 0
    while time.monotonic() < deadline and (due := await lease.next_delivery(caller.now())):
        delivery = await sending.send(caller, *due)
        await lease.record_attempt(delivery)
        attempts += 1
        if delivery.problem:
            details = {"webhook": delivery.webhook_id, "problem": delivery.problem}
            logger.warning("A delivery failed.", extra={"details": details})
            break
    return attempts
