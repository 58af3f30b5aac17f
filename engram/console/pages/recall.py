"""Trying a recall: the hits with their scores explained, and the context that an agent gets."""

from starlette.responses import Response

from engram.console.page_request import Visit, page
from engram.domain.access.permissions import Capability
from engram.service.recall import context, search


async def try_recall(visit: Visit) -> Response:
    found = prompt = None
    if query := visit.query["q"].strip():
        with visit.showing_errors():
            wanted = visit.query.filled("tokenBudget", "user", "session") | {"query": query}
            prompt = await context.context(visit.caller, context.ContextRequest.parse(wanted))
            found = await search.recall(visit.caller, search.RecallRequest(query=query))
    return await visit.show("recall.html", found=found, prompt=prompt)


routes = [page("/recall", try_recall, Capability.RECALL)]
