"""Compresses a session into its summary, goal and facts, so that an agent can drop old turns."""

from dataclasses import dataclass, replace

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.errors import ModelNotConfigured, ModelUnavailable, NotFound, UserError
from engram.domain.knowledge.profiles import SessionContext
from engram.domain.knowledge.statements import must_propose
from engram.domain.learning import compression
from engram.domain.learning.compression import CompressionRequest
from engram.domain.learning.extraction import NotExtracted
from engram.domain.learning.extraction_input import DatedTurn, ExtractionInput, LearningOptions
from engram.domain.learning.findings import summarized_through
from engram.domain.memories.memory import Memory
from engram.service.gate import Caller, operation
from engram.service.learning import extraction_input
from engram.service.learning.extraction import extract
from engram.store.learning import turns as stored_turns


@dataclass(frozen=True)
class Compressed:
    session_context: SessionContext | None
    facts: list[Memory]
    through: Memory | None
    """The last turn that the summary covers."""
    not_extracted: list[NotExtracted]

    @property
    def text(self) -> str:
        return compression.text_of(self.session_context, self.facts)


@operation("conversation.compress", Capability.WRITE)
async def compress(caller: Caller, request: CompressionRequest) -> Compressed:
    """Each batch of turns is stored with its summary, so a call that is cut off resumes."""
    must_propose(caller.actor, caller.actor.policy.session_mode, "session contexts")
    options = LearningOptions(session=request.session, user=request.user, scope=request.scope)
    given = replace(await extraction_input.under(caller, options), needs_summary=True)
    if not await stored_turns.after(caller.graph, given.session, given.scope, -1, 1):
        problem = "session: has no turns in this scope. Name its `user` or its `scope`."
        raise NotFound(problem, field="session")
    gaps: list[NotExtracted] = []
    covered = await _covered(caller, given)
    while batch := await _next_batch(caller, given, covered, request.keep_turns):
        last = batch[-1].turn_index or 0
        turns = list(map(DatedTurn.of, batch))
        try:
            missed = (await extract(caller, replace(given, turns=turns))).gaps
        except (ModelUnavailable, ModelNotConfigured, UserError) as error:
            gaps.append(NotExtracted.of(error))
            break
        gaps += missed
        if (covered := await _covered(caller, given)) < last:
            gaps += compression.why_not_summarized(missed)
            break
    parts = await extraction_input.session_context(caller, given)
    graph, now = caller.graph, caller.now()
    covered = summarized_through(parts, given.scope)
    return Compressed(
        SessionContext.of(given.session, parts) if parts else None,
        await stored_turns.learned_from(graph, given.session, given.scope, covered, now),
        next(
            iter(await stored_turns.before(graph, given.session, given.scope, covered + 1, 1)), None
        ),
        gaps,
    )


async def _covered(caller: Caller, given: ExtractionInput) -> int:
    return summarized_through(await extraction_input.session_context(caller, given), given.scope)


async def _next_batch(
    caller: Caller, given: ExtractionInput, covered: int, keep: int
) -> list[Memory]:
    limit = limits.LEARNED_TURNS + keep
    turns = await stored_turns.after(caller.graph, given.session, given.scope, covered, limit)
    return compression.first_batch(turns[: max(len(turns) - keep, 0)])
