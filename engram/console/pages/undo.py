"""Undoing an agent: a preview, and then its confirmation."""

from datetime import timedelta

from starlette.responses import Response

from engram.console import principals
from engram.console.page_request import PageRequest, page
from engram.console.template_filters import counted
from engram.domain.access.permissions import Capability
from engram.domain.values import parser_for
from engram.service.review import undo

SUGGESTED_SPAN = timedelta(days=1)
PAGE_SIZE = 50
_SKIP = parser_for("skip", int)


async def preview(request: PageRequest) -> Response:
    caller, query, found = request.caller, request.query, None
    skip = _SKIP(query["skip"] or 0)
    if query["principal"] and query["since"]:
        with request.showing_errors():
            found = await undo.preview(caller, query["principal"], query["since"], PAGE_SIZE, skip)
    return await request.show(
        "undo.html",
        preview=found,
        principals=await principals.everyone(caller),
        skipped=skip,
        page_size=PAGE_SIZE,
        suggested=f"{caller.now() - SUGGESTED_SPAN:%Y-%m-%dT%H:%M}",
    )


async def apply(request: PageRequest) -> Response:
    undone = await undo.undo_writes(
        request.caller, request.query["principal"], request.query["since"]
    )
    notice = (
        f"Archived {counted(undone.archived_count, 'memory', 'memories')}, and brought back "
        f"{undone.restored_count:,}."
    )
    if undone.evidence_count:
        notice += f" Took back {counted(undone.evidence_count, 'report')} of evidence."
    caution = "What stays in effect is listed below." if undone.remaining_count else ""
    return request.done(notice, request.address(skip=""), caution=caution)


routes = [page("/undo", preview, Capability.REVIEW, undo=apply)]
