"""Export, import and restore. They are plain HTTP, because their bodies are files."""

import asyncio
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from engram.api.authentication import caller_of
from engram.api.bodies import json_in
from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.values import Input, Record
from engram.formats.choices import ExportFormat
from engram.formats.export.conversion import file_name
from engram.service.portability import exporting, importing, restoring


class _ExportQuery(Input):
    format: ExportFormat = ExportFormat.ENGRAM
    vectors: bool = True


class _RestoreQuery(Input):
    dry_run: bool = False


async def export(request: Request) -> Response:
    caller = await caller_of(request)
    query = _ExportQuery.parse(dict(request.query_params))
    chunks = await exporting.export(caller, query.format, vectors=query.vectors)
    headers = {
        "Content-Disposition": f'attachment; filename="{file_name(query.format)}"',
        "Cache-Control": "no-store",
    }
    return StreamingResponse(chunks, headers=headers, media_type="application/octet-stream")


async def import_batch(request: Request) -> Response:
    caller = await caller_of(request)
    return _json(await importing.import_batch(caller, json_in(await request.body())))


async def restorability(request: Request) -> Response:
    return _json(await restoring.restorability(await caller_of(request)))


async def restore(request: Request) -> Response:
    caller = await caller_of(request)
    query = _RestoreQuery.parse(dict(request.query_params))
    with TemporaryDirectory() as folder:
        path = Path(folder, "export")
        # Only an owner may fill the disk. Anyone else is refused, and audited, by the operation.
        if caller.actor.can(Capability.OWN):
            await _save_body(request, path)
        return _json(await restoring.restore(caller, path, dry_run=query.dry_run))


async def abandon_restore(request: Request) -> Response:
    return JSONResponse(asdict(await restoring.abandon(await caller_of(request))))


async def _save_body(request: Request, path: Path) -> None:
    with path.open("wb") as file:
        async for chunk in request.stream():
            await asyncio.to_thread(file.write, chunk)


def _json(record: Record) -> Response:
    return Response(record.model_dump_json(by_alias=True), media_type="application/json")


routes = [
    Route("/api/export", export),
    Route("/api/import", import_batch, methods=["POST"]),
    Route("/api/restore", restorability),
    Route("/api/restore", restore, methods=["POST"], max_body_size=limits.EXPORT_BYTES),
    Route("/api/restore", abandon_restore, methods=["DELETE"]),
]
