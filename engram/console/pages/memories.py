"""Searching, filtering and writing memories."""

from starlette.responses import Response

from engram.console.memory_form import draft_from, outcome
from engram.console.page_request import NO_ITEMS, Visit, page
from engram.console.principals import to_choose_from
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


async def browse(visit: Visit) -> Response:
    found, is_cut = NO_ITEMS, False
    with visit.showing_errors():
        wanted = await _filter(visit)
        if query := visit.query["q"].strip():
            request = search.RecallRequest.parse(
                {"query": query, "limit": PAGE_SIZE, "filter": wanted}
            )
            hits = (await search.recall(visit.caller, request)).hits
            found = Page([hit.memory for hit in hits], found.end)
            is_cut = len(hits) == PAGE_SIZE
        else:
            found = await reading.page(visit.caller, wanted, PAGE_SIZE, visit.after)
    authors = await to_choose_from(visit.caller, (memory.created_by for memory in found.items))
    return await visit.show("memories.html", page=found, authors=authors, is_cut=is_cut)


async def blank(visit: Visit) -> Response:
    return await visit.show("memory_form.html", memory=None)


async def create(visit: Visit) -> Response:
    written = await writing.write(visit.caller, draft_from(visit))
    success = "Saved." if written.created else "The workspace already has this memory."
    return visit.done(outcome(written, success), f"/memories/{written.memory.id}")


async def _filter(visit: Visit) -> MemoryFilter:
    query = visit.query
    start, end = query.days()
    return MemoryFilter.parse(
        {name: query.all(parameter) for name, parameter in _LISTS.items()}
        | {
            "created_by": query["author"] or None,
            "entity": await _entity_id(visit, query["entity"].strip()),
            "created_after": start,
            "created_before": end,
        }
    )


async def _entity_id(visit: Visit, name_or_id: str) -> str | None:
    if not name_or_id or is_id(name_or_id):
        return name_or_id or None
    found = await entities.find(visit.caller, EntityRef.parse({"name": name_or_id}))
    if found.entity:
        return found.entity.id
    if found.candidates:
        raise Ambiguous("entity: several have this name; open one under Entities", field="entity")
    raise NotFound("entity: none has this name", field="entity")


routes = [page("/memories", browse), page("/memories/new", blank, Capability.WRITE, save=create)]
