"""Finds the files under a path, recognises their formats, and reads them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from engram.domain.errors import InvalidInput
from engram.formats import (
    export_contents,
    knl,
    koog,
    markdown,
    mcp_memory,
    mem0,
    openfang,
    passphrase,
    tables,
)
from engram.formats.choices import Format
from engram.formats.records import Item, Problem
from engram.formats.source import ReadOptions, SourceFile, decoded, guarded

_READERS: dict[Format, Callable[[SourceFile], Iterator[Item]]] = {
    Format.ENGRAM: export_contents.read,
    Format.KNL: knl.read,
    Format.KOOG: koog.read,
    Format.OPENFANG: openfang.read,
    Format.MEM0: mem0.read,
    Format.MCP: mcp_memory.read,
    Format.CSV: tables.read_csv,
    Format.JSONL: tables.read_json_lines,
    Format.MARKDOWN: markdown.read,
}
_MAGIC = {openfang.MAGIC: Format.OPENFANG, passphrase.MAGIC: Format.ENGRAM}
_SUFFIXES = {
    ".knl": Format.KNL,
    ".csv": Format.CSV,
    ".tsv": Format.CSV,
    ".md": Format.MARKDOWN,
    ".mdc": Format.MARKDOWN,
    ".markdown": Format.MARKDOWN,
}
_RECORD_WITH = r"(^[ \t]*\{.*|\A\s*\[\s*\{[^{}]*)"
_SIGNS = {
    Format.ENGRAM: r'\A\s*\{.*"format":\s*"engram-export"',
    Format.KNL: r"\A\s*<<<\s+KNL\[",
    Format.MEM0: r'\A\s*(\{\s*"(results|count|next|previous|relations)"|\[[\s\S]*"memory"\s*:)',
    Format.MCP: _RECORD_WITH + r'"(entityType|relationType)"\s*:',
    Format.JSONL: _RECORD_WITH + r'"content"\s*:',
}
_NOT_RESTORED = (
    "Only what is active in the export is imported, without authors or history. "
    "An owner can restore all of it into an empty workspace."
)


@dataclass(frozen=True)
class Survey:
    """What lies at a path."""

    files: list[tuple[SourceFile, Format]]
    notes: list[str]
    """What a user should know before trusting the counts."""

    @property
    def export(self) -> SourceFile | None:
        """The file, if it is one Engram export."""
        match self.files:
            case [(source, Format.ENGRAM)]:
                return source
        return None

    def items(self) -> Iterator[Item]:
        """Every record and problem. Nothing in a file makes this raise."""
        for source, format in self.files:
            try:
                yield from guarded(source.at(), _READERS[format](source))
            except (OSError, UnicodeError) as error:
                yield Problem(place=source.at(), message=f"It can't be read: {error}.")


def survey(path: Path, options: ReadOptions, wanted: Format | None = None) -> Survey:
    if not path.is_dir():
        return survey_file(SourceFile(path, path.name, options), wanted)
    found = Survey([], [])
    for file in sorted(path.rglob("*")):
        name = file.relative_to(path).as_posix()
        if file.is_file() and "/." not in f"/{name}":
            source = SourceFile(file, name, options)
            format = _recognise(source)
            if format and format is not Format.ENGRAM and wanted in (None, format):
                found.files.append((source, format))
            else:
                found.notes.append(f"Left out: {name}")
    if not found.files:
        raise InvalidInput(f"{path} holds no {wanted or 'importable'} files.")
    return found


def survey_file(source: SourceFile, wanted: Format | None = None) -> Survey:
    if not source.path.is_file():
        raise InvalidInput(f"{source.name} is not a file. Save a pipe's output to one first.")
    if source.path.stat().st_size == 0:
        raise InvalidInput(f"{source.name} is empty.")
    format = wanted or _recognise(source) or _refuse(source)
    return Survey([(source, format)], [_NOT_RESTORED] if format is Format.ENGRAM else [])


def _recognise(source: SourceFile) -> Format | None:
    with source.path.open("rb") as stream:
        start = stream.read(max(map(len, _MAGIC)))
    for magic, format in _MAGIC.items():
        if start.startswith(magic):
            return format
    if koog.locate(source.path):
        return Format.KOOG
    if by_suffix := _SUFFIXES.get(Path(source.name).suffix.lower()):
        return by_suffix
    head = source.head()
    return next((f for f, sign in _SIGNS.items() if re.search(sign, head, re.I | re.M)), None)


def _refuse(source: SourceFile) -> NoReturn:
    decoded(source.head())
    raise InvalidInput(
        f"{source.name} is in no format that Engram recognises. "
        f"Name one with --format: {', '.join(Format)}."
    )
