"""The review queue: proposals, possible duplicates and conflicts, and candidates for promotion."""

from collections.abc import Awaitable, Callable
from typing import Any

from starlette.responses import Response

from engram.console.memory_form import edit_from
from engram.console.page_request import PROPOSED, PageRequest, page, redirect
from engram.console.template_filters import counted
from engram.domain.access.permissions import Capability
from engram.domain.errors import InvalidInput, InvalidState, NotFound, StaleVersion, UserError
from engram.domain.memories.drafts import ClassChange
from engram.service.memories import reading
from engram.service.review import approval, consolidation, near_matches, promotion

PAGE_SIZE = 10
CANDIDATES = 25


async def proposals(request: PageRequest) -> Response:
    caller = request.caller
    if not caller.actor.can(Capability.REVIEW) and not request.error:
        return redirect("/memories")  # Their first page.
    caller.actor.require(Capability.REVIEW)
    found = await reading.page(caller, PROPOSED, PAGE_SIZE, request.after)
    if request.after and not found.items:  # The last page has just been emptied.
        if not request.error:
            return redirect("/")
        found = await reading.page(caller, PROPOSED, PAGE_SIZE)  # A redirect would drop the error.
    target_ids = [m.proposal.target_id for m in found.items if m.proposal and m.proposal.target_id]
    return await request.show(
        "review.html",
        page=found,
        targets=await reading.get_many(caller, target_ids),
        similar=await near_matches.of(caller, [memory.id for memory in found.items]),
    )


async def approve(request: PageRequest) -> Response:
    async def decide(id: str, version: Any, target_version: Any) -> None:
        await approval.approve(request.caller, id, version, None, target_version)

    return await _decide_each(request, decide, "Approved")


async def edit_and_approve(request: PageRequest) -> Response:
    async def decide(id: str, version: Any, target_version: Any) -> None:
        edit = await edit_from(request, id)
        await approval.approve(request.caller, id, version, edit, target_version)

    return await _decide_each(request, decide, "Edited and approved")


async def reject(request: PageRequest) -> Response:
    async def decide(id: str, version: Any, target_version: Any) -> None:
        await approval.reject(request.caller, id, request.posted["reason"], version)

    return await _decide_each(request, decide, "Rejected")


async def pairs(request: PageRequest) -> Response:
    return await request.show(
        "pairs.html", queue=await near_matches.queue(request.caller, PAGE_SIZE)
    )


async def resolve(request: PageRequest) -> Response:
    posted = request.posted
    await near_matches.resolve(
        request.caller,
        *(posted[name] for name in ("keep", "other", "resolution", "keepVersion", "otherVersion")),
    )
    return request.done("Settled the pair.")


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


async def _decide_each(
    request: PageRequest, decide: Callable[[str, Any, Any], Awaitable[None]], past_tense: str
) -> Response:
    """Each proposal comes with the versions that the page showed. One refusal stops no other."""
    chosen = request.posted.all("proposal")
    if not chosen:
        raise InvalidInput("Select at least one proposal first.")
    refusals: list[UserError] = []
    for choice in chosen:
        id, _, versions = choice.partition(":")
        version, _, target_version = versions.partition(":")
        try:
            await decide(id, version, target_version or None)
        except (StaleVersion, InvalidState, NotFound) as refusal:
            refusals.append(refusal)
    if refusals:
        raise StaleVersion(
            f"{past_tense} {len(chosen) - len(refusals)} of {len(chosen)}: something changed after "
            f"you opened this page, so read it again. {refusals[0].message}"
        )
    return request.done(f"{past_tense} {counted(len(chosen), 'proposal')}.")


routes = [
    page("/", proposals, approve=approve, edit_and_approve=edit_and_approve, reject=reject),
    page("/review/pairs", pairs, Capability.REVIEW, resolve=resolve, consolidate=consolidate),
    page("/review/candidates", candidates, Capability.PROMOTE, promote=promote),
]
