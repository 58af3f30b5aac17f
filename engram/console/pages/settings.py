"""Members, keys and policy."""

from pydantic import TypeAdapter
from starlette.responses import Response

from engram.console.page_request import PageRequest, page
from engram.domain.access.permissions import Capability
from engram.domain.pages import DEFAULT_PAGE_SIZE, page_of, read_cursor
from engram.domain.review.policy import EntityTool, Policy
from engram.service.access import members, workspaces

_POSITION = TypeAdapter(str)


async def list_members(request: PageRequest) -> Response:
    after = read_cursor(request.after, _POSITION) or ""
    later = [m for m in await members.list_members(request.caller) if m.principal.id > after]
    found = page_of(later, DEFAULT_PAGE_SIZE, lambda member: member.principal.id)
    return await request.show("members.html", page=found)


async def add_member(request: PageRequest) -> Response:
    draft = members.MemberDraft.parse(request.posted.filled("name", "kind", "role"))
    member = await members.add(request.caller, draft)
    then = f"/settings/keys?principal={member.principal.id}"
    return request.done("Added the member. Now create a key for them.", then)


async def set_role(request: PageRequest) -> Response:
    await members.set_role(request.caller, request.posted["key"], request.posted["role"])
    return request.done("Changed the role.")


async def remove_member(request: PageRequest) -> Response:
    await members.remove(request.caller, request.posted["key"])
    return request.done("Removed the member, and ended their keys.")


async def list_keys(request: PageRequest, issued: members.IssuedKey | None = None) -> Response:
    return await request.show(
        "keys.html",
        page=await members.keys(request.caller, after=request.after),
        members=await members.list_members(request.caller),
        issued=issued,
    )


async def create_key(request: PageRequest) -> Response:
    """Answers with the page itself, because a redirect would have to keep the secret somewhere."""
    fields = request.posted.filled(
        "principal", "onBehalfOf", "user", "dataRights", "name", "expiresAt"
    )
    return await list_keys(
        request, await members.create_key(request.caller, members.KeyDraft.parse(fields))
    )


async def revoke_key(request: PageRequest) -> Response:
    await members.revoke_key(request.caller, request.posted["key"])
    return request.done("Revoked the key.")


async def show_policy(request: PageRequest) -> Response:
    values = request.caller.actor.policy.model_dump(by_alias=True)
    return await request.show("policy.html", values=values, tools=EntityTool)


async def save_policy(request: PageRequest) -> Response:
    posted = request.posted
    # A box that is not ticked is not sent at all.
    changes = {
        name: bool(posted[name]) if isinstance(default, bool) else posted[name]
        for name, default in Policy().model_dump(by_alias=True).items()
    } | {"disabledEntityTools": posted.all("disabledEntityTools")}
    await workspaces.update_policy(request.caller, changes)
    return request.done("Saved the policy.")


_ADMIN = Capability.ADMINISTER
routes = [
    page(
        "/settings/members",
        list_members,
        _ADMIN,
        add=add_member,
        set_role=set_role,
        remove=remove_member,
    ),
    page("/settings/keys", list_keys, _ADMIN, create=create_key, revoke=revoke_key),
    page("/settings/policy", show_policy, _ADMIN, save=save_policy),
]
