"""One memory: its history, and all that can be done to it."""

from starlette.responses import Response

from engram.console.confidence_plot import plot
from engram.console.memory_form import edit_from, memory_for, outcome
from engram.console.page_request import PageRequest, page
from engram.console.pages.review import promote
from engram.domain.access.permissions import Capability
from engram.domain.memories.drafts import ClassChange
from engram.domain.memories.memory import Status, Written
from engram.service.memories import editing, erasure, reading
from engram.service.review import promotion


async def show(request: PageRequest) -> Response:
    caller, id = request.caller, request.id
    memory = await memory_for(request, id)
    revisions = (await reading.revisions(caller, [id]))[id]
    evidence = (await reading.evidence(caller, [id]))[id]
    return await request.show(
        "memory.html",
        memory=memory,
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
    return request.done(outcome(written, "Saved."), f"/memories/{request.id}")


async def demote(request: PageRequest) -> Response:
    wanted = ClassChange.parse(request.posted.filled("to", "reason"))
    memory = await promotion.demote(request.caller, request.id, request.posted["version"], wanted)
    return request.done(f"Demoted to {memory.memory_class}.")


async def archive(request: PageRequest) -> Response:
    posted = request.posted
    memory = await editing.archive(
        request.caller, request.id, posted["version"], **posted.filled("propose")
    )
    if memory.status is Status.ARCHIVED:
        return request.done("Archived. Agents no longer recall it.")
    return request.done("An admin will review your request to archive it.")


async def restore(request: PageRequest) -> Response:
    memory = await editing.restore(request.caller, request.id, request.posted["version"])
    return request.done(outcome(Written(memory=memory), "Restored."))


async def erase(request: PageRequest) -> Response:
    await erasure.erase(request.caller, request.id)
    return request.done("Erased the memory and its history.", "/memories")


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
