"""Workspaces, members, keys and policy."""

from datetime import datetime

from strawberry import ID

from engram.api.graphql.declarations import (
    Payload,
    doc,
    field,
    given,
    input_type,
    mutation,
    object_type,
    optional,
    present,
    result,
)
from engram.api.graphql.request_context import Info
from engram.domain.access.permissions import (
    Actor,
    Key,
    Member,
    Principal,
    PrincipalKind,
    Role,
    Workspace,
)
from engram.domain.pages import PageEnd
from engram.domain.review.policy import EntityTool, LearningMode, Policy
from engram.service.access import invitations, members, workspaces


@input_type
class MemberInput:
    """A person or an agent to add."""

    name: str = doc("The name that people see.")
    kind: PrincipalKind | None = optional("USER by default.")
    role: Role | None = optional("MEMBER by default, and no higher than your own.")


@input_type
class InvitationInput:
    """A person to let in by single sign-on."""

    email: str = doc("The address that their provider has verified.")
    name: str | None = optional("The name that people see. By default, the address up to its @.")
    role: Role | None = optional("MEMBER by default, and no higher than your own.")
    principal: ID | None = optional("A person who is a member already, in place of name and role.")


@input_type
class KeyInput:
    """A key to create."""

    principal: ID = doc("The member who will hold it.")
    on_behalf_of: ID | None = optional("For an agent's key: the human for whom it acts.")
    user: str | None = optional(
        "Bind it to one end user. It then reads their memories and all that is shared, and writes "
        "only theirs."
    )
    data_rights: bool | None = optional("Let it use `userData` and `userErase`.")
    name: str | None = optional("What the key is for.")
    expires_at: datetime | None = optional("When it stops working. Never, by default.")


@input_type
class PolicyInput:
    """The parts of the policy to change. `Policy` explains each."""

    hold_agent_writes: bool | None = optional("Hold every write by an agent.")
    resemblance_threshold: float | None = optional("A cosine, 0 to 1.")
    observation_half_life_days: float | None = optional("In days, 0.01 to 36,500.")
    rule_half_life_days: float | None = optional("In days, 0.01 to 36,500.")
    confidence_floor: float | None = optional("0 to 100.")
    archive_faded: bool | None = optional("Let consolidation archive faded observations.")
    faded_below: float | None = optional("0 to 100.")
    redact_secrets: bool | None = optional("Take credentials out of writes.")
    keep_unanswered_questions: bool | None = optional("Turning it off deletes those that are kept.")
    profile_mode: LearningMode | None = optional("For user profiles.")
    entity_mode: LearningMode | None = optional("For entities, relations and events.")
    session_mode: LearningMode | None = optional("For session contexts.")
    disabled_entity_tools: list[EntityTool] | None = optional("Replaces the whole list.")


@object_type
class KeyConnection:
    """A page of keys, oldest first."""

    nodes: list[Key] = doc("The keys on this page.")
    page_info: PageEnd = doc("Where the page ends.")

    @field
    async def total_count(self, info: Info) -> int:
        """How many keys there are, on all pages."""
        return await members.count_keys(info.context.caller)


@object_type
class WorkspaceCreatePayload(Payload):
    """A new workspace."""

    workspace: Workspace | None = result("The workspace.")
    owner_key: str | None = result("The secret of its owner's key. It is not shown again.")


@object_type
class WorkspaceDeletePayload(Payload):
    """A deleted workspace."""

    deleted_id: ID | None = result("The id that it had.")


@object_type
class MemberPayload(Payload):
    """A member after a change."""

    member: Member | None = result("The member.")


@object_type
class MemberInvitePayload(MemberPayload):
    """An invited person."""

    key: Key | None = result("The invitation. `keyRevoke` ends it.")


@object_type
class KeyPayload(Payload):
    """A key after a change."""

    key: Key | None = result("The key.")


@object_type
class KeyCreatePayload(KeyPayload):
    """A new key."""

    secret: str | None = result("What to send as the Bearer token. It is not shown again.")


