"""Key-value state at OpenFang's routes, in either of its two dialects."""

from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from engram.api.authentication import caller_of, runtime_of
from engram.api.bodies import json_in
from engram.domain import limits
from engram.domain.knowledge.state import StateEntry
from engram.service.knowledge import state

REDACTED_HEADER = "Engram-Redacted"
_PATH = "/api/memory/agents/{agent}/kv"


async def read_all(request: Request) -> JSONResponse:
    caller, agent = await caller_of(request), request.path_params["agent"]
    page = await state.page(caller, agent, limits.PAGE)
    entries = page.items
    while page.end.has_next_page:
        page = await state.page(caller, agent, limits.PAGE, page.end.end_cursor)
        entries += page.items
    if _is_documented(request):
        return JSONResponse({entry.key: entry.value for entry in entries})
    return JSONResponse({"kv_pairs": [_pair(entry) for entry in entries]})


async def read(request: Request) -> JSONResponse:
    entry = await state.get(await caller_of(request), **request.path_params)
    if entry is None:
        return _no_such_key()
    body = entry.value if _is_documented(request) else _pair(entry)
    return JSONResponse(body, headers=_etag(entry))


async def write(request: Request) -> JSONResponse:
    caller, value = await caller_of(request), json_in(await request.body())
    if not _is_documented(request) and isinstance(value, dict):
        value = value.get("value", value)
    fields = {"value": value, "sensitive": request.query_params.get("sensitive")}
    stored = await state.put(caller, _addressed(request) | fields)
    headers = _etag(stored.entry)
    if stored.redacted:
        headers[REDACTED_HEADER] = ", ".join(stored.redacted)
    if _is_documented(request):
        return JSONResponse({"status": "ok"}, headers=headers)
    return JSONResponse({"status": "stored", "key": stored.entry.key}, headers=headers)


async def delete(request: Request) -> JSONResponse:
    existed = await state.delete(await caller_of(request), _addressed(request))
    if not _is_documented(request):
        return JSONResponse({"status": "deleted", "key": request.path_params["key"]})
    return JSONResponse({"status": "deleted"}) if existed else _no_such_key()


def _is_documented(request: Request) -> bool:
    return runtime_of(request).settings.server.kv_dialect == "documented"


def _addressed(request: Request) -> Any:
    """The fields of a `StateKey`. An entry's ETag is its version."""
    version = request.headers.get("if-match")
    if request.headers.get("if-none-match") == "*":
        version = "0"
    return {**request.path_params, "expectedVersion": version and version.strip('"')}


def _etag(entry: StateEntry) -> dict[str, str]:
    return {"ETag": f'"{entry.version}"'}


def _pair(entry: StateEntry) -> dict[str, Any]:
    return {"key": entry.key, "value": entry.value}


def _no_such_key() -> JSONResponse:
    return JSONResponse({"error": "Key not found"}, 404)


routes = [
    Route(_PATH, read_all),
    Route(_PATH + "/{key:path}", read),
    Route(_PATH + "/{key:path}", write, methods=["PUT"]),
    Route(_PATH + "/{key:path}", delete, methods=["DELETE"]),
]
