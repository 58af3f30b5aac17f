"""Has the model judge, in the background, whether a memory outdates a similar one.

A verdict sets or clears recall's mark, and shows in the review queue. It retires nothing.
"""

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from engram.domain.errors import ModelUnavailable
from engram.domain.learning.answers import Verdict
from engram.domain.learning.verdicts import as_sentence
from engram.domain.recall.updates.ordering import can_outdate, told_at
from engram.domain.review.near_matches import NearPair
from engram.providers.language import UnusableAnswer
from engram.service import background
from engram.service.change import Change
from engram.service.gate import Caller, engram_itself
from engram.service.learning.extraction import model_of
from engram.service.learning.reading import judge
from engram.service.review import near_matches
from engram.service.runtime import Runtime
from engram.store.database import Row
from engram.store.learning import verdicts
from engram.store.learning.verdicts import JudgingLease
from engram.store.review import consolidation

JUDGEMENT = "near_match.judge"
PAIRS_IN_A_TURN = 10
_PAUSE_AFTER_AN_OUTAGE = timedelta(minutes=1)


async def judge_continually(runtime: Runtime) -> None:
    async def due(limit: int) -> list[Row]:
        return await verdicts.due(runtime.database, runtime.clock(), limit)

    if runtime.language_model and runtime.settings.language.judge_updates:
        await background.work_continually(runtime, JudgingLease, due, _turn, at_once=1)


async def _turn(runtime: Runtime, lease: JudgingLease, leased: Mapping[str, Any]) -> None:
    caller = await engram_itself(runtime, lease.graph.workspace_id)
    compared, written = await consolidation.progress(caller.graph)
    through = min(written, compared + near_matches.CHANGES_AT_ONCE)
    await near_matches.compare(caller, compared, through)
    pairs = await verdicts.unjudged(caller.graph, PAIRS_IN_A_TURN)
    try:
        for pair in pairs:
            record = partial(_record, pair=pair, outdates=await _outdates(caller, pair))
            await caller.transact_as(JUDGEMENT, record)
    except ModelUnavailable:
        await lease.end(caller.now() + _PAUSE_AFTER_AN_OUTAGE)
        return
    if not pairs:
        await lease.advance(through)
    await lease.end(caller.now())


async def _outdates(caller: Caller, pair: NearPair) -> bool | None:
    older, newer = sorted((pair.older, pair.newer), key=told_at)
    with suppress(UnusableAnswer):
        if can_outdate(newer, older):
            verdict = await judge(model_of(caller), as_sentence(older), as_sentence(newer))
            return verdict is Verdict.CHANGED if verdict else None
    return None


async def _record(change: Change, pair: NearPair, outdates: bool | None) -> None:
    if await verdicts.record(change.graph, pair, outdates, change.now):
        change.audit(pair.older.id)
        change.audit(pair.newer.id)
