"""One memory: its history, and all that can be done to it."""

from starlette.responses import Response

from engram.console.confidence_plot import plot
from engram.console.memory_form import edit_from, memory_for, outcome
from engram.console.page_request import Visit, page
from engram.console.pages.review import promote
from engram.domain.access.permissions import Capability
from engram.domain.memories.drafts import ClassChange
from engram.domain.memories.memory import Status, Written
from engram.service.memories import editing, erasure, reading
from engram.service.review import promotion


async def show(visit: Visit) -> Response:
    caller, id = visit.caller, visit.id
    memory = await memory_for(visit, id)
    revisions = (await reading.revisions(caller, [id]))[id]
    evidence = (await reading.evidence(caller, [id]))[id]
    return await visit.show(
        "memory.html",
        memory=memory,
        versions=[*(revision.memory for revision in revisions), memory],
        evidence=evidence,
        promotions=(await reading.promotions(caller, [id]))[id],
        citations=(await reading.citations(caller, [id]))[id],
        plot=plot(memory, revisions, evidence, caller.actor.policy, caller.now()),
    )


async def form(visit: Visit) -> Response:
    return await visit.show("memory_form.html", memory=await memory_for(visit, visit.id))


async def save(visit: Visit) -> Response:
    posted = visit.posted
    written = await editing.update(
        visit.caller,
        visit.id,
        await edit_from(visit, visit.id),
        posted["version"],
        **posted.filled("propose", "confirm"),
    )
    return visit.done(outcome(written, "Saved."), f"/memories/{visit.id}")


async def demote(visit: Visit) -> Response:
    wanted = ClassChange.parse(visit.posted.filled("to", "reason"))
    memory = await promotion.demote(visit.caller, visit.id, visit.posted["version"], wanted)
    return visit.done(f"Demoted to {memory.memory_class}.")


async def archive(visit: Visit) -> Response:
    posted = visit.posted
    memory = await editing.archive(
        visit.caller, visit.id, posted["version"], **posted.filled("propose")
    )
    if memory.status is Status.ARCHIVED:
        return visit.done("Archived. Agents no longer recall it.")
    return visit.done("An admin will review your request to archive it.")


async def restore(visit: Visit) -> Response:
    memory = await editing.restore(visit.caller, visit.id, visit.posted["version"])
    return visit.done(outcome(Written(memory=memory), "Restored."))


async def erase(visit: Visit) -> Response:
    await erasure.erase(visit.caller, visit.id)
    return visit.done("Erased the memory and its history.", "/memories")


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
