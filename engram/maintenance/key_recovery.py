"""Replaces a lost owner key, and mends the data folder's credentials with it."""

import asyncio

from engram.client.connection import DEFAULT_URL
from engram.credentials import Credentials
from engram.maintenance.connection import reach_database
from engram.service.access.bootstrap import credentials_for
from engram.service.access.key_recovery import find_workspace, issue_owner_key
from engram.service.access.workspaces import NewWorkspace
from engram.service.runtime import open_runtime
from engram.service.settings import Settings


def recover_owner_key(settings: Settings, workspace: str | None) -> NewWorkspace:
    with reach_database(settings) as reached:
        return asyncio.run(_recover(reached, workspace))


async def _recover(settings: Settings, wanted: str | None) -> NewWorkspace:
    data_dir = settings.server.data_dir
    saved = Credentials.read(data_dir)
    async with open_runtime(settings) as runtime:
        workspace = await find_workspace(runtime, wanted or (saved.workspace if saved else None))
        key = await issue_owner_key(runtime, workspace)
        if saved is None:  # Without credentials, the next start would found an empty workspace.
            (await credentials_for(runtime, DEFAULT_URL, key)).write(data_dir)
        elif saved.workspace == workspace.id:
            saved._replace(owner_key=key).write(data_dir)
    return NewWorkspace(workspace, key)
