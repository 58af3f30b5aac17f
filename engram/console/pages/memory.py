"""One memory: its history, and all that can be done to it."""

from starlette.responses import Response

from engram.console.confidence_plot import plot
from engram.console.memory_form import edit_from, memory_for, report
from engram.console.page_request import PROPOSED, PageRequest, page
from engram.console.pages.review import promote
from engram.domain.access.permissions import Capability
from engram.domain.memories.drafts import ClassChange
from engram.domain.memories.memory import Memory, Status, Written
from engram.service.memories import editing, erasure, reading
from engram.service.review import promotion


async def show(request: PageRequest) -> Response:
    memory = await memory_for(request, request.id)
    caller, id = request.caller, memory.id
    revisions = (await reading.revisions(caller, [id]))[id]
    evidence = (await reading.evidence(caller, [id]))[id]
    return await request.show(
        "memory.html",
        memory=memory,
        target=await _changed_by(request, memory),
        proposals=(await reading.page(caller, PROPOSED.replace(proposal_target=memory.id))).items,
        versions=[*(revision.memory for revision in revisions), memory],
        evidence=evidence,
        promotions=(await reading.promotions(caller, [id]))[id],
        citations=(await reading.citations(caller, [id]))[id],
        plot=plot(memory, revisions, evidence, caller.actor.policy, caller.now()),
    )


async def form(request: PageRequest) -> Response:
    return await request.show("memory_form.html", memory=await memory_for(request, request.id))


async def save(request: PageRequest) -> Response:
    posted = request.posted
    written = await editing.update(
        request.caller,
        request.id,
        await edit_from(request, request.id),
        posted["version"],
        **posted.filled("propose", "confirm"),
    )
    return report(request, written, "Saved.", f"/memories/{request.id}")


async def demote(request: PageRequest) -> Response:
    wanted = ClassChange.parse(request.posted.filled("to", "reason"))
    memory = await promotion.demote(request.caller, request.id, request.posted["version"], wanted)
    return request.done(f"Demoted to {memory.memory_class}.")


async def archive(request: PageRequest) -> Response:
    posted = request.posted
    memory = await editing.archive(
        request.caller, request.id, posted["version"], **posted.filled("propose")
    )
    if memory.status is Status.PROPOSED:
        return request.done("An admin will review your request to archive it.")
    if memory.proposal:
        return request.done("Withdrew the proposal.", caution=_untouched_by(memory))
    return request.done("Archived. Agents no longer recall it.")


async def restore(request: PageRequest) -> Response:
    successor_id = (await memory_for(request, request.id)).replaced_by_id
    memory = await editing.restore(request.caller, request.id, request.posted["version"])
    successor = await reading.get(request.caller, successor_id) if successor_id else None
    warning = None
    if successor and successor.status is memory.status is Status.ACTIVE:
        warning = f"{successor.id} had replaced it and is still active, so agents now get both."
    return report(request, Written(memory=memory, warning=warning), "Restored.")


async def erase(request: PageRequest) -> Response:
    memory = await memory_for(request, request.id)
    await erasure.erase(request.caller, memory.id)
    notice = "Erased the proposal." if memory.proposal else "Erased the memory and its history."
    return request.done(notice, "/memories", caution=_untouched_by(memory))


async def _changed_by(request: PageRequest, memory: Memory) -> Memory | None:
    id = memory.proposal.target_id if memory.proposal else None
    return await reading.get(request.caller, id) if id else None


def _untouched_by(memory: Memory) -> str:
    id = memory.proposal.target_id if memory.proposal else None
    return f"It was about {id}, which stays as it is." if id else ""


routes = [
    page(
        "/memories/{id}",
        show,
        promote=promote,
        demote=demote,
        archive=archive,
        restore=restore,
        erase=erase,
    ),
    page("/memories/{id}/edit", form, Capability.WRITE, save=save),
]
