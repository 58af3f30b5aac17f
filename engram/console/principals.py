"""The people and agents that a page offers to choose from."""

from collections.abc import Iterable

from engram.domain.access import Capability, Principal
from engram.service import members
from engram.service.gate import Caller


async def to_choose_from(caller: Caller, on_the_page: Iterable[Principal] = ()) -> list[Principal]:
    """Only admins may list members. Keys name those too who have since been removed."""
    known = [caller.actor.principal, *on_the_page]
    if caller.actor.can(Capability.INSPECT):
        known += [member.principal for member in await members.members(caller)]
        known += [key.principal for key in await members.keys(caller)]
    return sorted({one.id: one for one in known}.values(), key=lambda one: one.name.casefold())
