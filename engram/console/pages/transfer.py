"""Importing a file, and exporting the workspace."""

import asyncio
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.datastructures import UploadFile
from starlette.responses import Response

from engram.console.page_request import PageRequest, download, page
from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.errors import InvalidInput
from engram.domain.values import Input, Name
from engram.formats.choices import DateOrder, ExportFormat, Format
from engram.formats.export.conversion import file_name
from engram.formats.report import Report
from engram.formats.requests import ImportOptions
from engram.formats.rows import scope_of
from engram.formats.source import Advice, ReadOptions, SourceFile
from engram.service.portability import exporting, importing, restoring

_ADVICE = Advice(
    encoding="choose its encoding under “Text encoding”",
    date_order="choose an order under “Dates such as 03/04/2026”",
    content_column="type its name under “Column with the text”",
    format="Choose one under “Format”",
)
_READING = ("format", "dateOrder", "encoding", "contentColumn")
_STORING = ("propose", "rules", "memoryClass", "scope", "tags")


class _Choices(Input):
    format: Format | None = None
    date_order: DateOrder | None = None
    encoding: Name | None = None
    content_column: Name | None = None
    passphrase: str | None = None


async def show(request: PageRequest, report: Report | None = None) -> Response:
    # After a trial, the import itself must go by the same choices.
    chosen = request.posted.filled(*_READING, *_STORING) if report else None
    restore = await restoring.restorability(request.caller)
    return await request.show(
        "transfer.html", report=report, chosen=chosen, largest=limits.BODY_BYTES, restore=restore
    )


async def import_upload(request: PageRequest) -> Response:
    posted, upload = request.posted, request.posted.sent.get("file")
    if not isinstance(upload, UploadFile) or not upload.filename:
        raise InvalidInput("file: choose one to import", field="file")
    chosen = _Choices.parse(posted.filled(*_READING, "passphrase"))
    how = ReadOptions(**chosen.model_dump(exclude={"format"}), advice=_ADVICE)
    scope = posted["scope"].strip()
    options = ImportOptions.parse(
        posted.filled(*_STORING, "dryRun")
        | {
            "scope": scope_of(scope) if scope else None,
            "tags": [tag for tag in posted["tags"].split(",") if tag.strip()],
        }
    )
    with TemporaryDirectory(prefix="engram-upload-") as folder:
        source = SourceFile(Path(folder, "upload"), upload.filename, how)
        await asyncio.to_thread(_save, upload, source.path)
        report = await importing.import_file(request.caller, source, chosen.format, options)
    return await show(request, report)


async def abandon(request: PageRequest) -> Response:
    await restoring.abandon(request.caller)
    return request.done(
        "The restore was abandoned. The workspace is empty, and takes writes again."
    )


async def export(request: PageRequest) -> Response:
    format, passphrase = request.posted["format"], request.posted["passphrase"] or None
    content = await exporting.export(request.caller, format, passphrase)
    name = file_name(ExportFormat(format), encrypted=passphrase is not None)
    return download(content, name, "application/octet-stream")


def _save(upload: UploadFile, path: Path) -> None:
    with path.open("wb") as saved:
        shutil.copyfileobj(upload.file, saved)


routes = [
    page("/transfer", show, Capability.WRITE, upload=import_upload, export=export, abandon=abandon)
]
