"""An admin's first page, the lists behind its figures, and the questions that found nothing."""

from functools import partial
from typing import Any

from starlette.responses import Response

from engram.console.memory_form import draft_from, report
from engram.console.page_request import PageRequest, page, redirect
from engram.console.pages import review
from engram.console.selection import each_selected
from engram.console.template_filters import counted
from engram.domain.access.permissions import Capability
from engram.domain.errors import InvalidInput
from engram.domain.memories.drafts import ClassChange, MemoryFilter
from engram.domain.memories.memory import MemoryClass, Status
from engram.domain.overview.figures import DAYS, OverviewList, fading_below, period_start
from engram.domain.overview.usage import QUESTION_LIFETIME
from engram.domain.pages import Page
from engram.service.memories import editing, reading, writing
from engram.service.overview import figures, questions
from engram.service.overview.figures import Listed
from engram.service.review import promotion

PAGE_SIZE = 25
PREVIEW = 3
LISTS = {f"/overview/{it.lower().replace('_', '-')}": it for it in OverviewList}


async def overview(request: PageRequest) -> Response:
    caller = request.caller
    if request.error or request.query.filled("proposal", "after"):
        return await _review_queue(request)
    if not caller.actor.can(Capability.REVIEW):
        return redirect("/memories")  # Their first page.
    return await request.show(
        "overview.html",
        overview=await figures.overview(caller),
        most_used=(await figures.page(caller, OverviewList.MOST_USED, PREVIEW)).items,
        questions=await questions.unanswered(caller),
        preview=PREVIEW,
        days=DAYS,
    )


async def memory_list(wanted: OverviewList, request: PageRequest) -> Response:
    found = await figures.page(request.caller, wanted, PAGE_SIZE, request.after)
    return await _show_list(request, wanted, found)


async def written(request: PageRequest) -> Response:
    start, end = request.query.days()
    wanted = MemoryFilter.parse(
        {
            "statuses": list(Status),
            "created_by": request.query["author"] or None,
            "created_after": start or period_start(request.caller.now()),
            "created_before": end,
        }
    )
    found = await reading.page(request.caller, wanted, PAGE_SIZE, request.after)
    entries = [Listed(memory, deviations=None) for memory in found.items]
    return await _show_list(request, "WRITTEN", Page(entries, found.end))


async def confirm(request: PageRequest) -> Response:
    async def act(id: str, version: Any, _: Any) -> None:
        memory = await reading.get(request.caller, id)
        if not (memory and memory.memory_class is MemoryClass.FACT):
            await promotion.promote(request.caller, id, version, ClassChange(to=MemoryClass.FACT))

    return await each_selected(request, act, "Confirmed", "memory", "memories")


async def archive(request: PageRequest) -> Response:
    async def act(id: str, version: Any, _: Any) -> None:
        await editing.archive(request.caller, id, version)

    return await each_selected(request, act, "Archived", "memory", "memories")


async def unanswered(request: PageRequest) -> Response:
    asked = await questions.unanswered(request.caller)
    return await request.show("questions.html", questions=asked, days=QUESTION_LIFETIME.days)


async def answer(request: PageRequest) -> Response:
    saved = await writing.write(request.caller, draft_from(request))
    if not saved.created:
        raise InvalidInput(
            f"content: {saved.memory.id} already says this, and the question did not find it. "
            "Use the question’s words, here or there.",
            field="content",
        )
    await questions.dismiss(request.caller, [request.posted["key"]])
    return report(request, saved, f"Saved the answer as {saved.memory.id}.")


async def dismiss(request: PageRequest) -> Response:
    if not (ids := request.posted.all("question")):
        raise InvalidInput("Select at least one question first.")
    number = await questions.dismiss(request.caller, ids)
    return request.done(f"Dismissed {counted(number, 'question')}.")


async def _show_list(request: PageRequest, name: str, found: Page[Listed]) -> Response:
    if request.after and not found.items and not request.error:  # It has just been emptied.
        return redirect(request.address(after=None))
    threshold = fading_below(request.caller.actor.policy)
    return await request.show(
        "overview_list.html", name=name, page=found, days=DAYS, fading_below=threshold
    )


async def _review_queue(request: PageRequest) -> Response:
    """Release 0.1.0 had the queue at this address, so its links and forms still lead there."""
    if request.error:
        return await review.proposals(request)
    return redirect(request.address("/review"))


_ADMIN = Capability.REVIEW
routes = [
    page("/", overview, Capability.READ, **review.DECISIONS),
    *(
        page(path, partial(memory_list, wanted), _ADMIN, confirm=confirm, archive=archive)
        for path, wanted in LISTS.items()
    ),
    page("/overview/written", written, _ADMIN, confirm=confirm, archive=archive),
    page("/overview/questions", unanswered, _ADMIN, answer=answer, dismiss=dismiss),
]