@object_type
class PolicyPayload(Payload):
    """The policy after a change."""

    policy: Policy | None = result("The whole policy.")


@object_type
class Query:
    @field
    def viewer(self, info: Info) -> Actor:
        """Who you are, and where."""
        return info.context.caller.actor

    @field
    def policy(self, info: Info) -> Policy:
        """The workspace's policy."""
        return info.context.caller.actor.policy

    @field
    async def members(self, info: Info) -> list[Member]:
        """The workspace's people and agents, oldest first. For admins."""
        return await members.list_members(info.context.caller)

    @field
    async def authors(self, info: Info) -> list[Principal]:
        """All who wrote a memory of any status, whether or not they are still members."""
        return await members.authors(info.context.caller)

    @field
    async def keys(
        self, info: Info, first: int | None = None, after: str | None = None
    ) -> KeyConnection:
        """The workspace's keys, revoked ones too, oldest first and without their secrets: 50 to a
        page by default, and at most 500. For admins."""
        page = await members.keys(info.context.caller, **present(first=first, after=after))
        return KeyConnection(nodes=page.items, page_info=page.end)

    @field
    async def workspaces(self, info: Info) -> list[Workspace]:
        """This workspace, and those that were created from it. For admins."""
        return await workspaces.created_from_here(info.context.caller)


@object_type
class Mutation:
    @mutation
    async def workspace_create(self, info: Info, name: str) -> WorkspaceCreatePayload:
        """Create a workspace in this organization, with you as its owner. For owners."""
        workspace, key = await workspaces.create(info.context.caller, name)
        return WorkspaceCreatePayload(workspace=workspace, owner_key=key)

    @mutation
    async def organization_create(
        self, info: Info, name: str, workspace_name: str | None = None
    ) -> WorkspaceCreatePayload:
        """Create an organization and its first workspace, with you as its owner. For owners."""
        workspace, key = await workspaces.create_organization(
            info.context.caller, name, workspace_name or name
        )
        return WorkspaceCreatePayload(workspace=workspace, owner_key=key)

    @mutation
    async def workspace_delete(self, info: Info, confirm_name: str) -> WorkspaceDeletePayload:
        """Delete this workspace for good, with its members, keys and audit log. For owners."""
        deleted = await workspaces.delete(info.context.caller, confirm_name)
        return WorkspaceDeletePayload(deleted_id=ID(deleted.id))

    @mutation
    async def member_add(self, info: Info, input: MemberInput) -> MemberPayload:
        """Add a person or an agent. For human admins."""
        return MemberPayload(member=await members.add(info.context.caller, given(input)))

    @mutation
    async def member_invite(self, info: Info, input: InvitationInput) -> MemberInvitePayload:
        """Let a person in by single sign-on. No email is sent. For human admins."""
        member, key = await invitations.invite(info.context.caller, given(input))
        return MemberInvitePayload(member=member, key=key)

    @mutation
    async def member_set_role(self, info: Info, id: ID, role: Role) -> MemberPayload:
        """Change the role of the principal `id`. For human admins."""
        return MemberPayload(member=await members.set_role(info.context.caller, id, role))

    @mutation
    async def member_remove(self, info: Info, id: ID) -> MemberPayload:
        """Remove the principal `id`, and end their keys. Their memories stay. For human admins."""
        return MemberPayload(member=await members.remove(info.context.caller, id))

    @mutation
    async def key_create(self, info: Info, input: KeyInput) -> KeyCreatePayload:
        """Create a key. For human admins."""
        key, secret = await members.create_key(info.context.caller, given(input))
        return KeyCreatePayload(key=key, secret=secret)

    @mutation
    async def key_revoke(self, info: Info, id: ID) -> KeyPayload:
        """End a key at once. For human admins."""
        return KeyPayload(key=await members.revoke_key(info.context.caller, id))

    @mutation
    async def policy_update(self, info: Info, input: PolicyInput) -> PolicyPayload:
        """Change the given parts of the policy. For human admins."""
        policy = await workspaces.update_policy(info.context.caller, given(input))
        return PolicyPayload(policy=policy)
