"""Follows the change log for each webhook, and sends what is due. No write waits for it."""

import logging
import time
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from engram.domain import limits
from engram.domain.webhooks.deliveries import KEPT_FOR, deliveries_of, end_of_burst, events_in
from engram.domain.webhooks.webhook import EventType, Format, Webhook
from engram.service import background
from engram.service.gate import Caller, engram_itself
from engram.service.review import near_matches
from engram.service.runtime import Runtime
from engram.service.webhooks import sending
from engram.store import webhooks
from engram.store.audit import change_log
from engram.store.database import Row
from engram.store.review import consolidation
from engram.store.webhooks import WebhookLease

logger = logging.getLogger(__name__)

TURN_SECONDS = 5
"""After that long a webhook begins no further attempt, and lets others go first."""
_ENTRIES_AT_ONCE = {Format.STANDARD: limits.PAGE, Format.SLACK: 10 * limits.PAGE}


async def deliver_continually(runtime: Runtime) -> None:
    async def due(limit: int) -> list[Row]:
        return await webhooks.due(runtime.database, runtime.keyring, runtime.clock(), limit)

    await background.work_continually(runtime, WebhookLease, due, _turn, sending.AT_ONCE)


async def _turn(runtime: Runtime, lease: WebhookLease, stored: Mapping[str, Any]) -> None:
    caller = await engram_itself(runtime, lease.graph.workspace_id)
    webhook = webhooks.load(lease.graph, stored)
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


async def _enqueue(lease: WebhookLease, webhook: Webhook, now: datetime) -> datetime:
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


async def _send_due(caller: Caller, lease: WebhookLease) -> int:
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
