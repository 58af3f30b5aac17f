"""Gathers what an agent should know before it acts, as text for its prompt."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import Field

from engram.domain.access.permissions import Capability
from engram.domain.memories.drafts import MemoryFilter
from engram.domain.memories.memory import Memory, Scope, ScopeType
from engram.domain.recall.context import (
    SECTION_OF,
    PromptContext,
    Section,
    always_applies,
    assemble,
    line_for,
)
from engram.domain.values import Content, Input, Name
from engram.service.gate import Caller, operation
from engram.service.knowledge import profiles
from engram.service.recall.search import RecallRequest, best_matches
from engram.store.memories import listing
from engram.store.recall.context import binding_rules

_SHORTEST_LINE = 25  # Tokens. It bounds how many rules are worth reading.


class ContextRequest(Input):
    query: Content
    token_budget: Annotated[int, Field(ge=1, le=1_000_000)] = 2_000
    scopes: Annotated[tuple[Scope, ...], Field(max_length=50)] = ()
    user: Name | None = None
    session: Name | None = None
    limit: Annotated[int, Field(ge=1, le=100)] = 20


@operation("memory.context", Capability.RECALL)
async def context(caller: Caller, request: ContextRequest) -> PromptContext:
    now, policy = caller.now(), caller.actor.policy
    scopes = (*request.scopes, *scopes_of(caller, request.user, request.session))
    in_scope = MemoryFilter(scopes=scopes, valid_at=now)
    where = listing.conditions(in_scope, policy, now)
    wanted = RecallRequest(query=request.query, limit=request.limit, filter=in_scope)
    (rules, unread), recalled, (profile, session) = await asyncio.gather(
        binding_rules(caller.graph, where, request.token_budget // _SHORTEST_LINE),
        best_matches(caller, wanted),
        profile_and_session(caller, request.user, request.session),
    )

    line = partial(line_for, now=now, policy=policy)
    optional = [
        *((Section.PROFILE, memory) for memory in profile),
        *((Section.SESSION, memory) for memory in session),
        *((SECTION_OF[hit.memory.memory_class], hit.memory) for hit in recalled.hits),
    ]
    lines = {rule.id: line(Section.BINDING, rule) for rule in rules}
    for section, memory in optional:
        if not memory.sensitive and not always_applies(memory):
            lines.setdefault(memory.id, line(section, memory))
    found = assemble(lines.values(), request.token_budget, low_confidence=recalled.low_confidence)

    ids = (memory.id for memory in found.memories)
    caller.runtime.access_counts.note(caller.actor.workspace.id, ids, now)
    return replace(
        found, omitted=found.omitted + unread, omitted_rules=found.omitted_rules + unread
    )


async def profile_and_session(
    caller: Caller, user: str | None, session: str | None
) -> tuple[Sequence[Memory], Sequence[Memory]]:
    """The memories that hold the fields of each."""
    profile = await profiles.profile(caller, user) if user else None
    state = await profiles.session_context(caller, session) if session else None
    return profile.memories if profile else (), state.memories if state else ()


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
