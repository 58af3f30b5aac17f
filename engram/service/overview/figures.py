"""Gathers the overview's figures, and reads the lists of memories behind them."""

import asyncio
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, TypeAdapter

from engram.domain.access.permissions import ENGRAM, Capability, Principal
from engram.domain.memories.memory import Memory
from engram.domain.overview import figures
from engram.domain.overview.figures import Overview, OverviewList
from engram.domain.pages import DEFAULT_PAGE_SIZE, Cursor, Page, PageSize, page_of, read_cursor
from engram.domain.values import Id
from engram.service.gate import Caller, operation
from engram.service.review import near_matches
from engram.store.access import members
from engram.store.memories import memories
from engram.store.overview import lists, usage

_POSITION: TypeAdapter[tuple[str, int]] = TypeAdapter(
    tuple[Id, Annotated[int, Field(ge=0, lt=2**63)]]
)


@dataclass(frozen=True)
class Listed:
    memory: Memory
    deviations: int | None
    """In the period. Only the list of rules that were deviated from counts them."""


@operation("overview.get", Capability.INSPECT)
async def overview(caller: Caller) -> Overview:
    graph, policy, now = caller.graph, caller.actor.policy, caller.now()
    since = figures.period_start(now)
    (proposals, oldest), pairs, candidates, recalls, writes, sizes = await asyncio.gather(
        lists.proposals(graph),
        near_matches.counts(caller),
        lists.count_candidates(graph),
        usage.recalls(graph, since),
        usage.writes(graph, since),
        asyncio.gather(*(lists.count(graph, wanted, policy, now) for wanted in OverviewList)),
    )
    size = dict(zip(OverviewList, sizes, strict=True))
    tallies = [tally for tally in (*recalls, *writes) if tally.day <= now.date()]
    principals = await _principals(caller, {tally.principal_id for tally in tallies})
    return Overview(
        proposals=proposals,
        oldest_proposal_at=oldest,
        conflicts=pairs.conflicts,
        disputed_rules=pairs.disputed_rules,
        conflicts_up_to_date=pairs.up_to_date,
        promotion_candidates=candidates,
        rules_deviated_from=size[OverviewList.DEVIATED_FROM],
        activity=figures.activity_of(tallies, now),
        by_member=figures.by_member(tallies, principals, now),
        used=size[OverviewList.MOST_USED],
        never_used=size[OverviewList.NEVER_USED],
        fading=size[OverviewList.FADING],
    )


@operation("overview.list", Capability.INSPECT)
async def page(
    caller: Caller,
    list: OverviewList,
    first: PageSize = DEFAULT_PAGE_SIZE,
    after: Cursor | None = None,
) -> Page[Listed]:
    start = read_cursor(after, _POSITION)
    found = await lists.page(
        caller.graph, list, caller.actor.policy, caller.now(), start, first + 1
    )
    positions = page_of(found, first, tuple)
    loaded = await memories.get(caller.graph, (id for id, _ in positions.items))
    items = [
        Listed(loaded[id], rank if list is OverviewList.DEVIATED_FROM else None)
        for id, rank in positions.items
        if id in loaded  # One may have been erased since.
    ]
    return Page(items, positions.end)


async def _principals(caller: Caller, ids: set[str]) -> dict[str, Principal]:
    found = await members.principals(caller.graph, ids)
    known = {id: member.principal for id, member in found.items()} | {ENGRAM.id: ENGRAM}
    if ids - known.keys():  # A restored memory's author need not be a member.
        known |= {author.id: author for author in await members.authors(caller.graph)}
    return known
