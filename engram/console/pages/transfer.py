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
from engram.domain.values import Input
from engram.formats.choices import DateOrder, ExportFormat, Format
from engram.formats.export.conversion import file_name
from engram.formats.report import Report
from engram.formats.source import ReadOptions
from engram.service.portability import exporting, importing


class _Choices(Input):
    format: Format | None = None
    date_order: DateOrder | None = None
    passphrase: str | None = None
    propose: bool = False
    dry_run: bool = False


async def show(request: PageRequest, report: Report | None = None) -> Response:
    return await request.show("transfer.html", report=report, largest=limits.BODY_BYTES)


async def import_upload(request: PageRequest) -> Response:
    upload = request.posted.sent.get("file")
    if not isinstance(upload, UploadFile) or not upload.filename:
        raise InvalidInput("file: choose one to import", field="file")
    chosen = _Choices.parse(
        request.posted.filled("format", "dateOrder", "passphrase", "propose", "dryRun")
    )
    options = ReadOptions(date_order=chosen.date_order, passphrase=chosen.passphrase)
    with TemporaryDirectory(prefix="engram-upload-") as folder:
        path = Path(folder, "upload")
        await asyncio.to_thread(_save, upload, path)
        report = await importing.import_file(
            request.caller,
            path,
            upload.filename,
            options,
            chosen.format,
            propose=chosen.propose,
            dry_run=chosen.dry_run,
        )
    return await show(request, report)


async def export(request: PageRequest) -> Response:
    format, passphrase = request.posted["format"], request.posted["passphrase"] or None
    content = await exporting.export(request.caller, format, passphrase)
    name = file_name(ExportFormat(format), encrypted=passphrase is not None)
    return download(content, name, "application/octet-stream")


def _save(upload: UploadFile, path: Path) -> None:
    with path.open("wb") as saved:
        shutil.copyfileobj(upload.file, saved)


routes = [page("/transfer", show, Capability.WRITE, upload=import_upload, export=export)]
