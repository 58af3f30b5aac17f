"""The rows of text on a PDF's pages, in reading order."""

import logging
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple

from pdfminer import pdftypes
from pdfminer.high_level import extract_pages
from pdfminer.layout import LAParams, LTChar, LTContainer, LTImage, LTPage, LTTextLineHorizontal
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import resolve1
from pdfminer.utils import decode_text

from engram.domain.errors import InvalidInput, LimitExceeded
from engram.formats.source import SourceFile, explaining_damage

# Its warnings quote the document, and a memory's text must not reach a log.
logging.getLogger("pdfminer").setLevel(logging.CRITICAL)

MARKER = re.compile(r"(?:[•◦▪‣●○■·∙\uf000-\uf0ff]|[-–—*o](?=\s)|(?P<number>\d{1,3})[.)](?=\s))\s*")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNMAPPED = re.compile(r"\(cid:\d+\)")
_BOLD_FONT = re.compile("bold|black|heavy|-medi|cmbx", re.IGNORECASE)
_MONOSPACED_FONT = re.compile("mono|monl|courier|consol|menlo|cmtt|typewriter", re.IGNORECASE)
_PROPERTIES = ("Title", "Author", "Subject", "Keywords", "CreationDate")
_PROSE_CHARS = 30
_COLUMN_LINES = 8
STREAM_BYTES = 30_000_000


def _unpacked(stream: bytes) -> bytes:
    plain = zlib.decompressobj().decompress(stream, STREAM_BYTES + 1)
    if len(plain) > STREAM_BYTES:
        raise LimitExceeded(f"A part of this PDF unpacks to more than {STREAM_BYTES:,} bytes.")
    return plain


# pdfminer has no such limit of its own.
vars(pdftypes)["zlib"] = SimpleNamespace(**vars(zlib) | {"decompress": _unpacked})


class Cell(NamedTuple):
    text: str
    left: float
    right: float
    bottom: float
    size: float
    bold: bool
    monospaced: bool


@dataclass
class Row:
    """What stands on one line. Several cells make it a table's."""

    page: int
    cells: list[Cell]
    column_right: float
    edge_distance: float
    """From the top or the bottom, as a share of the page's height."""

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)


class Layout(NamedTuple):
    rows: list[Row]
    pages: int
    unreadable_pages: list[int]
    properties: dict[str, str]


def layout_of(source: SourceFile) -> Layout:
    rows: list[Row] = []
    unreadable, number = [], 0
    source.require_small()
    with explaining_damage("a PDF"):
        try:
            properties = _properties(source)
            pages = extract_pages(
                source.path, laparams=LAParams(char_margin=1.2, boxes_flow=None, all_texts=True)
            )
            for number, page in enumerate(pages, 1):
                parts = list(_parts(page))
                lines = [part for part in parts if isinstance(part, LTTextLineHorizontal)]
                cells = [cell for line in lines if (cell := _cell(line))]
                text = "".join(cell.text for cell in cells)
                is_picture = len(parts) > len(lines) and not re.search(r"[^\W\d]", text)
                if is_picture or 2 * text.count("\ufffd") > len(text):
                    unreadable.append(number)
                else:
                    rows += _rows(number, page, cells)
        except PDFEncryptionError:
            raise InvalidInput("This PDF needs a password. Save a copy without one.") from None
    return Layout(rows, number, unreadable, properties)


def _properties(source: SourceFile) -> dict[str, str]:
    with source.path.open("rb") as file:
        return {
            name: text
            for info in PDFDocument(PDFParser(file)).info
            for name in _PROPERTIES
            if isinstance(value := resolve1(info.get(name)), bytes)
            and (text := decode_text(value).replace("\0", "").strip())
        }


def _parts(container: LTContainer[Any]) -> Iterator[LTTextLineHorizontal | LTImage]:
    for part in container:
        if isinstance(part, LTTextLineHorizontal | LTImage):
            yield part
        elif isinstance(part, LTContainer):
            yield from _parts(part)


def _cell(line: LTTextLineHorizontal) -> Cell | None:
    letters = [char for char in line if isinstance(char, LTChar) and char.get_text().strip()]
    if not letters or not letters[0].upright or letters[0].size < 1:
        return None
    text = _UNMAPPED.sub("\ufffd", " ".join(line.get_text().replace("\0", "\ufffd").split()))
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    [(size, _)] = Counter(round(char.size, 1) for char in letters).most_common(1)
    fonts = {str(char.fontname) for char in letters}
    bold, monospaced = (all(map(kind.search, fonts)) for kind in (_BOLD_FONT, _MONOSPACED_FONT))
    # A baseline is level whatever the font.
    baseline = letters[0].matrix[5]
    return Cell(text, letters[0].x0, letters[-1].x1, baseline, size, bold, monospaced)


def _rows(number: int, page: LTPage, cells: list[Cell]) -> Iterator[Row]:
    for column, right in _columns(page, sorted(cells, key=lambda cell: -cell.bottom)):
        lines: list[list[Cell]] = []
        for cell in column:
            if lines and lines[-1][0].bottom - cell.bottom < cell.size / 2:
                lines[-1].append(cell)
            else:
                lines.append([cell])
        for line in lines:
            height = line[0].bottom / page.height
            joined = _joined(sorted(line, key=lambda cell: cell.left))
            yield Row(number, joined, right, min(height, 1 - height))


def _columns(page: LTPage, cells: list[Cell]) -> Iterator[tuple[list[Cell], float]]:
    """Each with its right edge. A line across both of two columns begins a new pair."""
    middle = page.width / 2
    prose = [cell for cell in cells if len(cell.text) > _PROSE_CHARS]
    edges = [cell.right for cell in prose if cell.right < middle]
    right = max((cell.right for cell in cells), default=0)
    if min(len(edges), sum(cell.left > middle for cell in prose)) < _COLUMN_LINES:
        yield cells, max(right, page.width - 2 * min((cell.left for cell in cells), default=0))
        return
    first: list[Cell] = []
    second: list[Cell] = []
    for cell in cells:
        if cell.left < middle < cell.right:
            yield from [(first, max(edges)), (second, right), ([cell], right)]
            first, second = [], []
        else:
            (first if cell.left < middle else second).append(cell)
    yield from [(first, max(edges)), (second, right)]


def _joined(line: list[Cell]) -> list[Cell]:
    """A bullet or a section's number belongs to the text after it, and so does a near word."""
    cells = line[:1]
    for cell in line[1:]:
        last = cells[-1]
        is_mark = MARKER.fullmatch(f"{last.text} ") or (
            cell.bold and len(line) == 2 and re.fullmatch(r"[\d.]+", last.text)
        )
        if (is_mark and len(cells) == 1) or cell.left - last.right < cell.size / 2:
            cells[-1] = cell._replace(text=f"{last.text} {cell.text}", left=last.left)
        else:
            cells.append(cell)
    return cells
