"""Organizations, workspaces and their policy."""

from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from engram.domain.access.permissions import (
    Actor,
    Capability,
    Organization,
    Principal,
    PrincipalKind,
    Role,
    Workspace,
)
from engram.domain.audit.chain import EMPTY_CHAIN, Details, changed
from engram.domain.audit.change_log import Subject
from engram.domain.audit.states import POLICY_ID
from engram.domain.errors import InvalidInput
from engram.domain.ids import new_id
from engram.domain.review.policy import Policy
from engram.domain.values import Name
from engram.service.access.members import add_member, issue_key
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.service.runtime import Runtime
from engram.store.access import workspaces
from engram.store.database import Graph, Run
from engram.store.overview import usage


class NewWorkspace(NamedTuple):
    workspace: Workspace
    owner_key: str


@operation("organization.get", Capability.READ)
async def organization(caller: Caller) -> Organization:
    return await workspaces.organization(caller.graph)


@operation("workspace.list", Capability.INSPECT)
async def created_from_here(caller: Caller) -> list[Workspace]:
    """Not all of the organization's: one tenant has no business knowing another's name."""
    return await workspaces.created_from(caller.graph)


@transaction("workspace.create", Capability.OWN)
async def create(change: Change, name: Name) -> NewWorkspace:
    return await _create_from(change, change.actor.workspace.organization_id, name)


@transaction("organization.create", Capability.OWN)
async def create_organization(change: Change, name: Name, workspace_name: Name) -> NewWorkspace:
    organization = Organization(id=new_id("org"), name=name)
    await workspaces.create_organization(change.graph, organization)
    return await _create_from(change, organization.id, workspace_name)


@operation("workspace.delete", Capability.OWN)
async def delete(caller: Caller, confirm_name: Name) -> Workspace:
    """Its keys end at once. If the purge is cut off, the next server to start finishes it."""
    require_confirmation(caller.actor, confirm_name)

    async def close(change: Change) -> None:
        change.alters_access = True
        await workspaces.mark_deleted(change.graph, change.now)

    await caller.transact(close)
    await workspaces.purge(caller.runtime.database, caller.actor.workspace.id)
    return caller.actor.workspace


@transaction("policy.update", Capability.ADMINISTER)
async def update_policy(change: Change, changes: dict[str, Any]) -> Policy:
    policy = change.actor.policy.replace(**Policy.parse(changes).given())
    change.alters_access = True
    await workspaces.set_policy(change.graph, policy)
    if not policy.keep_unanswered_questions:
        await usage.keep_latest_questions(change.graph, 0)
    before, after = (_as_details(each) for each in (change.actor.policy, policy))
    change.audit(change.actor.workspace.id, details=changed(before, after))
    return policy


async def create_first(runtime: Runtime, name: str, owner_name: str) -> NewWorkspace:
    """A new organization and its workspace, for whoever holds the database's password."""
    organization = Organization(id=new_id("org"), name=name)
    workspace = _new_workspace(organization.id, name, runtime.clock())

    async def work(transaction: Run) -> NewWorkspace:
        graph = runtime.graph(workspace.id, transaction)
        await workspaces.create_organization(graph, organization)
        return await _create_with_owner(graph, workspace, owner_name, created_from=None)

    return await runtime.database.transact(work)


async def finish_deletions(runtime: Runtime) -> None:
    for state in await workspaces.every(runtime.database, deleted=True):
        await workspaces.purge(runtime.database, state.workspace.id)


def require_confirmation(actor: Actor, name: str) -> None:
    if name != actor.workspace.name:
        raise InvalidInput("confirmName: is not this workspace's name", field="confirmName")


def _as_details(policy: Policy) -> Details:
    values = policy.model_dump(mode="json", by_alias=True)
    return {name: sorted(it) if isinstance(it, list) else it for name, it in values.items()}


def _new_workspace(organization_id: str, name: str, now: datetime) -> Workspace:
    return Workspace(id=new_id("wsp"), name=name, organization_id=organization_id, created_at=now)


async def _create_from(change: Change, organization_id: str, name: str) -> NewWorkspace:
    workspace = _new_workspace(organization_id, name, change.now)
    change.audit(workspace.id)
    graph = replace(change.graph, workspace_id=workspace.id)
    return await _create_with_owner(
        graph, workspace, change.actor.principal.name, change.actor.workspace.id
    )


async def _create_with_owner(
    graph: Graph, workspace: Workspace, owner_name: str, created_from: str | None
) -> NewWorkspace:
    await workspaces.create(graph, workspace, created_from)
    owner = Principal(id=new_id("prn"), name=owner_name, kind=PrincipalKind.USER)
    actor = Actor(
        key_id=None, workspace=workspace, policy=Policy(), principal=owner, own_role=Role.OWNER
    )
    change = Change(graph, actor, workspace.created_at, "workspace.create", EMPTY_CHAIN)
    change.audit(workspace.id)
    await add_member(change, owner, Role.OWNER)
    issued = await issue_key(change, owner)
    change.record_states(Subject.POLICY, [POLICY_ID])
    await change.store_records()
    return NewWorkspace(workspace, issued.secret)
