"""CSV and JSON with a `content` column, and any other fields of a memory."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any

from engram.domain.errors import InvalidInput
from engram.domain.memories.origin import Place
from engram.formats import json_text
from engram.formats.records import Item, Problem, Remark
from engram.formats.rows import Row, field_of, memories_of
from engram.formats.source import RECORD_CHARS, SourceFile

HEADER_WITHIN_LINES = 50

_SEPARATORS = ",;\t|"
_ROW_LINES = 2_000
_COLUMNS_IN_AN_ERROR = 12

# At the default limit, the rest of a long cell would be read as further rows.
csv.field_size_limit(max(csv.field_size_limit(), RECORD_CHARS))


@dataclass(frozen=True)
class Header:
    """A row that may be the one with the columns' names."""

    source: SourceFile
    line: int
    columns: list[str]
    separator: str = ","

    @property
    def has_content(self) -> bool:
        return "content" in self._fields

    @property
    def known_fields(self) -> int:
        return len(self._fields - {None})

    @property
    def _fields(self) -> set[str | None]:
        return {field_of(column, self.source.options) for column in self.columns}


def read_json(source: SourceFile) -> Iterator[Item]:
    return memories_of(source, lambda: _json_rows(source))


def read_csv(source: SourceFile) -> Iterator[Item]:
    return memories_of(source, lambda: _csv_rows(source))


def named(columns: list[str], cells: list[str]) -> list[tuple[str, Any]]:
    return [
        (column.strip() or f"column {number}", cell.replace("\r\n", "\n"))
        for number, (column, cell) in enumerate(zip_longest(columns, cells, fillvalue=""), 1)
    ]


def rows_above(table: Place, first: Header, header: Header, filled: list[int]) -> Iterator[Problem]:
    """If the first possible header was no title after all, these are its rows."""
    message = f"It is above the header on line {header.line}, and was not imported."
    for number in filled:
        if first.line < number < header.line:
            yield Problem(place=table.replace(line=number), message=message)


def no_content_column(source: SourceFile, rows: Iterable[list[str]]) -> InvalidInput:
    widest = max(
        ([cell.strip() for cell in row if cell.strip()] for row in rows), key=len, default=[]
    )
    columns = ", ".join(cell[:40] for cell in widest[:_COLUMNS_IN_AN_ERROR]) or "none"
    if wanted := source.options.content_column:
        return InvalidInput(f"There is no column {wanted!r}. The columns are: {columns}.")
    return InvalidInput(
        f"None of the first {HEADER_WITHIN_LINES} rows names a content column. If one of these "
        f"holds the text, {source.options.advice.content_column}: {columns}."
    )


def _json_rows(source: SourceFile) -> Iterator[Row | Problem | Remark]:
    def has_content(entry: object) -> bool:
        return isinstance(entry, dict) and Header(source, 0, list(entry)).has_content

    for found in json_text.objects(source):
        if isinstance(found, Problem):
            yield found
            continue
        place, fields = found
        lists = [
            name
            for name, value in fields.items()
            if isinstance(value, list) and any(map(has_content, value))
        ]
        if has_content(fields) or not lists:
            yield Row(place, list(fields.items()))
            continue
        yield from json_text.left_out(place, fields, lists)
        for entry in json_text.members(source, place, (e for name in lists for e in fields[name])):
            yield entry if isinstance(entry, Problem) else Row(entry[0], list(entry[1].items()))


def _csv_rows(source: SourceFile) -> Iterator[Row | Problem]:
    with source.open() as stream:
        head = list(islice(stream, HEADER_WITHIN_LINES))
        candidates = _possible_headers(source, head)
        header = max(candidates, key=lambda header: header.known_fields)
        filled = [n for n, line in enumerate(head, 1) if line.strip(f"{_SEPARATORS} \r\n")]
        yield from rows_above(source.at(), candidates[0], header, filled)
        lines = enumerate(chain(head[header.line :], stream), header.line + 1)
        width = len(header.columns)
        for line, cells in _rows(lines, header.separator):
            if cells is None:
                message = 'A quoted cell is not closed properly. Inside one, write " as "".'
                yield Problem(place=source.at(line), message=message)
            elif any(cell.strip() for cell in cells[width:]):
                message = (
                    f"The row has {len(cells)} cells and the header {width}. "
                    "Put quotes around a cell that holds the separator."
                )
                yield Problem(place=source.at(line), message=message)
            elif any(cell.strip() for cell in cells) and cells != header.columns:
                yield Row(source.at(line), named(header.columns, cells))


def _possible_headers(source: SourceFile, head: list[str]) -> list[Header]:
    """The lines with a `content` cell, each under the separator that splits it best."""
    headers, rows = [], []
    for number, line in enumerate(head, 1):
        splits = [
            Header(source, number, cells, separator)
            for separator in _SEPARATORS
            for cells in csv.reader([line[:RECORD_CHARS]], delimiter=separator)
        ]
        rows += [split.columns for split in splits]
        if with_content := [split for split in splits if split.has_content]:
            headers.append(max(with_content, key=lambda split: len(split.columns)))
    if not headers:
        raise no_content_column(source, rows)
    return headers


def _rows(
    lines: Iterator[tuple[int, str]], separator: str
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with its first line. None is a broken row, whose later lines are read again."""
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterable[str]:
        while len(taken) < _ROW_LINES and (line := again.popleft() if again else next(lines, None)):
            taken.append(line)
            yield line[1]

    while True:
        taken.clear()
        try:
            cells = next(
                csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True)
            )
        except StopIteration:
            return
        except csv.Error:
            cells = None
            again.extendleft(reversed(taken[1:]))
        yield taken[0][0], cells
