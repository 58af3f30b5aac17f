"""Stores a conversation's turns, and gathers what a model needs in order to read them."""

from dataclasses import replace
from datetime import UTC
from textwrap import wrap

from engram.domain import limits
from engram.domain.access.end_users import require_own
from engram.domain.errors import LimitExceeded
from engram.domain.knowledge.statements import EVENT_KIND
from engram.domain.learning.extraction_input import (
    ConversationKind,
    DatedTurn,
    ExtractionInput,
    LearningRequest,
    Turn,
)
from engram.domain.memories.drafts import MemoryFilter
from engram.domain.memories.memory import Memory, Scope, ScopeType, Status
from engram.service.gate import Caller
from engram.service.knowledge.entities import named
from engram.service.learning import conversations
from engram.service.recall.context import profile_and_session, scopes_of
from engram.service.recall.search import Hit, RecallRequest, best_matches
from engram.store.knowledge import concepts
from engram.store.learning import latest_turns

EARLIER_TURNS = 6
RELATED_MEMORIES = 30
BACKGROUND_CHARS = 2_000  # A longer memory or earlier turn would crowd out the conversation.
_QUERY_CHARS = 1_000  # About as much as one embedding takes in.


async def store_turns(caller: Caller, request: LearningRequest) -> ExtractionInput:
    """A request that is wrong in any way is refused before its turns are stored."""
    if sum(len(turn.text) for turn in request.turns) > limits.CONTENT_CHARS:
        problem = f"turns: at most {limits.CONTENT_CHARS} characters in all. Send fewer at once."
        raise LimitExceeded(problem, field="turns")
    user = request.user or caller.actor.user
    require_own(caller.actor.user, user, "user")
    scope = request.scope or (Scope.of_user(user) if user else Scope())
    subjects = [
        await named(caller, subject, "subjects", scope.user) for subject in request.subjects
    ]
    known = (
        await concepts.by_keyword(caller.graph, scope.user) if subjects or request.concepts else []
    )
    wanted = {concept.keyword: concept.cardinality for concept in request.concepts}
    for concept in known:
        concept.require(wanted.get(concept.keyword), "concepts")

    drafts = request.model_dump()["turns"]
    # Should the model fail, a coding session's turns must not turn up in other sessions' contexts.
    of_session = Scope(type=ScopeType.SESSION, name=request.session)
    of_turns = of_session if request.kind is ConversationKind.CODING and not scope.user else scope
    stored = await conversations.append(caller, request.session, drafts, of_turns)
    said = map(_dated, request.turns, (written.memory for written in stored))
    return ExtractionInput(
        session=request.session,
        scope=scope,
        turns=dict(enumerate(said, 1)),
        user=user,
        subjects=subjects,
        concepts=request.concepts,
        cardinalities={concept.keyword: concept.cardinality for concept in known},
        kind=request.kind,
    )


async def with_background(caller: Caller, given: ExtractionInput) -> ExtractionInput:
    scopes = (given.scope, *scopes_of(caller, given.user, given.session))
    first = min(said.turn.turn_index or 0 for said in given.turns.values())
    tail = await latest_turns(
        caller.graph, given.session, given.scope, len(given.turns) + EARLIER_TURNS
    )
    earlier = [turn for turn in tail if (turn.turn_index or 0) < first and turn.scope in scopes]
    profile, session_context = await profile_and_session(caller, given.user, given.session)
    return replace(
        given,
        earlier=list(filter(_is_background, earlier)),
        related=dict(enumerate(await _related(caller, given, scopes), 1)),
        profile=profile,
        session_context=session_context,
    )


async def _related(
    caller: Caller, given: ExtractionInput, scopes: tuple[Scope, ...]
) -> list[Memory]:
    """What the turns might repeat or replace. A slot's value is replaced without being named."""
    text = "\n".join(said.turn.content for said in given.turns.values())
    filters = (  # Together they leave out the turns, which would match best.
        MemoryFilter(scopes=scopes, collection="semantic"),
        MemoryFilter(scopes=scopes, kinds=(EVENT_KIND,)),
    )
    hits: list[Hit] = []
    for query in filter(str.strip, wrap(text, _QUERY_CHARS)):
        for wanted in filters:
            request = RecallRequest(query=query, filter=wanted, limit=RELATED_MEMORIES // 2)
            hits += (await best_matches(caller, request)).hits
    best_first = {hit.memory.id: hit.memory for hit in sorted(hits, key=lambda hit: -hit.score)}
    usable = [m for m in best_first.values() if _is_background(m) and not (m.slot or m.concept)]
    return usable[:RELATED_MEMORIES]


def _is_background(memory: Memory) -> bool:
    return memory.status is Status.ACTIVE and len(memory.content) <= BACKGROUND_CHARS


def _dated(sent: Turn, turn: Memory) -> DatedTurn:
    zone = sent.at.tzinfo if sent.at else None
    return DatedTurn(turn, (turn.occurred_at or turn.created_at).astimezone(zone or UTC))
