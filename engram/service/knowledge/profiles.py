"""Reads and updates users' profiles and sessions' contexts."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from engram.domain import limits
from engram.domain.access.end_users import require_own
from engram.domain.access.permissions import Capability
from engram.domain.errors import LimitExceeded
from engram.domain.knowledge.profiles import (
    Profile,
    ProfileUpdate,
    RecordSlots,
    SessionContext,
    SessionUpdate,
    session_user,
)
from engram.domain.knowledge.statements import must_propose
from engram.domain.memories.memory import Memory, Written
from engram.domain.values import Name
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.memories.editing import retire
from engram.service.memories.preparation import prepare
from engram.service.memories.writing import commit_all
from engram.store.memories import memories

R = TypeVar("R", Profile, SessionContext)


@dataclass(frozen=True)
class Updated(Generic[R]):
    record: R
    written: list[Written]
    """One for each field that was given. A PROPOSED one is not in the record yet."""


@operation("profile.get", Capability.READ)
async def profile(caller: Caller, user: Name) -> Profile | None:
    held = await holders(caller, RecordSlots.of_user(user))
    return Profile(user=user, memories=tuple(held)) if held else None


@operation("profile.update", Capability.WRITE)
async def update_profile(caller: Caller, update: ProfileUpdate) -> Updated[Profile]:
    propose = must_propose(caller.actor, caller.actor.policy.profile_mode, "profiles")
    held, written = await _apply(caller, update, propose=propose or update.propose)
    return Updated(Profile(user=update.user, memories=tuple(held)), written)


@operation("session_context.get", Capability.READ)
async def session_context(caller: Caller, session: Name) -> SessionContext | None:
    """If the team has no session of this name and just one end user has, it is that user's."""
    slots = RecordSlots.of_session(session)
    held = await holders(caller, slots)
    if len({memory.user for memory in held}) > 1:
        held = slots.of_owner(held, None)
    return SessionContext.of(session, held) if held else None


@operation("session_context.update", Capability.WRITE)
async def update_session(caller: Caller, update: SessionUpdate) -> Updated[SessionContext]:
    propose = must_propose(caller.actor, caller.actor.policy.session_mode, "session contexts")
    held, written = await _apply(caller, update, propose=propose or update.propose)
    return Updated(SessionContext.of(update.session, held), written)


async def session_parts(caller: Caller, session: str, user: str | None) -> list[Memory]:
    """For a user, none that is another's, and their own in place of the team's."""
    if user is None:
        found = await session_context(caller, session)
        return list(found.memories) if found else []
    slots = RecordSlots.of_session(session)
    held = [it for it in await holders(caller, slots) if session_user(it) in (None, user)]
    return list(slots.fields(sorted(held, key=lambda it: it.user == user)).values())


async def holders(caller: Caller, slots: RecordSlots) -> list[Memory]:
    held = await memories.in_slots(caller.graph, slots.prefix)
    return [memory for memory in held if memory.is_valid_at(caller.now())]


async def _apply(
    caller: Caller, update: ProfileUpdate | SessionUpdate, *, propose: bool
) -> tuple[list[Memory], list[Written]]:
    slots, user = update.slots, caller.actor.user
    require_own(user, update.user or user, "user")
    prepared = await prepare(caller, [claim.replace(propose=propose) for claim in update.claims()])

    async def stored(change: Change) -> list[Memory]:
        return slots.of_owner(await memories.in_slots(change.graph, slots.prefix), user)

    async def store(change: Change) -> tuple[list[Memory], list[Written]]:
        before = slots.fields(await stored(change))
        written = await commit_all(change, prepared)
        for name in update.cleared:
            if name in before:
                written.append(Written(memory=await retire(change, before[name], propose=propose)))
        after = await stored(change)
        if len(after) > max(limits.RECORD_FIELDS, len(before)):
            raise LimitExceeded(f"fields: at most {limits.RECORD_FIELDS} in all", field="fields")
        return after, written

    return await caller.transact(store)
