"""Stores a conversation's turns, and gathers what a model needs in order to read them."""

from dataclasses import replace

from engram.domain import limits
from engram.domain.access.end_users import require_own
from engram.domain.errors import LimitExceeded
from engram.domain.learning.extraction_input import (
    ConversationKind,
    DatedTurn,
    ExtractionInput,
    LearningOptions,
    LearningRequest,
)
from engram.domain.learning.findings import summarized_through
from engram.domain.memories.memory import Memory, Scope, ScopeType
from engram.service.gate import Caller
from engram.service.knowledge import profiles
from engram.service.knowledge.entities import named
from engram.service.learning import conversations
from engram.service.recall.context import scopes_of
from engram.store.knowledge import concepts
from engram.store.learning import turns as stored_turns

EARLIER_TURNS = 6


async def store_turns(caller: Caller, request: LearningRequest) -> ExtractionInput:
    """A request that is wrong in any way is refused before its turns are stored."""
    if sum(len(turn.text) for turn in request.turns) > limits.CONTENT_CHARS:
        problem = f"turns: at most {limits.CONTENT_CHARS} characters in all. Send fewer at once."
        raise LimitExceeded(problem, field="turns")
    given = await under(caller, request)
    # Should the model fail, a coding session's turns must not turn up in other sessions' contexts.
    is_apart = request.kind is ConversationKind.CODING and not given.scope.user
    scope = Scope(type=ScopeType.SESSION, name=request.session) if is_apart else given.scope
    stored = await conversations.append(caller, given.session, request.model_dump()["turns"], scope)
    said = (
        DatedTurn.of(written.memory, sent.at.utcoffset() if sent.at else None)
        for sent, written in zip(request.turns, stored, strict=True)
    )
    return replace(given, turns=list(said))


async def under(caller: Caller, options: LearningOptions) -> ExtractionInput:
    """The input for these options, as yet without turns."""
    user = options.user or caller.actor.user
    require_own(caller.actor.user, user, "user")
    scope = options.scope or (Scope.of_user(user) if user else Scope())
    subjects = [
        await named(caller, subject, "subjects", scope.user) for subject in options.subjects
    ]
    known = (
        await concepts.by_keyword(caller.graph, scope.user) if subjects or options.concepts else []
    )
    wanted = {concept.keyword: concept.cardinality for concept in options.concepts}
    for concept in known:
        concept.require(wanted.get(concept.keyword), "concepts")
    return ExtractionInput(
        session=options.session,
        scope=scope,
        turns=(),
        user=user,
        subjects=subjects,
        concepts=options.concepts,
        cardinalities={concept.keyword: concept.cardinality for concept in known},
        kind=options.kind,
    )


async def with_background(caller: Caller, given: ExtractionInput) -> ExtractionInput:
    scopes = (given.scope, *scopes_of(caller, given.user, given.session))
    first = min(said.turn.turn_index or 0 for said in given.turns)
    before = await stored_turns.before(
        caller.graph, given.session, given.scope, first, EARLIER_TURNS
    )
    profile = await profiles.profile(caller, given.user) if given.user else None
    parts = await session_context(caller, given)
    return replace(
        given,
        earlier=[turn for turn in before if turn.scope in scopes],
        profile=profile.memories if profile else (),
        session_context=parts,
        summarizes_through=await _reach(caller, given, summarized_through(parts, given.scope)),
    )


async def session_context(caller: Caller, given: ExtractionInput) -> list[Memory]:
    """What an end user's own summary says must not pass into the team's."""
    parts = await profiles.session_parts(caller, given.session, given.user)
    return [part for part in parts if part.user in (None, given.user)]


async def _reach(caller: Caller, given: ExtractionInput, covered: int) -> int:
    """A summary covers the session up to the first turn that no model has read for it."""
    read = {said.turn.id for said in given.turns}
    for turn in await stored_turns.after(
        caller.graph, given.session, given.scope, covered, len(read)
    ):
        if turn.id not in read:
            break
        covered = turn.turn_index or 0
    return covered
