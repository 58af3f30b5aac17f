"""Turns an export into the file that was asked for."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from engram.domain.errors import InvalidInput
from engram.domain.memories.memory import Status
from engram.domain.portability import ExportedMemory
from engram.domain.values import Record
from engram.formats import knl, markdown
from engram.formats.choices import ExportFormat
from engram.formats.export import passphrase as encryption
from engram.formats.export.file_format import Entry, Header

_CHUNK_BYTES = 1 << 18


_SUFFIXES = {
    ExportFormat.ENGRAM: ".jsonl",
    ExportFormat.KNL: ".knl",
    ExportFormat.MARKDOWN: ".md",
}


def file_name(format: ExportFormat, encrypted: bool = False) -> str:
    return f"engram-export{_SUFFIXES[format]}{'.enc' if encrypted else ''}"


def format_by_suffix(suffix: str) -> ExportFormat:
    named = (format for format, usual in _SUFFIXES.items() if usual == suffix.lower())
    return next(named, ExportFormat.ENGRAM)


def require_encryptable(format: ExportFormat) -> None:
    if format is not ExportFormat.ENGRAM:
        raise InvalidInput(
            f"Only the engram format takes a passphrase: no command opens encrypted {format}.",
            field="passphrase",
        )


def shown_memory(record: Record) -> ExportedMemory | None:
    """KNL and Markdown can't mark a memory as retired or as sensitive, so they leave those out."""
    if type(record) is ExportedMemory and record.status is Status.ACTIVE and not record.sensitive:
        return record
    return None


def converted(entries: Iterable[Entry], format: ExportFormat) -> Iterator[bytes]:
    write = knl.block_of if format is ExportFormat.KNL else markdown.section_of
    for entry in entries:
        if format is ExportFormat.ENGRAM:
            yield entry.line
        elif memory := shown_memory(entry.record):
            yield write(memory).encode()
        elif isinstance(entry.record, Header) and format is ExportFormat.MARKDOWN:
            yield markdown.heading_of(entry.record.workspace.name).encode()


def write_knl_files(entries: Iterable[Entry], folder: Path) -> None:
    """One for each agent, as the original program keeps them."""
    for memory in filter(None, (shown_memory(entry.record) for entry in entries)):
        with (folder / knl.file_name_of(memory)).open("ab") as file:
            file.write(knl.block_of(memory).encode())


def packed(pieces: Iterable[bytes], passphrase: str | None) -> Iterator[bytes]:
    """Join small pieces into chunks, and encrypt those if there is a passphrase."""
    chunks = _joined(pieces)
    return chunks if passphrase is None else encryption.encrypt(chunks, passphrase)


def _joined(pieces: Iterable[bytes]) -> Iterator[bytes]:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= _CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)
