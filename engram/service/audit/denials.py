"""Audits denials in groups, so that a flood of them takes one turn at the workspace's lock."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from functools import partial

from engram.domain.access.permissions import Actor
from engram.domain.audit.chain import Outcome
from engram.domain.audit.denials import (
    AUDITED_DENIALS_PER_HOUR,
    DENIALS,
    Denial,
    DeniedCall,
    hour_of,
)
from engram.service import transactions
from engram.service.change import Change
from engram.service.runtime import Runtime
from engram.store.access import members


async def audit(runtime: Runtime, actor: Actor, action: str, denials: Sequence[Denial]) -> None:
    """Return once they are recorded. A member who is past the hour's limit costs no query."""
    workspace_id, hour = actor.workspace.id, hour_of(runtime.clock())
    if not denials or (workspace_id, actor.principal.id, hour) in runtime.throttled:
        return
    queue, call = runtime.denial_queue(workspace_id), DeniedCall(actor, action, denials)
    queue.calls[call] = None
    try:
        async with asyncio.timeout(transactions.LOCK_WAIT_SECONDS), queue.turn:
            if call in queue.calls:  # Or else an earlier turn took it along.
                calls, keyless = list(queue.calls), actor.replace(key_id=None)
                work = partial(_record, calls=calls, hour=hour)
                for id in await transactions.commit(runtime, keyless, DENIALS, work):
                    runtime.throttled[workspace_id, id, hour] = True
                for recorded in calls:
                    queue.calls.pop(recorded, None)
    except TimeoutError:
        raise transactions.waited_too_long() from None
    finally:
        queue.calls.pop(call, None)


async def _record(change: Change, calls: Sequence[DeniedCall], hour: int) -> list[str]:
    """Return the members who are now past the limit."""
    added = Counter(call.actor.principal.id for call in calls for _ in call.denials)
    counts = {
        id: await members.count_denials(change.graph, id, more, hour) - more
        for id, more in added.items()
    }
    for call in calls:
        change.actor, change.action, id = call.actor, call.action, call.actor.principal.id
        for denial in call.denials:
            counts[id] += 1
            if counts[id] <= AUDITED_DENIALS_PER_HOUR:
                change.audit(denial.target_id, outcome=Outcome.DENIED, details=denial.details)
            elif counts[id] == AUDITED_DENIALS_PER_HOUR + 1:
                change.audit(None, outcome=Outcome.THROTTLED)
    return [id for id, count in counts.items() if count > AUDITED_DENIALS_PER_HOUR]
