"""Lets the identity provider's access tokens in. Each is an agent that acts for its person."""

from collections.abc import Collection
from functools import partial

from engram.domain.access import accounts
from engram.domain.access.permissions import (
    KEY_PREFIX,
    Actor,
    Identity,
    Principal,
    PrincipalKind,
    Role,
)
from engram.domain.errors import Forbidden
from engram.domain.ids import new_id
from engram.service import gate
from engram.service.access.invitations import claim_all
from engram.service.access.members import add_member, issue_key
from engram.service.change import Change
from engram.service.gate import Caller
from engram.service.runtime import Runtime
from engram.store.access import invitations, members


async def authenticate(
    runtime: Runtime, credential: str | None, audiences: Collection[str], workspace: Collection[str]
) -> Caller:
    """With a key or an access token. `workspace` has each name or id that the request gave."""
    provider = runtime.identity_provider
    if not (provider and credential) or credential.startswith(KEY_PREFIX):
        caller = await gate.authenticate(runtime, credential)
        if not accounts.is_named(caller.actor.workspace, workspace):
            raise Forbidden("This key is for another workspace.", field=accounts.WORKSPACE_HEADER)
        return caller

    account, expires_at = await provider.bearer_of(credential, audiences)
    find = partial(invitations.actors_of, runtime.database, account.identity, runtime.clock())
    actors = await find()
    if not any(accounts.is_named(actor.workspace, workspace) for actor in actors):
        await claim_all(runtime, account)
        actors = await find()
    if not actors:
        raise _refusal(account, provider.settings.contact)
    person = accounts.choose([actor for actor in actors if actor.is_human], workspace)
    agents = (it for it in actors if not it.is_human and it.workspace.id == person.workspace.id)
    agent = next(agents, None) or await Caller(runtime, person).transact_as(
        "key.create", partial(_let_agent_in, identity=account.identity)
    )
    return Caller(runtime, agent, token_expires_at=expires_at)


def _refusal(account: accounts.Account, contact: str) -> Forbidden:
    if account.email and account.is_verified:
        return accounts.refusal(account, contact)
    # Many providers put no address in an access token.
    return Forbidden(
        "Your account is in no workspace here. If you are invited, sign in to the console once. "
        f"If not, ask {contact}."
    )


async def _let_agent_in(change: Change, identity: Identity) -> Actor:
    """An invitation gets one key for tokens, ever, so an admin who ends it has the last word."""
    invitation_id = change.actor.key_id
    earlier = [key for key in await invitations.keys_of(change.graph, identity) if key.on_behalf_of]
    key = next((key for key in earlier if key.invitation_id == invitation_id), None)
    if key is None:
        person = change.actor.principal
        ids = [key.principal.id for key in earlier if key.on_behalf_of == person]
        terms = {"name": "Access tokens", "identity": identity, "invitation_id": invitation_id}
        key, _ = await issue_key(change, await _agent(change, ids), person, **terms)
    if agent := await members.actor_by_key(change.graph, key.id, change.now):
        return agent
    raise Forbidden("An admin has shut your access tokens out of this workspace.")


async def _agent(change: Change, earlier_ids: list[str]) -> Principal:
    """Someone who is invited again keeps their agent, with its memories and its state."""
    for member in (await members.principals(change.graph, earlier_ids)).values():
        if not member.removed_at:
            return member.principal
    name = f"{change.actor.principal.name}'s agent"
    agent = Principal(id=new_id("prn"), name=name, kind=PrincipalKind.AGENT)
    return (await add_member(change, agent, Role.MEMBER)).principal
