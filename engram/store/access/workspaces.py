"""Organizations and their workspaces."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from engram.domain.access import permissions
from engram.domain.audit.chain import EMPTY_CHAIN, Checkpoint
from engram.domain.audit.change_log import START
from engram.domain.review.policy import Policy
from engram.domain.values import Record
from engram.store import system_nodes
from engram.store.database import Database, Graph
from engram.store.queries import cypher


class WorkspaceState(Record):
    workspace: permissions.Workspace
    policy: Policy = Policy()
    audit: Checkpoint
    log_position: int = START
    is_restoring: bool = False


def load(stored: Mapping[str, Any]) -> WorkspaceState:
    return system_nodes.Workspace.load(
        WorkspaceState, stored, workspace=system_nodes.Workspace.load(permissions.Workspace, stored)
    )


async def create_organization(graph: Graph, organization: permissions.Organization) -> None:
    stored = system_nodes.EngramOrganization.store(organization)
    await graph.run("workspaces.create_organization", properties=stored)


async def organization(graph: Graph) -> permissions.Organization:
    [row] = await graph.run("workspaces.organization")
    return system_nodes.EngramOrganization.load(permissions.Organization, row["organization"])


async def create(graph: Graph, workspace: permissions.Workspace, created_from: str | None) -> None:
    stored = system_nodes.Workspace.store(workspace, created_from=created_from, audit=EMPTY_CHAIN)
    await graph.run("workspaces.create", properties=stored)


async def get(graph: Graph) -> WorkspaceState | None:
    rows = await graph.run("workspaces.get")
    return load(rows[0]["workspace"]) if rows else None


async def lock(graph: Graph) -> WorkspaceState | None:
    rows = await graph.run("workspaces.lock")
    return load(rows[0]["workspace"]) if rows else None


async def set_policy(graph: Graph, policy: Policy) -> None:
    await graph.run("workspaces.set_policy", policy=policy.model_dump_json())


async def set_restoring(graph: Graph, is_restoring: bool) -> None:
    await graph.run("workspaces.update", properties={"isRestoring": is_restoring or None})


async def created_from(graph: Graph) -> list[permissions.Workspace]:
    """This workspace, and those that its owners created."""
    return [load(row["workspace"]).workspace for row in await graph.run("workspaces.created_from")]


async def every(database: Database, *, deleted: bool = False) -> list[WorkspaceState]:
    rows = await database.run_on_leader(cypher("workspaces.all"), {"deleted": deleted})
    return [load(row["workspace"]) for row in rows]


async def mark_deleted(graph: Graph, now: datetime) -> None:
    await graph.run("workspaces.update", properties={"deletedAt": now})


async def purge(database: Database, workspace_id: str) -> None:
    """Remove a workspace that is marked deleted. It takes many transactions, and can be resumed."""
    for step in ("workspaces.purge", "workspaces.delete"):
        await database.run_on_leader(cypher(step), {"workspace": workspace_id})
