"""Trying a recall: the hits with their scores explained, and the context that an agent gets."""

from starlette.responses import Response

from engram.console.page_request import PageRequest, page
from engram.domain.access.permissions import Capability
from engram.service.recall import context, search


async def try_recall(request: PageRequest) -> Response:
    found = prompt = None
    if query := request.query["q"].strip():
        with request.showing_errors():
            wanted = request.query.filled("tokenBudget", "user", "session") | {"query": query}
            prompt = await context.context(request.caller, context.ContextRequest.parse(wanted))
            found = await search.recall(request.caller, search.RecallRequest(query=query))
    return await request.show("recall.html", found=found, prompt=prompt)


routes = [page("/recall", try_recall, Capability.RECALL)]
