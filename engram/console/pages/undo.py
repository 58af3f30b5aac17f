"""Undoing an agent: a preview, and then its confirmation."""

from datetime import timedelta

from starlette.responses import Response

from engram.console.page_request import PageRequest, page
from engram.console.principals import principal_choices
from engram.console.template_filters import counted
from engram.domain.access.permissions import Capability
from engram.service.review import undo

SUGGESTED_SPAN = timedelta(days=1)


async def preview(request: PageRequest) -> Response:
    caller, query, found = request.caller, request.query, None
    if query["principal"] and query["since"]:
        with request.showing_errors():
            found = await undo.preview(caller, query["principal"], query["since"])
    return await request.show(
        "undo.html",
        preview=found,
        principals=await principal_choices(caller),
        suggested=f"{caller.now() - SUGGESTED_SPAN:%Y-%m-%dT%H:%M}",
    )


async def apply(request: PageRequest) -> Response:
    undone = await undo.undo_writes(
        request.caller, request.query["principal"], request.query["since"]
    )
    return request.done(
        f"Archived {counted(undone.archived_count, 'memory', 'memories')}, and brought back "
        f"{undone.restored_count:,}."
    )


routes = [page("/undo", preview, Capability.REVIEW, undo=apply)]
