"""The audit log: filtered, verified and downloaded."""

import csv
import io
import re
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Any

from starlette.responses import Response

from engram.console.page_request import NO_ITEMS, PageRequest, download, page
from engram.console.principals import principal_choices
from engram.domain import limits
from engram.domain.access.permissions import REQUIREMENTS, Capability, Principal
from engram.domain.audit.chain import AuditFilter, AuditRecord, Checkpoint, Outcome, Verification
from engram.domain.errors import InvalidInput
from engram.domain.pages import PageEnd
from engram.service.access import members
from engram.service.audit import chain
from engram.service.gate import OPERATIONS, Caller

PAGE_SIZE = 50
COLUMNS = (
    *("sequence", "at", "action", "outcome", "actor", "actor_id"),
    *("on_behalf_of", "on_behalf_of_id", "key_id", "target_id", "hash"),
)
_CHECKPOINT = re.compile(r"(?P<length>\d+):(?P<hash>[0-9a-f]{64})")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


async def browse(request: PageRequest, verification: Verification | None = None) -> Response:
    caller = request.caller
    found = NO_ITEMS
    with request.showing_errors():
        found = await chain.page(caller, _filter(request), PAGE_SIZE, request.after)
    principals = await _principals(caller, found.items)
    return await request.show(
        "audit.html",
        page=found,
        principals=principals,
        actors=await principal_choices(caller, principals.values()),
        actions=sorted({record.action for record in found.items}.union(_writing_operations())),
        outcomes=list(Outcome),
        verification=verification,
    )


async def verify(request: PageRequest) -> Response:
    checkpoint = None
    if saved := request.posted["checkpoint"].strip():
        if not (parts := _CHECKPOINT.fullmatch(saved)):
            raise InvalidInput("checkpoint: must be LENGTH:HASH", field="checkpoint")
        checkpoint = Checkpoint.parse(parts.groupdict())
    return await browse(request, await chain.verify(request.caller, checkpoint))


async def as_csv(request: PageRequest) -> Response:
    return download(_csv(request.caller, _filter(request)), "engram-audit.csv", "text/csv")


def _writing_operations() -> list[str]:
    return [name for name, known in OPERATIONS.items() if REQUIREMENTS[known.capability].writes]


def _filter(request: PageRequest) -> AuditFilter:
    since, until = request.query.days()
    fields = request.query.filled("actor", "action", "outcome", "target")
    return AuditFilter.parse(fields | {"since": since, "until": until})


async def _principals(caller: Caller, records: Sequence[AuditRecord]) -> dict[str, Principal]:
    ids = {id for record in records for id in (record.actor_id, record.on_behalf_of_id) if id}
    return await members.principals(caller, list(ids))


async def _csv(caller: Caller, wanted: AuditFilter) -> AsyncIterator[bytes]:
    yield _lines([COLUMNS]).encode("utf-8-sig")  # Without the mark, Excel misreads UTF-8.
    end = PageEnd(has_next_page=True, end_cursor=None)
    while end.has_next_page:
        caller = await caller.refreshed()
        found = await chain.page(caller, wanted, limits.PAGE, end.end_cursor)
        names = {id: p.name for id, p in (await _principals(caller, found.items)).items()}
        yield _lines(_row(record, names) for record in found.items).encode()
        end = found.end


def _row(record: AuditRecord, names: dict[str, str]) -> list[str]:
    values = dict(record) | {
        "at": record.at.isoformat(),
        "actor": names.get(record.actor_id),
        "on_behalf_of": names.get(record.on_behalf_of_id or ""),
    }
    cells = (str(values[column] or "") for column in COLUMNS)
    return [f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell for cell in cells]


def _lines(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


routes = [
    page("/audit", browse, Capability.INSPECT, verify=verify),
    page("/audit.csv", as_csv, Capability.INSPECT),
]
