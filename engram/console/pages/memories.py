"""Searching, filtering and writing memories."""

from starlette.responses import Response

from engram.console import principals
from engram.console.memory_form import draft_from, entity_id, report
from engram.console.page_request import NO_ITEMS, PageRequest, page
from engram.domain.access.permissions import Capability
from engram.domain.errors import InvalidInput
from engram.domain.memories.drafts import MemoryFilter
from engram.domain.memories.memory import ScopeType
from engram.domain.review.consequences import with_article
from engram.service.access import members
from engram.service.memories import reading, writing
from engram.service.recall import search

PAGE_SIZE = 25
_LISTS = {"kinds": "kind", "classes": "class", "weights": "weight", "statuses": "status"}


async def browse(request: PageRequest) -> Response:
    found, hits = NO_ITEMS, []
    with request.showing_errors():
        wanted = await _filter(request)
        if query := request.query["q"].strip():
            search_request = search.RecallRequest.parse(
                {"query": query, "limit": PAGE_SIZE, "filter": wanted}
            )
            hits = (await search.recall(request.caller, search_request, is_trial=True)).hits
        else:
            found = await reading.page(request.caller, wanted, PAGE_SIZE, request.after)
    authors = principals.by_name(await members.authors(request.caller))
    return await request.show(
        "memories.html", page=found, hits=hits, authors=authors, is_cut=len(hits) == PAGE_SIZE
    )


async def blank(request: PageRequest) -> Response:
    return await request.show("memory_form.html", memory=None)


async def create(request: PageRequest) -> Response:
    written = await writing.write(request.caller, draft_from(request))
    memory, success = written.memory, "Saved."
    if not written.created:
        success = "The workspace already has this text."
        warning = f"It is now {with_article(memory)}. Its other fields are as they were."
        written = written.replace(warning=warning)
    return report(request, written, success, f"/memories/{memory.id}")


async def _filter(request: PageRequest) -> MemoryFilter:
    query = request.query
    start, end = query.days()
    return MemoryFilter.parse(
        {name: query.all(parameter) for name, parameter in _LISTS.items()}
        | {
            "tags": query.all("tag"),
            "scopes": _scopes(query["scopeType"], query["scopeName"].strip()),
            "created_by": query["author"] or None,
            "entity": await entity_id(request, query["entity"], "entity")
            if query["entity"].strip()
            else None,
            "created_after": start,
            "created_before": end,
        }
    )


def _scopes(type: str, name: str) -> list[dict[str, str]]:
    """A name alone stands for the scopes of every type that have it."""
    if name:
        types = [type] if type else [it for it in ScopeType if it is not ScopeType.WORKSPACE]
        return [{"type": it, "name": name} for it in types]
    if type and type != ScopeType.WORKSPACE:
        raise InvalidInput(f"scopeName: name the {type.lower()} too", field="scopeName")
    return [{"type": type}] if type else []


routes = [page("/memories", browse), page("/memories/new", blank, Capability.WRITE, save=create)]
