"""The review queue: proposals, possible duplicates and conflicts, and candidates for promotion."""

from functools import partial
from typing import Any

from starlette.responses import Response

from engram.console.memory_form import edit_from
from engram.console.page_request import NO_ITEMS, PROPOSED, PageRequest, page, redirect
from engram.console.review_cards import cards_for
from engram.console.selection import each_selected
from engram.console.template_filters import counted
from engram.domain.access.permissions import Capability
from engram.domain.memories.drafts import ClassChange
from engram.domain.memories.memory import Memory, Status
from engram.domain.pages import Page
from engram.domain.review.consequences import of_resolution, with_article
from engram.domain.review.near_matches import Resolution
from engram.service.memories import reading
from engram.service.review import approval, consolidation, near_matches, promotion

PAGE_SIZE = 10
CANDIDATES = 25


async def proposals(request: PageRequest) -> Response:
    caller = request.caller
    caller.actor.require(Capability.REVIEW)
    found = await _asked_for(request)
    if request.query.sent and not found.items:  # The last page has just been emptied.
        if not request.error:
            return redirect("/review")
        found = await reading.page(caller, PROPOSED, PAGE_SIZE)  # A redirect would drop the error.
    cards = await cards_for(caller, found.items)
    return await request.show("review.html", page=found, cards=cards)


async def approve(request: PageRequest) -> Response:
    async def decide(id: str, version: Any, target_version: Any) -> None:
        options = request.posted.filled("confirm", "supersedes")
        await approval.approve(request.caller, id, version, None, target_version, **options)

    return await each_selected(request, decide, "Approved", "proposal")


async def edit_and_approve(request: PageRequest) -> Response:
    async def decide(id: str, version: Any, target_version: Any) -> None:
        edit, confirm = await edit_from(request, id), bool(request.posted["confirm"])
        await approval.approve(request.caller, id, version, edit, target_version, confirm)

    return await each_selected(request, decide, "Edited and approved", "proposal")


async def reject(request: PageRequest) -> Response:
    async def decide(id: str, version: Any, target_version: Any) -> None:
        await approval.reject(request.caller, id, request.posted["reason"], version)

    return await each_selected(request, decide, "Rejected", "proposal")


async def pairs(request: PageRequest) -> Response:
    caller = request.caller
    return await request.show(
        "pairs.html",
        queue=await near_matches.queue(caller, PAGE_SIZE, request.query["only"] or None),
        consequences_of=partial(of_resolution, now=caller.now(), policy=caller.actor.policy),
    )


async def resolve(request: PageRequest) -> Response:
    posted = request.posted
    kept = await near_matches.resolve(
        request.caller,
        *(posted[name] for name in ("keep", "other", "resolution", "keepVersion", "otherVersion")),
    )
    if posted["resolution"] == Resolution.KEEP_BOTH:
        return request.done("Kept both. Agents get both of them.")
    return request.done(f"Settled the pair. The one that you kept is {with_article(kept)}.")


async def consolidate(request: PageRequest) -> Response:
    report = await consolidation.consolidate(request.caller)
    return request.done(
        f"Found {counted(report.pairs_queued, 'new pair')}, merged "
        f"{counted(report.memories_merged, 'exact duplicate')} and archived "
        f"{counted(report.memories_decayed, 'faded observation')}."
    )


async def candidates(request: PageRequest) -> Response:
    found = await promotion.promotion_candidates(request.caller, CANDIDATES + 1)
    return await request.show(
        "candidates.html", candidates=found[:CANDIDATES], has_more=len(found) > CANDIDATES
    )


async def promote(request: PageRequest) -> Response:
    posted = request.posted
    wanted = ClassChange.parse(posted.filled("to", "enforcement", "reason"))
    memory = await promotion.promote(request.caller, posted["id"], posted["version"], wanted)
    return request.done(f"It is now a {memory.memory_class}.")


async def _asked_for(request: PageRequest) -> Page[Memory]:
    """A page of the queue, or the one proposal that a memory's page led to."""
    if id := request.query["proposal"]:
        memory = await reading.get(request.caller, id)
        return Page([memory] if memory and memory.status is Status.PROPOSED else [], NO_ITEMS.end)
    return await reading.page(request.caller, PROPOSED, PAGE_SIZE, request.after)


DECISIONS = {"approve": approve, "edit_and_approve": edit_and_approve, "reject": reject}
routes = [
    page("/review", proposals, Capability.REVIEW, **DECISIONS),
    page("/review/pairs", pairs, Capability.REVIEW, resolve=resolve, consolidate=consolidate),
    page("/review/candidates", candidates, Capability.PROMOTE, promote=promote),
]
