"""CSV and JSON Lines with a `content` column, and any other fields of a memory."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from engram.domain.errors import InvalidInput
from engram.formats import json_text
from engram.formats.records import ImportedMemory, Item, Place, Problem
from engram.formats.rows import field_of, memory_of
from engram.formats.source import RECORD_CHARS, SourceFile, attempt, decoded

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_LINES = 50
_ROW_LINES = 2_000

# At the default limit, the rest of a long cell would be read as further rows.
csv.field_size_limit(max(csv.field_size_limit(), RECORD_CHARS))


class _Header(NamedTuple):
    line: int
    separator: str
    columns: list[str]

    @property
    def known_fields(self) -> int:
        return len(set(map(field_of, self.columns)) - {None})


def read_json_lines(source: SourceFile) -> Iterator[Item]:
    def items(place: Place, row: dict[str, Any]) -> Iterator[Item]:
        yield attempt(place, memory_of, source, row.items())

    return json_text.read_lines(source, items)


def read_csv(source: SourceFile) -> Iterator[Item]:
    with source.open() as stream:
        head = list(islice(stream, _HEADER_WITHIN_LINES))
        candidates = _possible_headers(head)
        header_line, separator, columns = max(candidates, key=lambda header: header.known_fields)
        decoded(head[header_line - 1])
        # If the first candidate was no title after all, these are its rows.
        for number in range(candidates[0].line + 1, header_line):
            if head[number - 1].strip(f"{_SEPARATORS} \r\n"):
                message = f"It is above the header on line {header_line}, and was not imported."
                yield Problem(place=source.at(number), message=message)
        lines = enumerate(chain(head[header_line:], stream), header_line + 1)
        for line, cells in _rows(lines, separator):
            if cells is None:
                message = 'A quoted cell is not closed properly. Inside one, write " as "".'
                yield Problem(place=source.at(line), message=message)
            elif any(cell.strip() for cell in cells) and cells != columns:
                yield attempt(source.at(line), _memory, source, columns, cells)


def _possible_headers(head: list[str]) -> list[_Header]:
    """The lines with a `content` cell, each under the separator that splits it best."""
    headers = []
    for number, line in enumerate(head, 1):
        splits = [
            _Header(number, separator, cells)
            for separator in _SEPARATORS
            for cells in csv.reader([line[:RECORD_CHARS]], delimiter=separator)
            if "content" in map(field_of, cells)
        ]
        if splits:
            headers.append(max(splits, key=lambda split: len(split.columns)))
    if not headers:
        decoded("".join(head))
        raise InvalidInput(
            f"None of the first {_HEADER_WITHIN_LINES} lines names a content column."
        )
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


def _memory(source: SourceFile, columns: list[str], cells: list[str]) -> ImportedMemory:
    if any(cell.strip() for cell in cells[len(columns) :]):
        raise InvalidInput(
            f"The row has {len(cells)} cells and the header {len(columns)}. "
            "Put quotes around a cell that holds the separator."
        )
    named = (
        (column.strip() or f"column {number}", decoded(cell).replace("\r\n", "\n"))
        for number, (column, cell) in enumerate(zip(columns, cells, strict=False), 1)
    )
    return memory_of(source, named)
