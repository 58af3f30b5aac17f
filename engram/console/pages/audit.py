"""The audit log: filtered, verified and downloaded."""

import csv
import io
import re
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Any

from starlette.responses import Response

from engram.console import principals
from engram.console.page_request import NO_ITEMS, PageRequest, download, page
from engram.console.template_filters import as_json, distinct_names
from engram.domain import limits
from engram.domain.access.permissions import Capability, Key
from engram.domain.audit.chain import AuditFilter, AuditRecord, Checkpoint, Outcome, Verification
from engram.domain.audit.denials import KEY_USE
from engram.domain.errors import InvalidInput
from engram.domain.pages import PageEnd
from engram.service.access import members
from engram.service.audit import chain
from engram.service.gate import OPERATIONS, Caller

PAGE_SIZE = 50
COLUMNS = (
    *("sequence", "at", "action", "outcome", "actor", "actor_id"),
    *("on_behalf_of", "on_behalf_of_id", "key_id", "target_id", "hash", "target", "details"),
)
_CHECKPOINT = re.compile(r"(?P<length>\d+):(?P<hash>[0-9a-f]{64})")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


async def browse(
    request: PageRequest,
    verification: Verification | None = None,
    checkpoint: Checkpoint | None = None,
) -> Response:
    found = NO_ITEMS
    with request.showing_errors():
        found = await chain.page(request.caller, _filter(request), PAGE_SIZE, request.after)
    everyone = await principals.everyone(request.caller)
    return await request.show(
        "audit.html",
        page=found,
        principals={principal.id: principal for principal in everyone},
        keys=await _keys(request.caller, found.items),
        actions=sorted({record.action for record in found.items}.union(_audited_actions())),
        outcomes=list(Outcome),
        verification=verification,
        checkpoint=checkpoint,
    )


async def verify(request: PageRequest) -> Response:
    checkpoint = None
    if saved := request.posted["checkpoint"].strip():
        if not (parts := _CHECKPOINT.fullmatch(saved.lower())):
            problem = "must be a number, a colon and a hash, as “Verify the chain” shows it"
            raise InvalidInput(f"checkpoint: {problem}", field="checkpoint")
        checkpoint = Checkpoint.parse(parts.groupdict())
    return await browse(request, await chain.verify(request.caller, checkpoint), checkpoint)


async def as_csv(request: PageRequest) -> Response:
    return download(_csv(request.caller, _filter(request)), "engram-audit.csv", "text/csv")


def _audited_actions() -> list[str]:
    return [KEY_USE, *(name for name, known in OPERATIONS.items() if known.is_audited)]


def _filter(request: PageRequest) -> AuditFilter:
    since, until = request.query.days()
    fields = request.query.filled("actor", "action", "outcome", "target")
    return AuditFilter.parse(fields | {"since": since, "until": until})


async def _keys(caller: Caller, records: Sequence[AuditRecord]) -> dict[str, Key]:
    ids = {record.target_id or "" for record in records}
    return await members.keys_by_id(caller, [id for id in ids if id.startswith("key_")])


async def _csv(caller: Caller, wanted: AuditFilter) -> AsyncIterator[bytes]:
    yield _lines([COLUMNS]).encode("utf-8-sig")  # Without the mark, Excel misreads UTF-8.
    end = PageEnd(has_next_page=True, end_cursor=None)
    while end.has_next_page:
        caller = await caller.refreshed()
        found = await chain.page(caller, wanted, limits.PAGE, end.end_cursor)
        names = distinct_names(await principals.everyone(caller))
        yield _lines(_row(record, names) for record in found.items).encode()
        end = found.end


def _row(record: AuditRecord, names: dict[str, str]) -> list[str]:
    values = dict(record) | {
        "at": record.at.isoformat(),
        "outcome": record.shown_outcome,
        "target": names.get(record.target_id or ""),
        "details": record.details and as_json(record.details),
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
