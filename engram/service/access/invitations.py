"""Invites people by email. An invitation is a key whose secret nobody is told.

So it is listed, audited, exported and revoked as any key is, and ends when its holder is removed.
"""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from engram.domain.access.accounts import Account, Email
from engram.domain.access.permissions import (
    Capability,
    Identity,
    Key,
    Member,
    Principal,
    PrincipalKind,
    Role,
)
from engram.domain.errors import InvalidInput, InvalidState, Unauthenticated
from engram.domain.ids import new_id
from engram.domain.values import Id, Input, Name
from engram.service.access.members import add_member, issue_key, manageable
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.service.runtime import Runtime
from engram.store.access import invitations


class InvitationDraft(Input):
    email: Email
    name: Name | None = None
    role: Role | None = None
    principal: Id | None = None


class Invitation(NamedTuple):
    member: Member
    key: Key


@transaction("member.invite", Capability.ADMINISTER)
async def invite(change: Change, draft: InvitationDraft) -> Invitation:
    member = await (_existing_member if draft.principal else _new_member)(change, draft)
    for key in await invitations.in_force(change.graph):
        if key.email == draft.email or key.principal.id == member.principal.id:
            problem = f"{key.principal.name} is invited already, as {key.email}"
            raise InvalidState(f"email: {problem}. Revoke {key.id} to replace that.", field="email")
    issued = await issue_key(change, member.principal, name="Single sign-on", email=draft.email)
    change.audit(member.principal.id)
    return Invitation(member, issued.key)


@operation("key.list", Capability.INSPECT)
async def by_principal(caller: Caller) -> dict[str, Key]:
    return {key.principal.id: key for key in await invitations.in_force(caller.graph)}


async def claim_all(runtime: Runtime, account: Account) -> None:
    if not (account.email and account.is_verified):
        return
    claim = partial(_claim, identity=account.identity)
    for invited in await invitations.unclaimed(runtime.database, account.email, runtime.clock()):
        with suppress(Unauthenticated):  # It was revoked just now.
            await Caller(runtime, invited).transact_as("invitation.claim", claim)


async def _claim(change: Change, identity: Identity) -> None:
    """Unless someone got there first, or this account is another member of the workspace."""
    found = {key.id: key for key in await invitations.in_force(change.graph)}
    invitation = found[str(change.actor.key_id)]
    if invitation.identity is None and all(key.identity != identity for key in found.values()):
        await invitations.claim(change.graph, invitation.id, identity)
        change.audit(invitation.id)


async def _new_member(change: Change, draft: InvitationDraft) -> Member:
    """The whole address is no default name, since end users read authors' names."""
    name, role = draft.name or draft.email.partition("@")[0], draft.role or Role.MEMBER
    change.actor.require_rank_of(role)
    person = Principal(id=new_id("prn"), name=name, kind=PrincipalKind.USER)
    return await add_member(change, person, role)


async def _existing_member(change: Change, draft: InvitationDraft) -> Member:
    member = await manageable(change, str(draft.principal), "principal")
    if member.principal.kind is not PrincipalKind.USER:
        raise InvalidInput("principal: only a person can be invited", field="principal")
    if draft.name or draft.role:
        raise InvalidInput("principal: keeps their name and role, so give none", field="principal")
    return member
