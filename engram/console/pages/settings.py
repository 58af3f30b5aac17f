"""Members, keys and policy."""

from pydantic import TypeAdapter
from starlette.responses import Response

from engram.console.page_request import Visit, page
from engram.domain.access.permissions import Capability
from engram.domain.pages import DEFAULT_PAGE_SIZE, page_of, read_cursor
from engram.domain.review.policy import EntityTool, Policy
from engram.service.access import members, workspaces

_POSITION = TypeAdapter(str)


async def list_members(visit: Visit) -> Response:
    after = read_cursor(visit.after, _POSITION) or ""
    later = [m for m in await members.list_members(visit.caller) if m.principal.id > after]
    found = page_of(later, DEFAULT_PAGE_SIZE, lambda member: member.principal.id)
    return await visit.show("members.html", page=found)


async def add_member(visit: Visit) -> Response:
    draft = members.MemberDraft.parse(visit.posted.filled("name", "kind", "role"))
    member = await members.add(visit.caller, draft)
    then = f"/settings/keys?principal={member.principal.id}"
    return visit.done("Added the member. Now create a key for them.", then)


async def set_role(visit: Visit) -> Response:
    await members.set_role(visit.caller, visit.posted["key"], visit.posted["role"])
    return visit.done("Changed the role.")


async def remove_member(visit: Visit) -> Response:
    await members.remove(visit.caller, visit.posted["key"])
    return visit.done("Removed the member, and ended their keys.")


async def list_keys(visit: Visit, issued: members.IssuedKey | None = None) -> Response:
    return await visit.show(
        "keys.html",
        page=await members.keys(visit.caller, after=visit.after),
        members=await members.list_members(visit.caller),
        issued=issued,
    )


async def create_key(visit: Visit) -> Response:
    """Answers with the page itself, because a redirect would have to keep the secret somewhere."""
    fields = visit.posted.filled("principal", "onBehalfOf", "name", "expiresAt")
    return await list_keys(
        visit, await members.create_key(visit.caller, members.KeyDraft.parse(fields))
    )


async def revoke_key(visit: Visit) -> Response:
    await members.revoke_key(visit.caller, visit.posted["key"])
    return visit.done("Revoked the key.")


async def show_policy(visit: Visit) -> Response:
    values = visit.caller.actor.policy.model_dump(by_alias=True)
    return await visit.show("policy.html", values=values, tools=EntityTool)


async def save_policy(visit: Visit) -> Response:
    posted = visit.posted
    # A box that is not ticked is not sent at all.
    changes = {
        name: bool(posted[name]) if isinstance(default, bool) else posted[name]
        for name, default in Policy().model_dump(by_alias=True).items()
    } | {"disabledEntityTools": posted.all("disabledEntityTools")}
    await workspaces.update_policy(visit.caller, changes)
    return visit.done("Saved the policy.")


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
