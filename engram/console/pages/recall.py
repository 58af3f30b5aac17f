"""Trying a recall: the hits with their scores explained, and the context that an agent gets."""

from starlette.responses import Response

from engram.console.page_request import PageRequest, page
from engram.domain.access.permissions import Capability
from engram.domain.memories.drafts import MemoryFilter
from engram.service.recall import context, search

_SCOPE_FIELDS = ("product", "feature", "agent")


async def try_recall(request: PageRequest) -> Response:
    caller, found, prompt = request.caller, None, None
    if query := request.query["q"].strip():
        with request.showing_errors():
            fields = request.query.filled("tokenBudget", "user", "session")
            named = request.query.filled(*_SCOPE_FIELDS)
            others = [{"type": type.upper(), "name": name} for type, name in named.items()]
            asked = context.ContextRequest.parse(fields | {"query": query, "scopes": others})
            prompt = await context.context(caller, asked, is_trial=True)
            scopes = (*asked.scopes, *context.scopes_of(caller, asked.user, asked.session))
            wanted = search.RecallRequest(query=query, filter=MemoryFilter(scopes=scopes))
            found = await search.recall(caller, wanted, is_trial=True)
    return await request.show("recall.html", found=found, prompt=prompt)


routes = [page("/recall", try_recall, Capability.RECALL)]
