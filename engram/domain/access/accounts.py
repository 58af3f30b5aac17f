"""People's accounts at the identity provider, and the choice among their workspaces."""

import re
from collections.abc import Collection, Sequence
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from engram.domain.access.permissions import Actor, Identity, Workspace
from engram.domain.errors import Ambiguous, Forbidden
from engram.domain.ids import is_id
from engram.domain.values import Id, normalise

WORKSPACE_HEADER = "Engram-Workspace"
_ADDRESS = re.compile(r'[^\s@<>,;:"]+@[^\s@<>,;:"]*[^\s@<>,;:".]')


def folded(email: str) -> str:
    """Only ASCII letters lose their case: `str.lower` would turn the Kelvin sign into a k."""
    return email.encode(errors="replace").lower().decode()


def _email(text: str) -> str:
    if not (_ADDRESS.fullmatch(email := text.strip()) and email.isprintable()):
        raise ValueError("must be one address alone, such as ada@example.com")
    return folded(email)


Email = Annotated[Id, AfterValidator(_email)]


class Account(NamedTuple):
    """What the provider says of a person."""

    identity: Identity
    email: str | None
    is_verified: bool


def refusal(account: Account, contact: str) -> Forbidden:
    """It names no admin and no workspace, since anyone with an account may read it."""
    if account.email is None:
        problem = "Your account is in no workspace here, and names no email address"
    elif not account.is_verified:
        problem = f"Your provider has not verified {account.email}, so it can claim no invitation"
    else:
        problem = f"Your account is in no workspace here, and no invitation awaits {account.email}"
    return Forbidden(f"{problem}. Ask {contact}.")


def is_named(workspace: Workspace, names: Collection[str]) -> bool:
    """By each of them. An id is never taken for a name, which another tenant could choose."""
    return all(
        name == workspace.id if is_id(name) else normalise(name) == normalise(workspace.name)
        for name in names
    )


def choose(memberships: Sequence[Actor], names: Collection[str]) -> Actor:
    """It never guesses, since a write would then reach the wrong team."""
    fitting = [actor for actor in memberships if is_named(actor.workspace, names)]
    if len(fitting) == 1:
        return fitting[0]
    own = ", ".join(f"{it.workspace.id} ({it.workspace.name})" for it in fitting or memberships)
    if not fitting:
        raise Forbidden(f"You are in no such workspace. Yours are: {own}.", field=WORKSPACE_HEADER)
    raise Ambiguous(
        f"Choose a workspace by its id, with the header {WORKSPACE_HEADER} or with "
        f"`?workspace=` in the address: {own}.",
        field=WORKSPACE_HEADER,
    )
