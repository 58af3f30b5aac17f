"""An end user's data rights: to see all that is held for them, and to have it erased."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TypeVar

from pydantic import TypeAdapter

from engram.domain import limits
from engram.domain.access.end_users import require_own
from engram.domain.access.permissions import Actor, Capability
from engram.domain.access.user_data import EndUser, UserData, UserDownload, erasure_must_wait
from engram.domain.memories.memory import (
    Citation,
    Evidence,
    Memory,
    Promotion,
    ProposalAction,
    Status,
)
from engram.domain.pages import DEFAULT_PAGE_SIZE, Cursor, Page, PageSize, page_of, read_cursor
from engram.domain.values import Id, Name
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.memories.editing import propose_change
from engram.service.memories.erasure import Erased, erase_ids
from engram.store.access import end_users
from engram.store.database import Graph
from engram.store.memories import history, memories

T = TypeVar("T")

WHY_IT_WAITS = "Its user's data was erased, but someone else wrote this rule or fact."
_POSITION: TypeAdapter[str] = TypeAdapter(Id)
_EVERY = 2**31 - 1
_HIDDEN = {"salt", "slot", "distinction", "idempotency_key"}


@dataclass(frozen=True)
class UserMemories:
    page: Page[Memory]
    total_count: int


@dataclass(frozen=True)
class UserErased:
    erased: Erased
    waiting: int
    """How many rules and facts stay until an admin approves their erasure."""


@operation("user.list", Capability.INSPECT)
async def page(
    caller: Caller,
    search: Name | None = None,
    first: PageSize = DEFAULT_PAGE_SIZE,
    after: Cursor | None = None,
) -> Page[EndUser]:
    """By id."""
    position = read_cursor(after, _POSITION) or ""
    found = await end_users.page(caller.graph, search or "", position, first + 1)
    return page_of(found, first, lambda it: it.user)


@operation("user.data", Capability.READ_USER)
async def data(caller: Caller, user: Name) -> UserData:
    graph = _whole(caller, user)
    return await end_users.data(graph, user, await end_users.memory_ids(graph, user))


@operation("user.memories", Capability.READ_USER)
async def memories_of(
    caller: Caller, user: Name, first: PageSize = DEFAULT_PAGE_SIZE, after: Cursor | None = None
) -> UserMemories:
    """Newest first, whatever their status."""
    graph, position = _whole(caller, user), read_cursor(after, _POSITION)
    ids = sorted(await end_users.memory_ids(graph, user), reverse=True)
    following = [id for id in ids if position is None or id < position]
    found = await memories.get(graph, following[: first + 1])
    return UserMemories(page_of(list(found.values()), first, lambda m: m.id), len(ids))


@operation("user.download", Capability.READ_USER)
async def download(caller: Caller, user: Name) -> str:
    """One JSON document, with each memory's whole history. Sensitive values are in plain text."""
    graph = _whole(caller, user)
    ids = sorted(await end_users.memory_ids(graph, user))
    held = await end_users.data(graph, user, ids)
    citations = _joined((await history.events(graph, Citation, ids, _EVERY)).values())
    everything = UserDownload(
        **vars(held) | {"citations": [*{c.id: c for c in citations + held.citations}.values()]},
        exported_at=caller.now(),
        memories=list((await memories.get(graph, ids)).values()),
        revisions=_joined((await history.revisions(graph, ids, _EVERY)).values()),
        promotions=_joined((await history.events(graph, Promotion, ids, _EVERY)).values()),
        evidence=_joined((await history.events(graph, Evidence, ids, _EVERY)).values()),
    )

    async def record(change: Change) -> None:
        change.audit(None)

    await caller.transact(record)
    return everything.model_dump_json(
        by_alias=True,
        exclude_none=True,
        exclude={"memories": {"__all__": _HIDDEN}, "revisions": {"__all__": {"memory": _HIDDEN}}},
        indent=2,
    )


@operation("user.erase", Capability.ERASE_USER)
async def erase(caller: Caller, user: Name, dry_run: bool = False) -> UserErased:
    """In many transactions, so that other writers get their turn. Run again, it resumes."""
    graph = _whole(caller, user)
    ids = await end_users.memory_ids(graph, user)
    batches = list(limits.in_steps(ids))
    if dry_run:
        sorted_out = [await _sort_out(graph, caller.actor, batch) for batch in batches]
        going = _joined(batch for batch, _ in sorted_out)
        entities = await end_users.entities_of(graph, user, going)
        return UserErased(Erased(len(going), len(entities)), sum(len(w) for _, w in sorted_out))

    erased, waiting = Erased(), set[str]()
    steps = [partial(_erase_memories, ids=batch) for batch in batches]
    for step in (*steps, partial(_finish, user=user)):
        more, held = await caller.transact(partial(_widened, step=step))
        erased, waiting = erased + more, waiting | held
    return UserErased(erased, len(waiting))


def _whole(caller: Caller, user: str) -> Graph:
    """Some of a user's data lies outside their scope, such as what was learned from their turns."""
    require_own(caller.actor.user, user, "user")
    return replace(caller.graph, user=None)


async def _widened(change: Change, step: Callable[[Change], Awaitable[T]]) -> T:
    change.graph = replace(change.graph, user=None)
    return await step(change)


async def _sort_out(graph: Graph, actor: Actor, ids: list[str]) -> tuple[list[str], list[Memory]]:
    """The ids to erase now, and the memories that wait. The request to erase one stays with it."""
    if actor.can(Capability.REVIEW):
        return ids, []
    found = (await memories.get(graph, ids)).values()
    waiting = [memory for memory in found if erasure_must_wait(actor, memory)]
    kept = {memory.id for memory in waiting} | {
        memory.id
        for memory in found
        if memory.status is Status.PROPOSED
        and memory.proposal
        and memory.proposal.action is ProposalAction.ERASE
    }
    return [id for id in ids if id not in kept], waiting


async def _erase_memories(change: Change, ids: list[str]) -> tuple[Erased, set[str]]:
    going, waiting = await _sort_out(change.graph, change.actor, ids)
    erased = await erase_ids(change, going)
    for memory in waiting:
        await propose_change(change, ProposalAction.ERASE, memory, memory, WHY_IT_WAITS)
    return erased, {memory.id for memory in waiting}


async def _finish(change: Change, user: str) -> tuple[Erased, set[str]]:
    """Under one lock with the end of their keys, so that nothing written meanwhile is left."""
    late, waiting = await _erase_memories(change, await end_users.ids_in_scope(change.graph, user))
    entities = await end_users.erase_the_rest(change.graph, user)
    for key_id in await end_users.end_keys(change.graph, user, change.now):
        change.alters_access = True
        change.audit(key_id, action="key.revoke")
    change.audit(None)
    return late + Erased(entities=entities), waiting


def _joined(lists: Iterable[list[T]]) -> list[T]:
    return list(chain.from_iterable(lists))
