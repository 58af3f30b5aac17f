"""Entities: the list, and all that is known about one."""

from starlette.responses import Response

from engram.console.neighbourhood import neighbours
from engram.console.page_request import NO_ITEMS, PageRequest, page
from engram.domain.errors import NotFound
from engram.domain.knowledge.entity_drafts import EntityFilter
from engram.service.knowledge import entities

PAGE_SIZE = 48


async def browse(request: PageRequest) -> Response:
    found = NO_ITEMS
    with request.showing_errors():
        wanted = EntityFilter.parse(request.query.filled("search", "type"))
        found = await entities.page(request.caller, wanted, PAGE_SIZE, request.after)
    return await request.show("entities.html", page=found)


async def show(request: PageRequest) -> Response:
    entity = (await entities.get_many(request.caller, [request.id])).get(request.id)
    if entity is None:
        raise NotFound("There is no such entity. It may have been erased.")
    picture = await entities.picture(request.caller, entity.id)
    return await request.show(
        "entity.html", entity=entity, picture=picture, neighbours=neighbours(entity.id, picture)
    )


routes = [page("/entities", browse), page("/entities/{id}", show)]
