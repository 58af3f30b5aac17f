"""Gives a new data folder its first workspace and keys."""

from engram.credentials import Credentials
from engram.domain.access.permissions import PrincipalKind, Role
from engram.domain.errors import EngramError, Unauthenticated
from engram.service.access import members, sign_in, workspaces
from engram.service.demo import create_demo
from engram.service.gate import authenticate
from engram.service.memories.encryption_keys import create_first_key
from engram.service.runtime import Runtime


async def ensure_credentials(runtime: Runtime, url: str) -> Credentials | None:
    """Return the folder's credentials, saved with the address that the server has now."""
    settings = runtime.settings.server
    credentials = Credentials.read(settings.data_dir)
    if credentials is None and settings.bootstrap:
        create_first_key(settings)
        _, owner_key = await workspaces.create_first(runtime, "Default", "Owner")
        credentials = await credentials_for(runtime, url, owner_key)
    if credentials:
        credentials = credentials._replace(url=url)
        if settings.demo and not await _works(runtime, credentials.demo_key):
            credentials = credentials._replace(demo_key=await create_demo(runtime))
        credentials.write(settings.data_dir)
    return credentials


async def console_path(runtime: Runtime, credentials: Credentials | None) -> str:
    """A link that signs in as the folder's owner or, if that fails, the sign-in page."""
    key = None
    if credentials:
        key = credentials.demo_key if runtime.settings.server.demo else credentials.owner_key
    try:
        return await sign_in.new_link(await authenticate(runtime, key))
    except EngramError:
        return "/login"


async def _works(runtime: Runtime, key: str | None) -> bool:
    try:
        await authenticate(runtime, key)
    except Unauthenticated:
        return False
    return True


async def credentials_for(runtime: Runtime, url: str, owner_key: str) -> Credentials:
    """Add an agent that acts for the owner."""
    owner = await authenticate(runtime, owner_key)
    agent = await members.add(
        owner, members.MemberDraft(name="Agent", kind=PrincipalKind.AGENT, role=Role.MEMBER)
    )
    issued = await members.create_key(
        owner, members.KeyDraft(principal=agent.principal.id, on_behalf_of=owner.actor.principal.id)
    )
    return Credentials(url, owner.actor.workspace.id, owner_key, issued.secret)
