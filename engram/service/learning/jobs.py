"""Learns in the background, with the rights that the caller's key has when its turn comes."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

from engram.domain.access.permissions import Capability
from engram.domain.errors import (
    DatabaseUnavailable,
    EngramError,
    ModelNotConfigured,
    NotFound,
    WorkspaceBusy,
)
from engram.domain.learning import jobs
from engram.domain.learning.extraction import NotExtracted
from engram.domain.learning.extraction_input import DatedTurn, ExtractionInput, LearningOptions
from engram.domain.learning.jobs import LearningJob
from engram.domain.memories.memory import Status
from engram.domain.values import Id
from engram.providers.language import UnusableAnswer
from engram.service import background
from engram.service.change import Change
from engram.service.gate import OPERATIONS, Caller, engram_itself, operation
from engram.service.learning import extraction_input
from engram.service.learning.extraction import LEARNING, Extracted, extract, model_of
from engram.service.runtime import Runtime
from engram.store.database import Row
from engram.store.learning import jobs as stored_jobs
from engram.store.learning.jobs import JobLease
from engram.store.memories import memories

logger = logging.getLogger(__name__)

_EXPIRY_SECONDS = 3600


@operation("learning_job.get", Capability.READ)
async def get(caller: Caller, id: Id) -> LearningJob | None:
    job = await stored_jobs.get(caller.graph, id, caller.now())
    return job if job and caller.actor.user in (None, job.user) else None


async def enqueue(caller: Caller, options: LearningOptions, given: ExtractionInput) -> LearningJob:
    """Without a model the job fails at once, and the same call can be sent again later."""
    job = LearningJob.of(options, given, caller.actor, caller.now())
    try:
        model_of(caller)
    except ModelNotConfigured as error:
        job = job.finished(caller.now(), [NotExtracted.of(error)])

    async def store(change: Change) -> LearningJob:
        earlier = await stored_jobs.get(change.graph, job.id, change.now)
        if earlier and not earlier.is_worth_repeating:
            return earlier
        if not await memories.get(change.graph, job.turn_ids):  # A job must not outlive its user.
            raise NotFound("turns: they have been erased meanwhile", field="turns")
        await stored_jobs.save(change.graph, job)
        change.audit(job.id)
        return job

    return await caller.transact(store)


async def learn_continually(runtime: Runtime) -> None:
    async def due(limit: int) -> list[Row]:
        return await stored_jobs.due(runtime.database, runtime.clock(), limit)

    if model := runtime.language_model:
        await background.work_continually(runtime, JobLease, due, _turn, model.concurrency)


async def expire_periodically(runtime: Runtime) -> None:
    while True:
        await asyncio.sleep(_EXPIRY_SECONDS)
        with suppress(DatabaseUnavailable):
            await stored_jobs.delete_finished(runtime.database, runtime.clock() - jobs.KEPT_FOR)


async def _turn(runtime: Runtime, lease: JobLease, leased: Mapping[str, Any]) -> None:
    if (job := await lease.begin_attempt()) is None:
        return
    try:
        if job.attempts > jobs.ATTEMPTS:
            raise EngramError("Every attempt to learn from these turns was cut off.")
        await _attempt(await _its_caller(runtime, lease, job), lease, job)
    except EngramError as error:
        most = (
            jobs.ATTEMPTS_AFTER_BAD_ANSWERS if isinstance(error, UnusableAnswer) else jobs.ATTEMPTS
        )
        gaps, now = (NotExtracted.of(error),), runtime.clock()
        if error.retryable and job.attempts < most:
            await lease.record(job.replace(not_extracted=gaps))
            await lease.end(now + job.pause)
        elif await lease.record(job.finished(now, gaps)):
            details = {"job": job.id, "code": error.code}
            logger.warning("A learning job failed.", extra={"details": details})


async def _its_caller(runtime: Runtime, lease: JobLease, job: LearningJob) -> Caller:
    itself = await engram_itself(runtime, lease.graph.workspace_id)
    actor = itself.actor.replace(key_id=job.key_id, user=job.user)
    caller = await Caller(runtime, actor, OPERATIONS[LEARNING]).refreshed()
    OPERATIONS[LEARNING].authorize(caller.actor)
    return caller


async def _attempt(caller: Caller, lease: JobLease, job: LearningJob) -> None:
    """The job ends in the commit of its findings, so that they are stored exactly once."""

    async def finish(change: Change, extracted: Extracted) -> None:
        ids = [memory.id for memory in extracted.memories]
        done = job.finished(change.now, extracted.gaps, ids)
        if not await replace(lease, graph=change.graph).record(done):
            raise WorkspaceBusy("The job was erased, or another process has taken it over.")

    found = await memories.get(caller.graph, job.turn_ids)
    turns = [
        DatedTurn.of(found[id], timedelta(seconds=offset))
        for id, offset in zip(job.turn_ids, job.utc_offsets, strict=True)
        if id in found and found[id].status in (Status.ACTIVE, Status.PROPOSED)
    ]
    if turns and job.options:
        given = await extraction_input.under(caller, job.options)
        await extract(caller, replace(given, turns=turns), finish)
    else:
        await lease.record(job.finished(caller.now(), []))
