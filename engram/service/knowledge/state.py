"""Each member's key-value state. Anyone may read it, and only its owner or an admin write it.

A member has a separate state for each end user, which is all that a narrowed caller reaches.
"""

from dataclasses import dataclass

from pydantic import TypeAdapter

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.errors import Ambiguous, Forbidden, LimitExceeded, NotFound
from engram.domain.ids import new_id
from engram.domain.knowledge.state import StateEntry, StateKey, StateWrite, require_version
from engram.domain.pages import DEFAULT_PAGE_SIZE, Cursor, Page, PageSize, page_of, read_cursor
from engram.domain.values import Id
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.service.memories.preparation import redactor_for
from engram.store.knowledge import state

_POSITION: TypeAdapter[str] = TypeAdapter(Id)


@dataclass(frozen=True)
class Stored:
    entry: StateEntry
    redacted: list[str]


@operation("state.get", Capability.READ)
async def get(caller: Caller, key: Id, agent: Id | None = None) -> StateEntry | None:
    # An id is the usual case, and then one query does.
    if entry := await state.get(caller.graph, agent or caller.actor.principal.id, key):
        return entry
    owner_id = await _owner_id(caller, agent)
    return None if agent in (None, owner_id) else await state.get(caller.graph, owner_id, key)


@operation("state.list", Capability.READ)
async def page(
    caller: Caller,
    agent: Id | None = None,
    first: PageSize = DEFAULT_PAGE_SIZE,
    after: Cursor | None = None,
) -> Page[StateEntry]:
    """By key."""
    position = read_cursor(after, _POSITION) or ""
    found = await state.page(caller.graph, await _owner_id(caller, agent), position, first + 1)
    return page_of(found, first, lambda entry: entry.key)


@transaction("state.set", Capability.WRITE)
async def put(change: Change, wanted: StateWrite) -> Stored:
    return await write(change, wanted)


@transaction("state.delete", Capability.WRITE)
async def delete(change: Change, wanted: StateKey) -> bool:
    """Whether there was such an entry."""
    _, entry = await _writable(change, wanted)
    if entry:
        await state.delete(change.graph, entry.id)
        change.audit(entry.id)
    return entry is not None


async def write(change: Change, wanted: StateWrite) -> Stored:
    owner_id, earlier = await _writable(change, wanted)
    if earlier is None and await state.count(change.graph, owner_id) >= limits.STATE_KEYS:
        raise LimitExceeded(f"key: an agent has at most {limits.STATE_KEYS}", field="key")
    was_sensitive = earlier is not None and earlier.sensitive
    sensitive = was_sensitive if wanted.sensitive is None else wanted.sensitive
    redactor = redactor_for(change, sensitive=sensitive)
    entry = StateEntry(
        id=earlier.id if earlier else new_id("sta"),
        agent_id=owner_id,
        user=change.actor.user,
        key=wanted.key,
        value=redactor.clean(wanted.value),
        version=earlier.version + 1 if earlier else 1,
        sensitive=sensitive,
        updated_at=change.now,
    )
    await state.save(change.graph, [entry])
    change.audit(entry.id)
    return Stored(entry, redactor.kinds)


async def _writable(change: Change, wanted: StateKey) -> tuple[str, StateEntry | None]:
    """Whose state it is, and the entry as it stands."""
    owner_id = await _owner_id(change, wanted.agent)
    if owner_id != change.actor.principal.id and not change.actor.can(Capability.MANAGE):
        raise Forbidden("This is someone else's state. Only an admin can change it.")
    entry = await state.get(change.graph, owner_id, wanted.key)
    require_version(entry, wanted.expected_version)
    return owner_id, entry


async def _owner_id(context: Caller | Change, agent: str | None) -> str:
    if agent is None or agent == context.actor.principal.id:
        return context.actor.principal.id
    ids = await state.agent_ids(context.graph, agent)
    if agent in ids:
        return agent
    if not ids:
        raise NotFound("agent: there is no such member", field="agent")
    if len(ids) > 1:
        raise Ambiguous("agent: several members have that name; give an id", field="agent")
    return ids[0]
