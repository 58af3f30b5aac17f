"""Who may do what."""

import hashlib
import secrets
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, Self

from engram.domain.errors import Forbidden
from engram.domain.review.policy import Policy
from engram.domain.values import Record


class Role(StrEnum):
    """What a member may do in a workspace. Each role includes the ones before it."""

    VIEWER = "VIEWER"
    MEMBER = "MEMBER"
    ADMIN = "ADMIN"
    OWNER = "OWNER"

    @property
    def rank(self) -> int:
        return _ROLES.index(self)


_ROLES = list(Role)


class PrincipalKind(StrEnum):
    """Whether a principal is a person or a program."""

    USER = "USER"
    AGENT = "AGENT"


class Capability(StrEnum):
    READ = "agent.memory.read"
    RECALL = "agent.memory.recall"
    WRITE = "agent.memory.write"
    ERASE = "agent.memory.erase"
    MANAGE = "agent.memory.manage"
    REVIEW = "agent.memory.review"
    PROMOTE = "agent.memory.promote"
    SIGN_IN = "workspace.sign_in"
    INSPECT = "workspace.inspect"
    ADMINISTER = "workspace.administer"
    OWN = "workspace.own"
    READ_USER = "user.read"
    ERASE_USER = "user.erase"


class Requirement(NamedTuple):
    role: Role
    humans_only: bool = False
    writes: bool = True
    is_data_right: bool = False
    """A key that an admin gave `data_rights` meets it, whatever its role."""


# Administering is for humans because an agent that could issue a person's key could do the rest.
REQUIREMENTS = {
    Capability.READ: Requirement(Role.VIEWER, writes=False),
    Capability.RECALL: Requirement(Role.VIEWER, writes=False),
    Capability.WRITE: Requirement(Role.MEMBER),
    Capability.ERASE: Requirement(Role.MEMBER, humans_only=True),
    Capability.MANAGE: Requirement(Role.ADMIN),
    Capability.REVIEW: Requirement(Role.ADMIN, humans_only=True),
    Capability.PROMOTE: Requirement(Role.ADMIN, humans_only=True),
    Capability.SIGN_IN: Requirement(Role.VIEWER, humans_only=True),
    Capability.INSPECT: Requirement(Role.ADMIN, writes=False),
    Capability.ADMINISTER: Requirement(Role.ADMIN, humans_only=True),
    Capability.OWN: Requirement(Role.OWNER, humans_only=True),
    Capability.READ_USER: Requirement(
        Role.ADMIN, humans_only=True, writes=False, is_data_right=True
    ),
    Capability.ERASE_USER: Requirement(Role.ADMIN, humans_only=True, is_data_right=True),
}


class Principal(Record):
    id: str
    name: str
    kind: PrincipalKind


ENGRAM = Principal(id="engram", name="Engram", kind=PrincipalKind.AGENT)
"""The actor of scheduled work, and of commands run on the data folder."""


class Member(Record):
    principal: Principal
    role: Role
    created_at: datetime
    removed_at: datetime | None = None


class Identity(Record):
    """An account at an OpenID Connect provider. Unlike an email address, it never changes hands."""

    issuer: str
    subject: str


class Key(Record):
    id: str
    name: str | None = None
    principal: Principal
    on_behalf_of: Principal | None = None
    user: str | None = None
    data_rights: bool = False
    email: str | None = None
    """The key is an invitation to this address."""
    identity: Identity | None = None
    """The account that opens it, in place of a secret."""
    invitation_id: str | None = None
    """The key is for the access tokens of whoever claimed this invitation, and ends with it."""
    created_at: datetime
    expires_at: datetime | None = None
    revoked_at: datetime | None = None


class Organization(Record):
    id: str
    name: str


class Workspace(Record):
    id: str
    name: str
    organization_id: str
    created_at: datetime


class Actor(Record):
    """What a credential stands for. It is the only source of workspace and identity."""

    key_id: str | None
    """None when Engram itself acts."""
    workspace: Workspace
    policy: Policy
    principal: Principal
    own_role: Role
    on_behalf_of: Principal | None = None
    delegated_role: Role | None = None
    user: str | None = None
    """The end user to whom the caller is narrowed."""
    data_rights: bool = False
    audit_length: int = 0
    """The length of its audit chain, which no count of its memories exceeds."""

    @property
    def role(self) -> Role:
        """The least of the agent's and its human's. A narrowed caller is at most a MEMBER."""
        most = Role.OWNER if self.user is None else Role.MEMBER
        return min(self.own_role, self.delegated_role or most, most, key=lambda role: role.rank)

    @property
    def is_human(self) -> bool:
        """An end user's words are no member's, whoever's key carries them."""
        return self.principal.kind is PrincipalKind.USER and self.user is None

    def narrowed_to(self, user: str | None) -> Self:
        if user is None or user == self.user:
            return self
        if self.user is not None:
            raise Forbidden("This caller is bound to another user.")
        return self.replace(user=user)

    def can(self, capability: Capability) -> bool:
        needed = REQUIREMENTS[capability]
        if needed.is_data_right and self.data_rights:
            return True
        is_person = self.principal.kind is PrincipalKind.USER
        return self.role.rank >= needed.role.rank and (is_person or not needed.humans_only)

    def require(self, capability: Capability) -> None:
        if self.can(capability):
            return
        needed = REQUIREMENTS[capability]
        who = "a human with" if needed.humans_only else "a key with"
        otherwise = ", or a key with data rights" if needed.is_data_right else ""
        raise Forbidden(f"{capability} needs {who} the {needed.role} role or higher{otherwise}.")

    def require_rank_of(self, role: Role) -> None:
        if self.role.rank < role.rank:
            raise Forbidden(f"Only an {role} can grant that role, or manage those who hold it.")


KEY_PREFIX = "engram_"


def new_secret() -> str:
    return KEY_PREFIX + secrets.token_hex(24)


def hash_secret(secret: str) -> str:
    """Secrets are 192 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
