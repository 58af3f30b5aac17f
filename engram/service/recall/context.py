"""Gathers what an agent should know before it acts, as text for its prompt."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Annotated

from pydantic import Field

from engram.domain.access.permissions import Capability
from engram.domain.knowledge.profiles import SESSION_KIND, session_user
from engram.domain.memories.memory import Memory, Scope, ScopeType
from engram.domain.recall.context import (
    ContextFormat,
    Line,
    PromptContext,
    Section,
    assemble,
    line_text,
    marked_as_degraded,
    section_of,
)
from engram.domain.recall.updates import ordering
from engram.domain.values import Content, Id, Input, Name
from engram.long_texts import work_for_recall
from engram.providers.embeddings import Vector
from engram.service.gate import Caller, operation
from engram.service.knowledge import facts, profiles
from engram.service.recall import updates
from engram.service.recall.search import Hit, QueryVectors, RecallRequest, best_in, search_for
from engram.store.memories import listing
from engram.store.recall import context as stored
from engram.store.recall.search import Search

_SHORTEST_LINE = 15  # Tokens. It bounds how many rules are worth reading.
_COMPARED_RULES = 100
_LATEST_WISHES = 20
_GIVEN = 5_000

Entry = tuple[Section, Memory, bool]
"""A memory with its section, and whether it is filler."""


class ContextRequest(Input):
    query: Content
    token_budget: Annotated[int, Field(ge=1, le=1_000_000)] = 2_000
    scopes: Annotated[tuple[Scope, ...], Field(max_length=50)] = ()
    user: Name | None = None
    session: Name | None = None
    limit: Annotated[int, Field(ge=0, le=100)] = 20
    format: ContextFormat = ContextFormat.FULL
    already_given: Annotated[frozenset[Id], Field(max_length=_GIVEN)] | None = None


@operation("memory.context", Capability.RECALL)
async def context(caller: Caller, request: ContextRequest, is_trial: bool = False) -> PromptContext:
    """A trial counts neither as a recall nor as a memory's access."""
    now, policy = caller.now(), caller.actor.policy
    user = request.user or caller.actor.user
    vectors = QueryVectors(caller.runtime.embedder)
    vector = vectors.of(request.query)
    wanted = RecallRequest(query=request.query, limit=request.limit or 1)
    search, (teams_session, own_turns), (profile, session) = await asyncio.gather(
        search_for(caller, wanted),
        _conversations_of(caller, user, request),
        profile_and_session(caller, user, request.session),
    )
    scopes = (*request.scopes, *scopes_of(caller, user, teams_session))
    search = replace(search, wanted=search.wanted.replace(scopes=scopes))
    most_rules = request.token_budget // _SHORTEST_LINE + len(request.already_given or ())
    (rules, unread), wishes, recalled = await asyncio.gather(
        _rules(search, vector, most_rules),
        _wishes(search, user),
        best_in(caller, replace(search, also=own_turns), request.query, vectors),
    )
    session = [part for part in session if teams_session or part.user]
    hits = [
        hit
        for hit in recalled.hits[: request.limit]
        if not _is_of_another_session(hit.memory, user)
    ]
    hits = await _with_prevailing_facts(caller, hits, scopes)
    marks = await _marks(caller, search, [*wishes, *rules], hits)
    if request.format is ContextFormat.COMPACT:
        hits = [hit for hit in hits if hit.relevant]

    if request.already_given is not None:
        rules, unread = [rule for rule in rules if section_of(rule) is Section.BINDING], 0

    lines: dict[str, Line] = {}
    personal = {Section.PROFILE: profile, Section.WISHES: wishes, Section.SESSION: session}
    for section, memory, is_filler in _with_newer(_in_order(rules, personal, hits), marks):
        is_news = _is_news(memory, marks.get(memory.id), request.already_given or frozenset())
        if is_news and not memory.sensitive and memory.id not in lines:
            text = line_text(memory, marks.get(memory.id), request.format, now, policy)
            lines[memory.id] = Line(section, text, memory, is_filler)
    # A rule that was recalled may be among those that were not read.
    unread -= len({id for id, line in lines.items() if line.is_rule} - {it.id for it in rules})
    within = partial(
        assemble,
        list(lines.values()),
        low_confidence=recalled.low_confidence,
        unread_rules=max(unread, 0),
    )
    fit = partial(marked_as_degraded, within) if recalled.degraded else within
    chars = sum(len(line.text) for line in lines.values())
    found = await work_for_recall(chars, lambda: fit(request.token_budget))
    if not is_trial:
        ids = (memory.id for memory in found.memories if not lines[memory.id].is_filler)
        caller.runtime.access_counts.note(caller.actor.workspace.id, ids, now)
        if request.limit:  # Or it asks only for what always applies.
            has_answer = any(hit.relevant for hit in hits)
            searched = (*request.scopes, *scopes_of(caller, user, request.session))
            caller.runtime.usage.note(caller.actor, request.query, searched, now, found=has_answer)
    return found


