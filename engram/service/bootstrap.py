"""Gives a new data folder its first workspace and keys."""

from dataclasses import replace

from engram.credentials import Credentials
from engram.domain.access import PrincipalKind, Role
from engram.service import members, workspaces
from engram.service.encryption_keys import create_first_key
from engram.service.gate import authenticate
from engram.service.runtime import Runtime


async def ensure_credentials(runtime: Runtime, url: str) -> Credentials | None:
    """Return the folder's credentials, saved with the address that the server has now."""
    settings = runtime.settings.server
    credentials = Credentials.read(settings.data_dir)
    if credentials is None and settings.bootstrap:
        create_first_key(settings)
        credentials = await _first_credentials(runtime, url)
    if credentials:
        credentials = replace(credentials, url=url)
        credentials.write(settings.data_dir)
    return credentials


async def _first_credentials(runtime: Runtime, url: str) -> Credentials:
    workspace, owner_key = await workspaces.found_first(runtime, "Default", "Owner")
    owner = await authenticate(runtime, owner_key)
    agent = await members.add(
        owner, members.MemberDraft(name="Agent", kind=PrincipalKind.AGENT, role=Role.MEMBER)
    )
    issued = await members.create_key(
        owner, members.KeyDraft(principal=agent.principal.id, on_behalf_of=owner.actor.principal.id)
    )
    return Credentials(url, workspace.id, owner_key, issued.secret)
