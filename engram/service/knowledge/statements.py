"""Adds facts, events and relations to entities."""

from functools import partial

from engram.domain.access.permissions import Capability
from engram.domain.knowledge.statements import (
    EntityFactDraft,
    EventDraft,
    RelationDraft,
    must_propose_with,
)
from engram.domain.memories.drafts import Claim
from engram.domain.memories.memory import Written
from engram.domain.review.policy import EntityTool
from engram.service.gate import Caller, operation
from engram.service.knowledge.entities import named
from engram.service.memories.writing import write_one


@operation("entity.add_fact", Capability.WRITE)
async def add_fact(caller: Caller, draft: EntityFactDraft) -> Written:
    held = must_propose_with(caller.actor, EntityTool.ADD_FACT)
    draft = draft.replace(entity=await named(caller, draft.entity, "entity", draft.scope.user))
    return await _write(caller, draft.claim(), held=held)


@operation("event.add", Capability.WRITE)
async def add_event(caller: Caller, draft: EventDraft) -> Written:
    held = must_propose_with(caller.actor, EntityTool.ADD_EVENT)
    name = partial(named, caller, user=draft.scope.user)
    draft = draft.replace(
        entity=await name(draft.entity, "entity"),
        participants=tuple([await name(each, "participants") for each in draft.participants]),
    )
    return await _write(caller, draft.claim(), held=held)


@operation("relation.add", Capability.WRITE)
async def add_relation(caller: Caller, draft: RelationDraft) -> Written:
    held = must_propose_with(caller.actor, EntityTool.ADD_RELATIONSHIP)
    draft = draft.replace(
        source=await named(caller, draft.source, "source", draft.scope.user),
        target=await named(caller, draft.target, "target", draft.scope.user),
    )
    return await _write(caller, draft.claim(), held=held)


async def _write(caller: Caller, claim: Claim, *, held: bool) -> Written:
    return await write_one(caller, claim.replace(propose=claim.propose or held))
