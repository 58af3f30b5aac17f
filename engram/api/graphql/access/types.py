"""The types of workspaces, members and keys."""

from datetime import datetime

from strawberry import ID

from engram.api.graphql.declarations import doc, field, represents
from engram.api.graphql.request_context import Info
from engram.domain.access.permissions import (
    Actor,
    Identity,
    Key,
    Member,
    Organization,
    Principal,
    PrincipalKind,
    Role,
    Workspace,
)
from engram.domain.review.policy import EntityTool, LearningMode, Policy
from engram.service.access import workspaces


@represents(Principal)
class PrincipalType:
    """A person or an agent."""

    id: ID = doc("An opaque id.")
    name: str = doc("The name that people see.")
    kind: PrincipalKind = doc("Whether it is a person or a program.")


@represents(Member)
class MemberType:
    """A principal's place in the workspace."""

    principal: Principal = doc("Who it is.")
    role: Role = doc("What they may do.")
    created_at: datetime = doc("When they were added.")


@represents(Identity)
class IdentityType:
    """An account at the OpenID Connect provider."""

    issuer: str = doc("The provider.")
    subject: str = doc("The provider's id for the account.")


@represents(Key)
class KeyType:
    """A credential. Its secret is shown once, when it is created."""

    id: ID = doc("An opaque id.")
    name: str | None = doc("What the key is for.")
    principal: Principal = doc("Who holds it.")
    on_behalf_of: Principal | None = doc("The human for whom its agent acts.")
    user: str | None = doc("The end user to whom it is bound, until that user is erased.")
    data_rights: bool = doc("Whether it may use `userData` and `userErase`.")
    email: str | None = doc("The address that it invites. Such a key has no secret to show.")
    identity: Identity | None = doc("The account that opens it. Null until an invitation's claim.")
    created_at: datetime = doc("When it was created.")
    expires_at: datetime | None = doc("When it stops working.")
    revoked_at: datetime | None = doc("When it was revoked.")


@represents(Organization)
class OrganizationType:
    """A group of workspaces."""

    id: ID = doc("An opaque id.")
    name: str = doc("The name that people see.")


@represents(Workspace)
class WorkspaceType:
    """A team's memory. Nothing crosses from one workspace to another."""

    id: ID = doc("An opaque id.")
    name: str = doc("The name that people see.")
    organization_id: ID = doc("The organization that holds it.")
    created_at: datetime = doc("When it was created.")


@represents(Actor, "Viewer")
class ViewerType:
    """What the request's key stands for."""

    principal: Principal = doc("Who holds the key.")
    on_behalf_of: Principal | None = doc("The human for whom the agent acts.")
    role: Role = doc("The role in force: the lesser of the two, for an agent acting for a human.")
    user: str | None = doc("The end user to whom the request is narrowed.")
    workspace: Workspace = doc("The only workspace that the key reaches.")

    @field
    async def organization(self, info: Info) -> Organization:
        """The organization that holds the workspace."""
        return await workspaces.organization(info.context.caller)

    @field
    async def has_language_model(self, info: Info) -> bool:
        """Whether the server has one, and so can learn from conversations."""
        return info.context.caller.runtime.language_model is not None


@represents(Policy)
class PolicyType:
    """What the workspace's admins have decided."""

    hold_agent_writes: bool = doc("Whether every write by an agent waits for review.")
    resemblance_threshold: float = doc(
        "The cosine, 0 to 1, from which an agent's text is held for resembling a RULE or FACT."
    )
    observation_half_life_days: float = doc(
        "The half-life of an OBSERVATION's confidence, in days."
    )
    rule_half_life_days: float = doc("The half-life of a RULE's confidence, in days.")
    confidence_floor: float = doc("The confidence, 0 to 100, that decay approaches.")
    archive_faded: bool = doc("Whether consolidation archives faded observations.")
    faded_below: float = doc("The confidence, 0 to 100, under which an observation has faded.")
    redact_secrets: bool = doc("Whether credentials of well-known shapes are taken out of writes.")
    keep_unanswered_questions: bool = doc("Whether questions that found nothing are kept a while.")
    profile_mode: LearningMode = doc("How user profiles are learned.")
    entity_mode: LearningMode = doc("How entities, relations and events are learned.")
    session_mode: LearningMode = doc("How session contexts are learned.")
    disabled_entity_tools: list[EntityTool] = doc("The entity tools that agents may not use.")
