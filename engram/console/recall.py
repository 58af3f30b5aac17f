"""Trying a recall: the hits with their scores explained, and the context that an agent gets."""

from starlette.responses import Response

from engram.console.visit import Visit, page
from engram.domain.access import Capability
from engram.service import context, recall


async def try_recall(visit: Visit) -> Response:
    found = prompt = None
    if query := visit.query["q"].strip():
        with visit.showing_errors():
            wanted = visit.query.filled("tokenBudget", "user", "session") | {"query": query}
            prompt = await context.context(visit.caller, context.ContextRequest.parse(wanted))
            found = await recall.recall(visit.caller, recall.RecallRequest(query=query))
    return await visit.show("recall.html", found=found, prompt=prompt)


routes = [page("/recall", try_recall, Capability.RECALL)]
