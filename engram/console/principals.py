"""The people and agents that a page offers to choose from."""

from collections.abc import Iterable

from engram.domain.access.permissions import ENGRAM, Principal
from engram.service.access import members
from engram.service.gate import Caller


async def everyone(caller: Caller) -> list[Principal]:
    """For admins: all who may have acted, those who have since been removed included."""
    found = await members.list_members(caller, with_removed=True)
    return by_name([ENGRAM, *(member.principal for member in found)])


def by_name(principals: Iterable[Principal]) -> list[Principal]:
    return sorted(principals, key=lambda one: (one.name.casefold(), one.id))
