"""The review queue: proposals, possible duplicates and conflicts, and candidates for promotion."""

from collections.abc import Awaitable, Callable
from typing import Any

from starlette.responses import Response

from engram.console.memory_form import edit_from
from engram.console.page_request import PROPOSED, Visit, page, redirect
from engram.console.template_filters import counted
from engram.domain.access.permissions import Capability
from engram.domain.errors import InvalidInput, InvalidState, NotFound, StaleVersion, UserError
from engram.domain.memories.drafts import ClassChange
from engram.service.memories import reading
from engram.service.review import approval, consolidation, near_matches, promotion

PAGE_SIZE = 10
CANDIDATES = 25


async def proposals(visit: Visit) -> Response:
    caller = visit.caller
    if not caller.actor.can(Capability.REVIEW) and not visit.error:
        return redirect("/memories")  # Their first page.
    caller.actor.require(Capability.REVIEW)
    found = await reading.page(caller, PROPOSED, PAGE_SIZE, visit.after)
    if visit.after and not found.items:  # The last page has just been emptied.
        if not visit.error:
            return redirect("/")
        found = await reading.page(caller, PROPOSED, PAGE_SIZE)  # A redirect would drop the error.
    target_ids = [m.proposal.target_id for m in found.items if m.proposal and m.proposal.target_id]
    return await visit.show(
        "review.html",
        page=found,
        targets=await reading.get_many(caller, target_ids),
        similar=await near_matches.of(caller, [memory.id for memory in found.items]),
    )


async def approve(visit: Visit) -> Response:
    async def decide(id: str, version: Any, target_version: Any) -> None:
        await approval.approve(visit.caller, id, version, None, target_version)

    return await _decide_each(visit, decide, "Approved")


async def edit_and_approve(visit: Visit) -> Response:
    async def decide(id: str, version: Any, target_version: Any) -> None:
        edit = await edit_from(visit, id)
        await approval.approve(visit.caller, id, version, edit, target_version)

    return await _decide_each(visit, decide, "Edited and approved")


async def reject(visit: Visit) -> Response:
    async def decide(id: str, version: Any, target_version: Any) -> None:
        await approval.reject(visit.caller, id, visit.posted["reason"], version)

    return await _decide_each(visit, decide, "Rejected")


async def pairs(visit: Visit) -> Response:
    return await visit.show("pairs.html", queue=await near_matches.queue(visit.caller, PAGE_SIZE))


async def resolve(visit: Visit) -> Response:
    posted = visit.posted
    await near_matches.resolve(
        visit.caller,
        *(posted[name] for name in ("keep", "other", "resolution", "keepVersion", "otherVersion")),
    )
    return visit.done("Settled the pair.")


async def consolidate(visit: Visit) -> Response:
    report = await consolidation.consolidate(visit.caller)
    return visit.done(
        f"Found {counted(report.pairs_queued, 'new pair')}, merged "
        f"{counted(report.memories_merged, 'exact duplicate')} and archived "
        f"{counted(report.memories_decayed, 'faded observation')}."
    )


async def candidates(visit: Visit) -> Response:
    found = await promotion.promotion_candidates(visit.caller, CANDIDATES + 1)
    return await visit.show(
        "candidates.html", candidates=found[:CANDIDATES], has_more=len(found) > CANDIDATES
    )


async def promote(visit: Visit) -> Response:
    posted = visit.posted
    wanted = ClassChange.parse(posted.filled("to", "enforcement", "reason"))
    memory = await promotion.promote(visit.caller, posted["id"], posted["version"], wanted)
    return visit.done(f"It is now a {memory.memory_class}.")


async def _decide_each(
    visit: Visit, decide: Callable[[str, Any, Any], Awaitable[None]], past_tense: str
) -> Response:
    """Each proposal comes with the versions that the page showed. One refusal stops no other."""
    chosen = visit.posted.all("proposal")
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
    return visit.done(f"{past_tense} {counted(len(chosen), 'proposal')}.")


routes = [
    page("/", proposals, approve=approve, edit_and_approve=edit_and_approve, reject=reject),
    page("/review/pairs", pairs, Capability.REVIEW, resolve=resolve, consolidate=consolidate),
    page("/review/candidates", candidates, Capability.PROMOTE, promote=promote),
]
