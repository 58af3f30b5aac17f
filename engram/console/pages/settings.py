"""Members, keys, policy and workspaces."""

from typing import Any

from pydantic import TypeAdapter
from starlette.responses import Response

from engram.console.page_request import PageRequest, page
from engram.console.sign_in_forms import provider_link
from engram.console.template_filters import counted
from engram.domain.access.permissions import Capability
from engram.domain.errors import InvalidState, StaleVersion
from engram.domain.pages import DEFAULT_PAGE_SIZE, page_of, read_cursor
from engram.domain.review.policy import EntityTool
from engram.service.access import invitations, members, workspaces

_POSITION = TypeAdapter(str)


async def list_members(request: PageRequest) -> Response:
    after = read_cursor(request.after, _POSITION) or ""
    everyone = await members.list_members(request.caller)
    later = [member for member in everyone if member.principal.id > after]
    found = page_of(later, DEFAULT_PAGE_SIZE, lambda member: member.principal.id)
    return await request.show(
        "members.html",
        page=found,
        everyone=everyone,
        invitations=await invitations.by_principal(request.caller),
        provider=provider_link(request.http),
    )


async def invite_member(request: PageRequest) -> Response:
    draft = request.posted.filled("email", "name", "role", "principal")
    await invitations.invite(request.caller, invitations.InvitationDraft.parse(draft))
    return request.done("Invited. Engram sends no email, so give them this console’s address.")


async def add_member(request: PageRequest) -> Response:
    draft = members.MemberDraft.parse(request.posted.filled("name", "kind", "role"))
    member = await members.add(request.caller, draft)
    then = f"/settings/keys?principal={member.principal.id}"
    return request.done("Added the member. Now create a key for them.", then)


async def set_role(request: PageRequest) -> Response:
    await members.set_role(request.caller, request.posted["key"], request.posted["role"])
    return request.done("Changed the role.")


async def remove_member(request: PageRequest) -> Response:
    if request.posted["key"] == request.caller.actor.principal.id:
        raise InvalidState("That is you. Another admin or owner can remove you.")
    await members.remove(request.caller, request.posted["key"])
    return request.done("Removed the member, and ended their keys.")


async def list_keys(request: PageRequest, issued: members.IssuedKey | None = None) -> Response:
    caller, with_revoked = request.caller, bool(request.query["revoked"])
    [newest] = (await members.keys(caller, 1, newest_first=True)).items
    return await request.show(
        "keys.html",
        page=await members.keys(
            caller, after=request.after, newest_first=True, with_revoked=with_revoked
        ),
        members=await members.list_members(caller),
        newest=newest,
        issued=issued,
    )


async def create_key(request: PageRequest) -> Response:
    """Answers with the page itself, because a redirect would have to keep the secret somewhere.

    So a reload sends the form again, which is known by a key newer than those that it saw.
    """
    posted = request.posted
    draft = members.KeyDraft.parse(
        posted.filled("principal", "onBehalfOf", "user", "dataRights", "name", "expiresAt")
    )
    wanted = (draft.principal, draft.user, draft.name)
    for key in (await members.keys(request.caller, newest_first=True)).items:
        if key.id > posted["newest"] and (key.principal.id, key.user, key.name) == wanted:
            raise InvalidState(
                "That key has already been created, and can’t be shown again. "
                "For another one, choose “Create key” once more."
            )
    return await list_keys(request, await members.create_key(request.caller, draft))


async def revoke_key(request: PageRequest) -> Response:
    await members.revoke_key(request.caller, request.posted["key"])
    return request.done("Revoked the key.")


async def show_policy(request: PageRequest) -> Response:
    return await request.show("policy.html", values=_policy_values(request), tools=EntityTool)


async def save_policy(request: PageRequest) -> Response:
    """Only what the person changed, so that another admin's change since then stays."""
    posted = request.posted
    changes: dict[str, Any] = {}
    for name, current in _policy_values(request).items():
        if isinstance(current, bool):
            if posted.is_toggled(name):
                changes[name] = bool(posted[name])
        elif isinstance(current, list):
            if toggled := {tool.value for tool in EntityTool if posted.is_toggled(name, tool)}:
                changes[name] = {*current} - toggled | toggled.intersection(posted.all(name))
        elif not posted.is_as_shown(name):
            if str(current) not in (posted[name], posted[f"shown.{name}"]):
                problem = f"another admin has set this to {current}. Save again to replace that."
                raise StaleVersion(f"{name}: {problem}", field=name)
            changes[name] = posted[name]
    if not changes:
        return request.done("You changed nothing, so the policy stays as it is now.")
    await workspaces.update_policy(request.caller, changes)
    return request.done(f"Saved {counted(len(changes), 'change')} to the policy.")


async def list_workspaces(
    request: PageRequest, new: workspaces.NewWorkspace | None = None
) -> Response:
    created = await workspaces.created_from_here(request.caller)
    return await request.show("workspaces.html", workspaces=created, new=new)


async def create_workspace(request: PageRequest) -> Response:
    """Like `create_key`, it answers with the page itself, and a reload must create no second."""
    name = request.posted["name"].strip()
    if name in {it.name for it in await workspaces.created_from_here(request.caller)}:
        raise InvalidState("name: you already have a workspace of this name", field="name")
    return await list_workspaces(request, await workspaces.create(request.caller, name))


def _policy_values(request: PageRequest) -> dict[str, Any]:
    values = request.caller.actor.policy.model_dump(mode="json", by_alias=True)
    return {name: f"{it:.15g}" if isinstance(it, float) else it for name, it in values.items()}


_ADMIN = Capability.ADMINISTER
routes = [
    page(
        "/settings/members",
        list_members,
        _ADMIN,
        add=add_member,
        invite=invite_member,
        set_role=set_role,
        remove=remove_member,
    ),
    page("/settings/keys", list_keys, _ADMIN, create=create_key, revoke=revoke_key),
    page("/settings/policy", show_policy, _ADMIN, save=save_policy),
    page("/settings/workspaces", list_workspaces, Capability.OWN, create=create_workspace),
]
