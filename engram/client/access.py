"""Calls about workspaces, members, keys, policy and the audit log."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Unpack

from engram.client.inputs import AuditFilter, PolicyInput, PrincipalKind, Role
from engram.client.results import (
    AuditRecord,
    Checkpoint,
    Erased,
    Key,
    Member,
    NewKey,
    NewWorkspace,
    Policy,
    Verification,
    Viewer,
    Workspace,
)
from engram.client.transport.calls import Calls, call, paged
from engram.client.transport.wire import camel


class GovernanceCalls(Calls):
    @call
    async def viewer(self) -> Viewer:
        """Whom the key stands for, and in which workspace."""
        return await self._query("viewer", Viewer)

    @call
    async def members(self) -> list[Member]:
        """The workspace's people and agents, oldest first."""
        return await self._query("members", list[Member])

    @call
    async def add_member(
        self, name: str, kind: PrincipalKind = "USER", role: Role = "MEMBER"
    ) -> Member:
        """Add a person or an agent. `create_key` then lets them in."""
        member = {"name": name, "kind": kind, "role": role}
        return await self._mutate("memberAdd(input: MemberInput!)", "member", Member, input=member)

    @call
    async def invite_member(
        self,
        email: str,
        *,
        name: str | None = None,
        role: Role | None = None,
        principal: str | None = None,
    ) -> Member:
        """Let a person in by single sign-on: a new member, or the principal with this id."""
        invitation = {"email": email, "name": name, "role": role, "principal": principal}
        signature = "memberInvite(input: InvitationInput!)"
        return await self._mutate(signature, "member", Member, input=invitation)

    @call
    async def set_role(self, id: str, role: Role) -> Member:
        """Change the role of the principal `id`."""
        signature = "memberSetRole(id: ID!, role: Role!)"
        return await self._mutate(signature, "member", Member, id=id, role=role, repeatable=True)

    @call
    async def remove_member(self, id: str) -> Member:
        """Remove the principal `id`, and end their keys. Their memories stay."""
        return await self._mutate("memberRemove(id: ID!)", "member", Member, id=id)

    @paged
    def keys(self) -> AsyncIterator[Key]:
        """All keys, oldest first, without their secrets. Pages are fetched as they are needed."""
        return self._pages("keys", Key)

    @call
    async def create_key(
        self,
        principal: str,
        *,
        on_behalf_of: str | None = None,
        name: str | None = None,
        expires_at: datetime | None = None,
        user: str | None = None,
        data_rights: bool = False,
    ) -> NewKey:
        """Create a key for the principal with this id. Its secret is not shown again.

        `user` binds it to one end user. `data_rights` allows `user_data` and `erase_user`.
        """
        key = {
            "principal": principal,
            "onBehalfOf": on_behalf_of,
            "name": name,
            "expiresAt": expires_at,
            "user": user,
            "dataRights": data_rights,
        }
        return await self._mutate_whole("keyCreate(input: KeyInput!)", NewKey, input=key)

    @call
    async def revoke_key(self, id: str) -> Key:
        """End a key at once."""
        return await self._mutate("keyRevoke(id: ID!)", "key", Key, id=id, repeatable=True)

    @call
    async def policy(self) -> Policy:
        """What the workspace's admins have decided."""
        return await self._query("policy", Policy)

    @call
    async def update_policy(self, **changes: Unpack[PolicyInput]) -> Policy:
        """Change the given parts of the policy."""
        signature = "policyUpdate(input: PolicyInput!)"
        return await self._mutate(
            signature, "policy", Policy, input=camel(changes), repeatable=True
        )

    @call
    async def workspaces(self) -> list[Workspace]:
        """This workspace, and those that were created from it."""
        return await self._query("workspaces", list[Workspace])

    @call
    async def create_workspace(self, name: str) -> NewWorkspace:
        """Create a workspace in this organization. Its owner's key is not shown again."""
        return await self._mutate_whole("workspaceCreate(name: String!)", NewWorkspace, name=name)

    @call
    async def create_organization(self, name: str, workspace: str | None = None) -> NewWorkspace:
        """Create an organization and its first workspace."""
        signature = "organizationCreate(name: String!, workspaceName: String)"
        return await self._mutate_whole(
            signature, NewWorkspace, name=name, workspace_name=workspace
        )

    @call
    async def erase_workspace(self, confirm_name: str) -> Erased:
        """Erase all content for good. Members, keys, policy and the audit log stay."""
        signature = "workspaceErase(confirmName: String!)"
        return await self._mutate_whole(signature, Erased, confirm_name=confirm_name)

    @call
    async def delete_workspace(self, confirm_name: str) -> str:
        """Delete this workspace for good, with its members, keys and audit log. Returns its id."""
        signature = "workspaceDelete(confirmName: String!)"
        return await self._mutate(signature, "deletedId", str, confirm_name=confirm_name)

    @paged
    def audit_records(self, **filter: Unpack[AuditFilter]) -> AsyncIterator[AuditRecord]:
        """The audit log, newest first. Pages are fetched as they are needed."""
        return self._pages("auditRecords(filter: AuditFilter)", AuditRecord, filter=camel(filter))

    @call
    async def verify_audit(self, checkpoint: Checkpoint | None = None) -> Verification:
        """Verify the audit chain, that it passes through `checkpoint`, and every memory."""
        signature = "auditVerification(checkpoint: AuditCheckpointInput)"
        return await self._query(signature, Verification, checkpoint=checkpoint)
