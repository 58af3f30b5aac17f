"""Searching, filtering and writing memories."""

from starlette.responses import Response

from engram.console.memory_form import draft_from, outcome
from engram.console.page_request import NO_ITEMS, PageRequest, page
from engram.console.principals import principal_choices
from engram.domain.access.permissions import Capability
from engram.domain.errors import Ambiguous, NotFound
from engram.domain.ids import is_id
from engram.domain.knowledge.entities import EntityRef
from engram.domain.memories.drafts import MemoryFilter
from engram.domain.pages import Page
from engram.service.knowledge import entities
from engram.service.memories import reading, writing
from engram.service.recall import search

PAGE_SIZE = 25
_LISTS = {"kinds": "kind", "classes": "class", "weights": "weight", "statuses": "status"}


async def browse(request: PageRequest) -> Response:
    found, is_cut = NO_ITEMS, False
    with request.showing_errors():
        wanted = await _filter(request)
        if query := request.query["q"].strip():
            search_request = search.RecallRequest.parse(
                {"query": query, "limit": PAGE_SIZE, "filter": wanted}
            )
            hits = (await search.recall(request.caller, search_request)).hits
            found = Page([hit.memory for hit in hits], found.end)
            is_cut = len(hits) == PAGE_SIZE
        else:
            found = await reading.page(request.caller, wanted, PAGE_SIZE, request.after)
    authors = await principal_choices(request.caller, (memory.created_by for memory in found.items))
    return await request.show("memories.html", page=found, authors=authors, is_cut=is_cut)


async def blank(request: PageRequest) -> Response:
    return await request.show("memory_form.html", memory=None)


async def create(request: PageRequest) -> Response:
    written = await writing.write(request.caller, draft_from(request))
    success = "Saved." if written.created else "The workspace already has this memory."
    return request.done(outcome(written, success), f"/memories/{written.memory.id}")


async def _filter(request: PageRequest) -> MemoryFilter:
    query = request.query
    start, end = query.days()
    return MemoryFilter.parse(
        {name: query.all(parameter) for name, parameter in _LISTS.items()}
        | {
            "created_by": query["author"] or None,
            "entity": await _entity_id(request, query["entity"].strip()),
            "created_after": start,
            "created_before": end,
        }
    )


async def _entity_id(request: PageRequest, name_or_id: str) -> str | None:
    if not name_or_id or is_id(name_or_id):
        return name_or_id or None
    found = await entities.find(request.caller, EntityRef.parse({"name": name_or_id}))
    if found.entity:
        return found.entity.id
    if found.candidates:
        raise Ambiguous("entity: several have this name; open one under Entities", field="entity")
    raise NotFound("entity: none has this name", field="entity")


routes = [page("/memories", browse), page("/memories/new", blank, Capability.WRITE, save=create)]