async def _conversations_of(
    caller: Caller, user: str | None, request: ContextRequest
) -> tuple[str | None, listing.Conditions | None]:
    """The named session unless it is another user's, and a condition that keeps others' turns out.

    A narrowed caller needs neither, since it can read no session but the user's own.
    """
    if user is None or caller.actor.user is not None:
        return request.session, None
    sessions = await stored.sessions(caller.graph, user, request.session)
    session = None if sessions.is_anothers else request.session
    listed = (scope.name for scope in request.scopes if scope.type is ScopeType.SESSION)
    return session, stored.own_turns(user, filter(None, (session, *listed, *sessions.own)))


async def _rules(
    search: Search, vector: Awaitable[Vector | None], limit: int
) -> tuple[list[Memory], int]:
    index = search.answering_index
    return await stored.rules(search.graph, index, search.where, await vector, limit)


async def _wishes(search: Search, user: str | None) -> list[Memory]:
    index = search.answering_index
    return (
        await stored.wishes(search.graph, index, user, search.where, _LATEST_WISHES) if user else []
    )


def _is_of_another_session(memory: Memory, user: str | None) -> bool:
    """A user's scope holds the goals of all their sessions, and only the named one's is current."""
    if user is None or memory.kind != SESSION_KIND:
        return False
    return memory.user is not None or session_user(memory) not in (None, user)


def _is_news(memory: Memory, newer: Memory | None, given: frozenset[str]) -> bool:
    """A memory that the model has is given again with a mark that it hasn't seen."""
    return memory.id not in given or (newer is not None and newer.id not in given)


def _in_order(
    rules: list[Memory], personal: Mapping[Section, Sequence[Memory]], hits: list[Hit]
) -> Iterator[Entry]:
    """Best first. A memory may come more than once."""
    yield from ((Section.BINDING, it, False) for it in rules if section_of(it) is Section.BINDING)
    yield from ((section, it, False) for section, held in personal.items() for it in held)
    yield from ((section_of(hit.memory), hit.memory, False) for hit in hits if hit.relevant)
    yield from ((section_of(rule), rule, False) for rule in rules)
    yield from ((section_of(hit.memory), hit.memory, True) for hit in hits)


def _with_newer(entries: Iterable[Entry], marks: Mapping[str, Memory]) -> Iterator[Entry]:
    """What marks a memory comes with it: before it, or after it if it only disputes it."""
    for entry in entries:
        _, memory, is_filler = entry
        pair = [entry]
        if newer := marks.get(memory.id):
            pair.insert(ordering.is_dispute(memory, newer), (section_of(newer), newer, is_filler))
        yield from pair


async def _marks(
    caller: Caller, search: Search, standing: list[Memory], hits: list[Hit]
) -> dict[str, Memory]:
    """Recall has marked its hits, but a rule or a wish is shown whether it was recalled or not."""
    recalled, compared = [hit.memory for hit in hits], standing[:_COMPARED_RULES]
    guesses = await updates.among(caller, search, compared, [*compared, *recalled])
    of_hits = {hit.memory.id: newer for hit in hits if (newer := hit.possibly_outdated_by)}
    ids = {memory.id for memory in compared}
    return ordering.marks(it for it in guesses if it.older.id in ids) | of_hits


async def _with_prevailing_facts(
    caller: Caller, hits: list[Hit], scopes: Sequence[Scope]
) -> list[Hit]:
    """In place of a value that a subject of higher priority overrides, that subject's value."""
    keywords = list({hit.memory.concept for hit in hits if hit.memory.concept and hit.memory.slot})
    if not keywords:
        return hits
    answers: dict[str | None, dict[str, Memory]] = defaultdict(dict)
    found = await facts.answers(caller, keywords, [], scopes)
    for fact in facts.not_overridden(caller, found, scopes):
        answers[fact.concept.keyword] |= {memory.id: memory for memory in fact.memories}
    result: list[Hit] = []
    for hit in hits:
        held = answers.get(hit.memory.concept)
        if held and hit.memory.id not in held:
            result += (replace(hit, memory=memory) for memory in islice(held.values(), len(hits)))
        else:
            result.append(hit)
    return result


async def profile_and_session(
    caller: Caller, user: str | None, session: str | None
) -> tuple[Sequence[Memory], Sequence[Memory]]:
    """The memories that hold the fields of each."""
    profile = await profiles.profile(caller, user) if user else None
    parts = await profiles.session_parts(caller, session, user) if session else ()
    return profile.memories if profile else (), parts


def scopes_of(caller: Caller, user: str | None, session: str | None) -> list[Scope]:
    """The whole workspace, the calling agent's own scope, and a user's and a session's."""
    principal = caller.actor.principal
    agent = () if caller.actor.is_human else (principal.id, principal.name)
    named = [
        *((ScopeType.AGENT, name) for name in agent),
        (ScopeType.USER, user),
        (ScopeType.SESSION, session),
    ]
    return [Scope(), *(Scope(type=type, name=name) for type, name in named if name)]
