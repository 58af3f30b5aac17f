"""An XLSX workbook, each of whose sheets is a table."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import date, time, timedelta
from io import BytesIO
from itertools import chain, islice
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from engram.domain.errors import LimitExceeded
from engram.domain.memories.origin import Place
from engram.formats import office
from engram.formats.records import Item, Problem, Remark
from engram.formats.rows import Row, memories_of
from engram.formats.source import SourceFile, explaining_damage
from engram.formats.tables import HEADER_WITHIN_LINES, Header, named, no_content_column, rows_above

UNPACKED_BYTES = 100_000_000
_MOST_CELLS = 20_000_000

# They are about styles and extensions, which an import has no use for.
warnings.filterwarnings("ignore", module="openpyxl")


def read(source: SourceFile) -> Iterator[Item]:
    with explaining_damage("an XLSX workbook"):
        file = office.unpacked(source, UNPACKED_BYTES)
    return memories_of(source, lambda: _rows(source, BytesIO(file.getvalue())))


def _rows(source: SourceFile, file: BytesIO) -> Iterator[Row | Problem | Remark]:
    left_out, first_rows, has_table = [], [], False
    with (
        explaining_damage("an XLSX workbook"),
        closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book,
        closing(load_workbook(file, read_only=True, keep_links=False)) as formulas,
    ):
        for sheet in book.worksheets:
            place = Place(file=source.name, sheet=sheet.title)
            if sheet.sheet_state != "visible":
                left_out.append(Remark(place=place, message="Left out, since it is hidden."))
                continue
            lines = _lines(sheet, formulas[sheet.title])
            head = list(islice(lines, HEADER_WITHIN_LINES))
            candidates = [Header(source, number, cells) for number, cells, _ in head]
            if headers := [header for header in candidates if header.has_content]:
                has_table = True
                yield from _table(place, headers, head, lines)
            elif filled := [cells for _, cells, _ in head if any(cells)]:
                first_rows += filled
                message = "Left out, since it has no content column."
                left_out.append(Remark(place=place, message=message))
    if not has_table:
        raise no_content_column(source, first_rows)
    yield from left_out


_Line = tuple[int, list[str], bool]
"""A row's number, its cells, and whether all its formulas have a value."""


def _table(
    sheet: Place, headers: list[Header], head: list[_Line], rest: Iterator[_Line]
) -> Iterator[Row | Problem]:
    header = max(headers, key=lambda header: header.known_fields)
    filled = [number for number, cells, _ in head if any(cells)]
    yield from rows_above(sheet, headers[0], header, filled)
    for number, cells, is_computed in chain(head[header.line :], rest):
        place = sheet.replace(line=number)
        if not is_computed:
            message = "A formula has no value. Mend it, or save the file in a spreadsheet program."
            yield Problem(place=place, message=message)
        elif any(cells) and cells != header.columns:
            yield Row(place, named(header.columns, cells))


def _lines(sheet: Any, formulas: Any) -> Iterator[_Line]:
    for each in (sheet, formulas):
        each.reset_dimensions()  # Some programs state them wrongly.
    total = 0
    for number, (cells, typed) in enumerate(zip(sheet.rows, formulas.rows, strict=True), 1):
        total += len(cells) + 1  # A far cell costs little in the file, and much here.
        if total > _MOST_CELLS:
            raise LimitExceeded(f"A sheet spans more than {_MOST_CELLS:,} cells. Split it.")
        is_computed = not any(
            formula.data_type == "f"
            and (cell.data_type == "e" or (cell.value is None and cell.data_type == "n"))
            for cell, formula in zip(cells, typed, strict=True)
        )
        yield number, [_text(cell.value, cell.number_format or "") for cell in cells], is_computed


def _text(value: object, number_format: str) -> str:
    """As the sheet shows it, but with dates in ISO 8601."""
    match value:
        case None:
            return ""
        case bool() | timedelta():
            return str(value).lower()
        case date() | time():
            return value.isoformat().removesuffix("T00:00:00")
        case int() | float() if number_format.endswith("%"):
            return f"{value * 100:.12g}%"
        case int() if re.fullmatch("0+", number_format):
            return str(value).zfill(len(number_format))
        case float():
            return f"{value:.15g}"
    return unescape(str(value)).strip()
