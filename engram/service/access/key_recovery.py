"""Lets whoever holds the database's password back into a workspace."""

from engram.domain.access.permissions import Workspace
from engram.domain.errors import Ambiguous, NotFound
from engram.service.access.members import is_owner, issue_key
from engram.service.change import Change
from engram.service.gate import engram_itself
from engram.service.runtime import Runtime
from engram.store.access import members, workspaces

LISTED_WORKSPACES = 20


async def find_workspace(runtime: Runtime, name_or_id: str | None) -> Workspace:
    """With no name, the only one that there is."""
    every = [state.workspace for state in await workspaces.every(runtime.database)]
    found = [it for it in every if name_or_id in (None, it.id, it.name)]
    if len(found) == 1:
        return found[0]
    choices = ", ".join(f"{it.id} ({it.name})" for it in (found or every)[:LISTED_WORKSPACES])
    if found:
        raise Ambiguous(f"Choose a workspace by its id: {choices}.", field="workspace")
    raise NotFound(
        f"There is no such workspace. There are: {choices or 'none'}.", field="workspace"
    )


async def issue_owner_key(runtime: Runtime, workspace: Workspace) -> str:
    """A key for its first owner. The audit log shows that Engram itself issued it."""

    async def issue(change: Change) -> str:
        owner = next(filter(is_owner, await members.list_members(change.graph)))
        change.audit(owner.principal.id)
        return (await issue_key(change, owner.principal, name="Recovered")).secret

    caller = await engram_itself(runtime, workspace.id)
    return await caller.transact_as("key.recover", issue)
