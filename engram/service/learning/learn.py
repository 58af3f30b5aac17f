"""Learns from a conversation. Its turns are stored first, so a model that fails loses nothing."""

from dataclasses import dataclass

from engram.domain.access.permissions import Capability
from engram.domain.errors import ModelNotConfigured, ModelUnavailable, UserError
from engram.domain.learning.extraction import NotExtracted
from engram.domain.learning.extraction_input import LearningRequest
from engram.domain.learning.jobs import LearningJob
from engram.domain.memories.memory import Memory
from engram.service.gate import Caller, operation
from engram.service.learning import extraction_input, jobs
from engram.service.learning.extraction import LEARNING, extract


@dataclass(frozen=True)
class Learned:
    turns: list[Memory]
    memories: list[Memory]
    not_extracted: list[NotExtracted]
    job: LearningJob | None = None


@operation(LEARNING, Capability.WRITE)
async def learn(caller: Caller, request: LearningRequest) -> Learned:
    given = await extraction_input.store_turns(caller, request)
    turns = [said.turn for said in given.turns]
    if request.background:
        job = await jobs.enqueue(caller, request.options, given)
        return Learned(turns, [], list(job.not_extracted), job)
    try:
        extracted = await extract(caller, given)
    except (ModelUnavailable, ModelNotConfigured, UserError) as error:
        return Learned(turns, [], [NotExtracted.of(error)])
    return Learned(turns, extracted.memories, extracted.gaps)
