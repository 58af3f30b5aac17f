"""Entities: the list, all that is known about one, and changing, merging and erasing it."""

from starlette.responses import Response

from engram.console.memory_form import entity_id
from engram.console.neighbourhood import neighbourhood
from engram.console.page_request import NO_ITEMS, PageRequest, page
from engram.console.template_filters import counted
from engram.domain.access.permissions import Capability
from engram.domain.errors import NotFound, StaleVersion
from engram.domain.knowledge.entities import BUILT_IN_TYPES, Entity
from engram.domain.knowledge.entity_drafts import EntityEdit, EntityFilter
from engram.service.knowledge import entities, entity_erasure, entity_mentions, entity_merge

PAGE_SIZE = 48


async def browse(request: PageRequest) -> Response:
    found = NO_ITEMS
    with request.showing_errors():
        wanted = EntityFilter.parse(request.query.filled("search", "type"))
        found = await entities.page(request.caller, wanted, PAGE_SIZE, request.after)
    return await request.show("entities.html", page=found)


async def show(request: PageRequest) -> Response:
    caller, entity = request.caller, await _entity(request)
    picture = await entities.picture(caller, entity.id)
    is_admin = caller.actor.can(Capability.ADMINISTER)
    return await request.show(
        "entity.html",
        entity=entity,
        picture=picture,
        neighbourhood=neighbourhood(entity.id, picture),
        duplicates=await entity_merge.possible_duplicates(caller, entity.id) if is_admin else [],
        types=sorted(BUILT_IN_TYPES),
    )


async def save(request: PageRequest) -> Response:
    request.caller.actor.require(Capability.ADMINISTER)  # Linking, which follows, needs that.
    before, posted = await _entity(request), request.posted
    changed = {
        name: posted[name] or (None if name == "description" else "")
        for name in ("name", "type", "description")
        if not posted.is_as_shown(name)
    }
    if not changed:
        return request.done("You changed nothing.")
    edit = EntityEdit.parse(changed)
    saved = await entities.update(request.caller, before.id, edit, posted["version"])
    notice = "Saved."
    if saved.entity.names[1:] != before.names[1:]:
        notice += f" Its old name still finds it. {await _link(request, before.id)}"
    caution = f"Secrets were taken out: {', '.join(saved.redacted)}." if saved.redacted else ""
    return request.done(notice, caution=caution)


async def merge(request: PageRequest) -> Response:
    posted = request.posted
    into = await entity_id(request, posted["into"], "into", whole=True)
    survivor = await entity_merge.merge(request.caller, posted["from"], into)
    notice = f"Merged them. Both names lead here. {await _link(request, survivor.id)}"
    return request.done(notice, f"/entities/{survivor.id}")


async def link(request: PageRequest) -> Response:
    return request.done(await _link(request, (await _entity(request)).id))


async def preview_erasure(request: PageRequest) -> Response:
    entity = await _entity(request)
    return await request.show(
        "entity_erasure.html",
        entity=entity,
        narrow=await entity_erasure.preview(request.caller, entity.id, include_mentions=False),
        wide=await entity_erasure.preview(request.caller, entity.id, include_mentions=True),
    )


async def erase(request: PageRequest) -> Response:
    """Only if it would still take as much as the page showed."""
    caller, posted = request.caller, request.posted
    arguments = (posted["id"], posted["includeMentions"])
    if (await entity_erasure.preview(caller, *arguments)).digest != posted["shown"]:
        raise StaleVersion("Its memories have changed, so nothing was erased. Check them again.")
    erased = await entity_erasure.erase_entity(caller, *arguments)
    notice = f"Erased the entity and {counted(erased.memories, 'memory', 'memories')}."
    return request.done(notice, "/entities")


async def _entity(request: PageRequest) -> Entity:
    if entity := (await entities.get_many(request.caller, [request.id])).get(request.id):
        return entity
    raise NotFound("There is no such entity. It may have been erased.")


async def _link(request: PageRequest, id: str) -> str:
    if linked := await entity_mentions.link_mentions(request.caller, id):
        return f"Linked {counted(linked, 'memory that names', 'memories that name')} it."
    return "No other memory names it."


routes = [
    page("/entities", browse),
    page("/entities/{id}", show, save=save, merge=merge, link=link),
    page("/entities/{id}/erase", preview_erasure, Capability.ADMINISTER, erase=erase),
]
