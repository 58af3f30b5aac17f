"""Moves files to and from a server, and shows how far it has come."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

from engram.client.connection import Connection, Unreachable
from engram.client.transport import wire
from engram.client.transport.locating import HOW_TO_START
from engram.domain import limits
from engram.domain.errors import EngramError, InvalidInput, InvalidState, LimitExceeded, RateLimited
from engram.domain.portability import Restorability
from engram.formats.choices import ExportFormat
from engram.formats.export import conversion, file_format
from engram.formats.export.file_format import Entry
from engram.formats.export.inventory import Inventory
from engram.formats.export.passphrase import plain_chunks
from engram.formats.reading import Survey
from engram.formats.records import Found, Item
from engram.formats.report import BatchResult, Report
from engram.formats.requests import ImportOptions, Sync, batches, records_of, unread_in
from engram.formats.source import SourceFile

_POLL_SECONDS = 2
_LOG_SECONDS = 5


@contextmanager
def open_transfer(connection: Connection) -> Iterator["Transfer"]:
    # A large export is silent until it is complete, and a restore until it is done.
    timeout = httpx2.Timeout(None, connect=10)
    console = Console(stderr=True)
    columns = (SpinnerColumn(), "{task.description}", TimeElapsedColumn())
    progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    direct = httpx2.HTTPTransport() if connection.is_loopback else None  # Past any proxy.
    try:
        with (
            httpx2.Client(
                base_url=connection.url,
                headers=connection.headers,
                timeout=timeout,
                transport=direct,
            ) as http,
            progress,
        ):
            progress.add_task("Waiting for the server", total=None)
            yield Transfer(http, progress)
    except (httpx2.ConnectError, httpx2.ConnectTimeout):
        raise Unreachable(f"No server answers at {connection.url}. {HOW_TO_START}") from None
    except httpx2.TransportError:
        raise Unreachable("The connection broke. It is safe to run the command again.") from None
    except OSError as error:
        raise InvalidInput(f"A file can't be read or written: {error}") from None


@dataclass
class Transfer:
    http: httpx2.Client
    progress: Progress
    _logged_at: float = field(default_factory=time.monotonic)

    def export(
        self, target: Path, format: ExportFormat, passphrase: str | None, *, vectors: bool
    ) -> Inventory:
        """Nothing replaces `target` until the whole export has come and its checksum holds."""
        inventory, folder = Inventory(), target if target.is_dir() else target.parent
        wanted = {"vectors": vectors and format is ExportFormat.ENGRAM}
        with (
            TemporaryDirectory(prefix=".engram-", dir=folder) as unfinished,
            self.http.stream("GET", "/api/export", params=wanted) as response,
        ):
            entries = self._counted(inventory.of(file_format.read(_ok(response).iter_bytes())))
            if target.is_dir():
                conversion.write_knl_files(entries, Path(unfinished))
            else:
                with Path(unfinished, target.name).open("wb") as file:
                    pieces = conversion.converted(entries, format)
                    file.writelines(conversion.packed(pieces, passphrase))
            for path in Path(unfinished).iterdir():
                path.chmod(0o600)
                path.replace(folder / path.name)
        return inventory

    def restore(self, source: SourceFile, *, dry_run: bool, insist: bool) -> Report | None:
        """None if this caller and workspace allow only an ordinary import."""
        if not insist and not self._restorability().may_restore:
            return None
        content = plain_chunks(source.path, source.options.passphrase)
        with self._watching_restore():
            response = self.http.post("/api/restore", params={"dryRun": dry_run}, content=content)
        try:
            return Report.model_validate_json(_ok(response).content)
        except InvalidState:
            if insist:
                raise
            return None

    def abandon_restore(self) -> dict[str, int]:
        """How many memories and entities were erased."""
        return dict(_ok(self.http.delete("/api/restore")).json())

    def import_all(self, survey: Survey, items: Iterable[Item], options: ImportOptions) -> Report:
        report = Report(dry_run=options.dry_run, notes=survey.notes)
        done = 0
        for batch in batches(items):
            report = report.after(batch, self._import_batch(_body(survey, batch, options)))
            done += len(batch)
            self._show_status(f"Read {done:,} records")
        return report

    def sync(self, survey: Survey, items: Iterable[Item], options: ImportOptions) -> Report:
        """One request, since only the whole source shows what has left it."""
        batch, records = [], 0
        for item in items:
            batch.append(item)
            records += isinstance(item, Found)
            if records > limits.SYNC_RECORDS:
                most = f"{limits.SYNC_RECORDS:,} records"
                raise LimitExceeded(f"A sync takes at most {most}. Sync the parts one by one.")
        sync = Sync.parse({"source": survey.source, "unread": unread_in(batch, survey)})
        self._show_status(f"Syncing {records:,} records")
        result = self._import_batch(_body(survey, batch, options) | {"sync": sync.model_dump()})
        report = Report(dry_run=options.dry_run, notes=survey.notes).after(batch, result)
        files = dict.fromkeys(error.place.file for error in report.errors)
        spared = (
            f"{name}: Nothing of it is archived until its errors are mended." for name in files
        )
        return report.replace(notes=(*report.notes, *spared))

    def _import_batch(self, body: dict[str, Any]) -> BatchResult:
        while True:
            response = self.http.post("/api/import", json=body)
            if response.status_code != RateLimited.http_status:
                return BatchResult.model_validate_json(_ok(response).content)
            time.sleep(_POLL_SECONDS)

    def _restorability(self) -> Restorability:
        return Restorability.model_validate_json(_ok(self.http.get("/api/restore")).content)

    @contextmanager
    def _watching_restore(self) -> Iterator[None]:
        finished = threading.Event()

        def watch() -> None:
            while not finished.wait(_POLL_SECONDS):
                with suppress(EngramError, httpx2.TransportError):
                    if progress := self._restorability().progress:
                        self._show_status(
                            f"Restored {progress.done:,} of {progress.total:,} records"
                        )

        self._show_status("Sending and verifying the export")
        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            finished.set()
            watcher.join()

    def _counted(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            if entry.number % 1000 == 0:
                self._show_status(f"Received {entry.number:,} records")
            yield entry

    def _show_status(self, status: str) -> None:
        self.progress.update(self.progress.task_ids[0], description=status)
        if self.progress.disable and time.monotonic() - self._logged_at > _LOG_SECONDS:
            self.progress.console.print(status)  # A log gets lines, and no spinner.
            self._logged_at = time.monotonic()


def _body(survey: Survey, batch: list[Item], options: ImportOptions) -> dict[str, Any]:
    chosen = options.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    return {**chosen, "records": records_of(batch, survey)}


def _ok(response: httpx2.Response) -> httpx2.Response:
    if response.is_success:
        return response
    response.read()
    try:
        answer = response.json()
        error = wire.error_from({**answer, "message": answer["error"]})
    except (ValueError, KeyError, TypeError):
        error = Unreachable(f"The server answered with HTTP {response.status_code}.")
    raise error
