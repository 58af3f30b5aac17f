"""Commands that manage members, keys, workspaces and organizations."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from engram.cli.key_recovery import recover
from engram.cli.options import remote
from engram.cli.output import SHOWN_ONCE, Answer, details, table
from engram.client.clients import Engram
from engram.client.inputs import Role
from engram.client.results import Key, Member, NewWorkspace
from engram.domain.errors import Ambiguous, NotFound
from engram.domain.ids import is_id

Name = Annotated[str, typer.Argument(help="The name that people see.")]
Who = Annotated[str, typer.Argument(help="A member's name or id.")]

members = typer.Typer(help="Manage the workspace's people and agents.", no_args_is_help=True)
keys = typer.Typer(help="Manage the workspace's keys.", no_args_is_help=True)
workspaces = typer.Typer(help="Manage workspaces.", no_args_is_help=True)
organizations = typer.Typer(help="Manage organizations.", no_args_is_help=True)


@remote
def whoami(engram: Engram) -> Answer:
    """Show whom your key stands for, and its workspace and organization."""
    viewer = engram.viewer()
    named = {
        viewer.principal.kind.lower(): viewer.principal,
        "on behalf of": viewer.on_behalf_of,
        "workspace": viewer.workspace,
        "organization": viewer.organization,
    }
    fields = {label: f"{it.name} ({it.id})" for label, it in named.items() if it}
    fields |= {"end user": viewer.user} if viewer.user else {}
    return Answer(viewer, details(fields | {"role": viewer.role}))


@members.command("list")
@remote
def list_members(engram: Engram) -> Answer:
    """List the members."""
    found = engram.members()
    return Answer(found, _member_table(*found))


@members.command("add")
@remote
def add_member(
    engram: Engram,
    name: Name,
    role: Annotated[Role, typer.Option(case_sensitive=False, help="What they may do.")] = "MEMBER",
    agent: Annotated[bool, typer.Option("--agent", help="A program, not a person.")] = False,
) -> Answer:
    """Add a person or an agent. `engram keys create` then lets them in."""
    member = engram.add_member(name, "AGENT" if agent else "USER", role)
    return Answer(member, _member_table(member))


@members.command("invite")
@remote
def invite_member(
    engram: Engram,
    email: Annotated[str, typer.Argument(help="The address that their provider has verified.")],
    name: Annotated[str | None, typer.Option(help="The name that people see.")] = None,
    role: Annotated[
        Role | None, typer.Option(case_sensitive=False, help="MEMBER by default.")
    ] = None,
    member: Annotated[
        str | None, typer.Option(help="The name or id of a person who is a member already.")
    ] = None,
) -> Answer:
    """Let a person in by single sign-on. No email is sent."""
    principal = member and _principal_id(engram, member)
    invited = engram.invite_member(email, name=name, role=role, principal=principal)
    return Answer(invited, _member_table(invited))


@members.command("set-role")
@remote
def set_role(
    engram: Engram,
    member: Who,
    role: Annotated[Role, typer.Argument(case_sensitive=False, help="What they may do.")],
) -> Answer:
    """Change a member's role."""
    changed = engram.set_role(_principal_id(engram, member), role)
    return Answer(changed, _member_table(changed))


@members.command("remove")
@remote
def remove_member(engram: Engram, member: Who) -> Answer:
    """Remove a member, and end their keys. Their memories stay."""
    removed = engram.remove_member(_principal_id(engram, member))
    return Answer(removed, f"Removed {removed.principal.id}.")


@keys.command("list")
@remote
def list_keys(engram: Engram) -> Answer:
    """List the keys, without their secrets."""
    found = list(engram.keys())
    headings = ("id", "holder", "for", "expires", "revoked", "name", "end user", "data rights")
    return Answer(found, table(headings, map(_key_row, found)))


@keys.command("create")
@remote
def create_key(
    engram: Engram,
    member: Who,
    on_behalf_of: Annotated[
        str | None, typer.Option(help="For an agent: the person for whom it acts.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="What the key is for.")] = None,
    days: Annotated[int | None, typer.Option(min=1, max=36_500, help="How long it works.")] = None,
    user: Annotated[str | None, typer.Option(help="Bind it to this end user.")] = None,
    data_rights: Annotated[
        bool, typer.Option("--data-rights", help="Let it read and erase all of a user's data.")
    ] = False,
) -> Answer:
    """Create a key for a member."""
    new = engram.create_key(
        _principal_id(engram, member),
        on_behalf_of=on_behalf_of and _principal_id(engram, on_behalf_of),
        name=name,
        expires_at=datetime.now(UTC) + timedelta(days) if days else None,
        user=user,
        data_rights=data_rights,
    )
    return Answer(new, f"{details({'id': new.key.id, 'key': new.secret})}\n{SHOWN_ONCE}")


@keys.command("revoke")
@remote
def revoke_key(engram: Engram, id: Annotated[str, typer.Argument(help="The key's id.")]) -> Answer:
    """End a key at once."""
    return Answer(engram.revoke_key(id), f"Revoked {id}.")


keys.command()(recover)


@workspaces.command("list")
@remote
def list_workspaces(engram: Engram) -> Answer:
    """List this workspace, and those that were created from it."""
    found = engram.workspaces()
    rows = [(it.id, it.organization_id, it.created_at, it.name) for it in found]
    return Answer(found, table(("id", "organization", "created", "name"), rows))


@workspaces.command("create")
@remote
def create_workspace(engram: Engram, name: Name) -> Answer:
    """Create a workspace in this organization, and print its owner's key."""
    return _new_workspace_answer(engram.create_workspace(name))


@workspaces.command("delete")
@remote
def delete_workspace(
    engram: Engram, name: Annotated[str, typer.Argument(help="Its name, to confirm.")]
) -> Answer:
    """Delete your key's workspace for good, with its members, keys and audit log."""
    id = engram.delete_workspace(name)
    return Answer({"deletedId": id}, f"Deleted {id}.")


@organizations.command("create")
@remote
def create_organization(
    engram: Engram,
    name: Name,
    workspace: Annotated[str | None, typer.Option(help="Its first workspace's name.")] = None,
) -> Answer:
    """Create an organization and its first workspace, and print the owner's key."""
    return _new_workspace_answer(engram.create_organization(name, workspace))


def _principal_id(engram: Engram, who: str) -> str:
    if is_id(who):
        return who
    principals = (member.principal for member in engram.members())
    ids = [it.id for it in principals if who.casefold() == it.name.casefold()]
    if not ids:
        raise NotFound(f"No member is called {who}. `engram members list` shows them all.")
    if len(ids) > 1:
        raise Ambiguous(f"Several members are called {who}. Give one's id: {', '.join(ids)}.")
    return ids[0]


def _member_table(*members: Member) -> str:
    rows = [(it.principal.id, it.principal.kind, it.role, it.principal.name) for it in members]
    return table(("id", "kind", "role", "name"), rows)


def _key_row(key: Key) -> tuple[object, ...]:
    human = key.on_behalf_of and key.on_behalf_of.name
    rights = key.user, "yes" if key.data_rights else None
    return key.id, key.principal.name, human, key.expires_at, key.revoked_at, key.name, *rights


def _new_workspace_answer(new: NewWorkspace) -> Answer:
    fields = {
        "workspace": new.workspace.id,
        "organization": new.workspace.organization_id,
        "owner key": new.owner_key,
    }
    return Answer(new, f"{details(fields)}\n{SHOWN_ONCE}")
