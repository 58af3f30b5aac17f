"""Signs people in to the console by their account at the provider, and between workspaces."""

from engram.domain.access import accounts
from engram.domain.access.accounts import Account
from engram.domain.access.permissions import Actor, Identity
from engram.service.access import sign_in
from engram.service.access.invitations import claim_all
from engram.service.gate import Caller
from engram.service.runtime import Runtime
from engram.store.access import invitations, members


async def caller_for(runtime: Runtime, account: Account, last_workspace: str | None) -> Caller:
    """In the workspace that they last chose, or else in the first that invited them."""
    await claim_all(runtime, account)
    if not (found := await _memberships_of(runtime, account.identity)):
        raise accounts.refusal(account, runtime.settings.identity.contact)
    return Caller(runtime, max(found, key=lambda actor: actor.workspace.id == last_workspace))


async def memberships(caller: Caller) -> list[Actor]:
    """None after a sign-in with a secret: an admin can issue one in any member's name."""
    if not (caller.runtime.identity_provider and caller.actor.key_id):
        return []
    [key] = await members.keys(caller.graph, caller.actor.key_id)
    return await _memberships_of(caller.runtime, key.identity) if key.identity else []


async def switch(caller: Caller, cookie: str, workspace_id: str) -> str:
    """Trade the cookie for one of another workspace."""
    there = accounts.choose(await memberships(caller) or [caller.actor], [workspace_id])
    return await sign_in.move(caller, cookie, Caller(caller.runtime, there))


async def _memberships_of(runtime: Runtime, identity: Identity) -> list[Actor]:
    actors = await invitations.actors_of(runtime.database, identity, runtime.clock())
    return [actor for actor in actors if actor.is_human]
