"""The people and agents that a page offers to choose from."""

from collections.abc import AsyncIterator, Iterable

from engram.domain import limits
from engram.domain.access.permissions import Capability, Key, Principal
from engram.service.access import members
from engram.service.gate import Caller


async def principal_choices(
    caller: Caller, on_the_page: Iterable[Principal] = ()
) -> list[Principal]:
    """Only admins may list members. Keys name those too who have since been removed."""
    known = [caller.actor.principal, *on_the_page]
    if caller.actor.can(Capability.INSPECT):
        known += [member.principal for member in await members.list_members(caller)]
        known += [key.principal async for key in _all_keys(caller)]
    return sorted({one.id: one for one in known}.values(), key=lambda one: one.name.casefold())


async def _all_keys(caller: Caller) -> AsyncIterator[Key]:
    after: str | None = None
    while True:
        page = await members.keys(caller, limits.PAGE, after)
        for key in page.items:
            yield key
        if not page.end.has_next_page:
            return
        after = page.end.end_cursor
