"""Finds the files under a path, recognises their formats, and reads them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from engram.domain.errors import InvalidInput
from engram.formats import knl, koog, markdown, mcp_memory, mem0, openfang, passphrase, tables
from engram.formats.records import Format, Item, Problem
from engram.formats.source import ReadOptions, SourceFile, decoded, guarded

_READERS: dict[Format, Callable[[SourceFile], Iterator[Item]]] = {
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


@dataclass(frozen=True)
class Survey:
    """What lies at a path."""

    files: list[tuple[SourceFile, Format]]
    skipped: list[str]
    """A folder's files that are in no known format, or not in the one that was asked for."""


def survey(path: Path, options: ReadOptions, wanted: Format | None = None) -> Survey:
    if not path.is_dir():
        source = SourceFile(path, path.name, options)
        return Survey([(source, wanted or require_format(source))], [])
    found = Survey([], [])
    for file in sorted(path.rglob("*")):
        name = file.relative_to(path).as_posix()
        if file.is_file() and "/." not in f"/{name}":
            source = SourceFile(file, name, options)
            format = recognise(source)
            if format and wanted in (None, format):
                found.files.append((source, format))
            else:
                found.skipped.append(name)
    if not found.files:
        raise InvalidInput(f"{path} holds no {wanted or 'importable'} files.")
    return found


def recognise(source: SourceFile) -> Format | None:
    with source.path.open("rb") as stream:
        start = stream.read(max(map(len, _MAGIC)))
    for magic, format in _MAGIC.items():
        if start.startswith(magic):
            return format
    if koog.locate(source.path):
        return Format.KOOG
    if by_suffix := _SUFFIXES.get(source.path.suffix.lower()):
        return by_suffix
    head = source.head()
    return next((f for f, sign in _SIGNS.items() if re.search(sign, head, re.I | re.M)), None)


def require_format(source: SourceFile) -> Format:
    if format := recognise(source):
        return format
    if not decoded(source.head()).strip():
        raise InvalidInput(f"{source.name} is empty.")
    raise InvalidInput(
        f"{source.name} is in no format that Engram recognises. "
        f"Name one with --format: {', '.join(Format)}."
    )


def read(source: SourceFile, format: Format) -> Iterator[Item]:
    """Every record and problem of a file. Nothing in a file makes this raise."""
    try:
        yield from guarded(source.at(), _READERS[format](source))
    except (OSError, UnicodeError) as error:
        yield Problem(place=source.at(), message=f"It can't be read: {error}.")
