"""Entities: the list, and all that is known about one."""

from starlette.responses import Response

from engram.console.neighbourhood import neighbours
from engram.console.page_request import NO_ITEMS, Visit, page
from engram.domain.errors import NotFound
from engram.domain.knowledge.entity_drafts import EntityFilter
from engram.service.knowledge import entities

PAGE_SIZE = 48


async def browse(visit: Visit) -> Response:
    found = NO_ITEMS
    with visit.showing_errors():
        wanted = EntityFilter.parse(visit.query.filled("search", "type"))
        found = await entities.page(visit.caller, wanted, PAGE_SIZE, visit.after)
    return await visit.show("entities.html", page=found)


async def show(visit: Visit) -> Response:
    entity = (await entities.get_many(visit.caller, [visit.id])).get(visit.id)
    if entity is None:
        raise NotFound("There is no such entity. It may have been erased.")
    picture = await entities.picture(visit.caller, entity.id)
    return await visit.show(
        "entity.html", entity=entity, picture=picture, neighbours=neighbours(entity.id, picture)
    )


routes = [page("/entities", browse), page("/entities/{id}", show)]
