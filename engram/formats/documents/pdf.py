"""A PDF as Markdown. It holds only letters and their places, so its structure is inferred."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from engram.domain.errors import InvalidInput
from engram.domain.memories.origin import Place
from engram.formats.documents.document import Document, literal, table_head, table_row
from engram.formats.documents.notes import memories_of
from engram.formats.documents.pdf_layout import MARKER, Cell, Row, layout_of
from engram.formats.records import Item, Problem, Remark
from engram.formats.source import SourceFile

_PAGE_NUMBER = re.compile(r"(?:\A|\bpage |[|·–—-] ?)\d+(?: ?(?:/|of) ?\d+)?(?: ?-)?\Z", re.I)
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){5}\s*\w{1,4}\Z")
_SENTENCE_ENDS = tuple(".!?:。！？：")
_HEADING_SCALE = 1.12
_HEADING_CHARS = 200
_INDENT_POINTS = 6
_MARGIN_SHARE = 0.1
_OUTER_MARGIN_SHARE = 0.035
_CHAPTER_PAGES = 3


@dataclass
class _Passage:
    """A paragraph, a heading, a list's item or a table."""

    rows: list[Row]

    @property
    def first(self) -> Cell:
        return self.rows[0].cells[0]

    @property
    def is_table(self) -> bool:
        return len(self.rows[0].cells) > 1 and not _is_code(self.rows[0])

    @property
    def left(self) -> float:
        return min(row.cells[0].left for row in self.rows[:2])

    @property
    def text(self) -> str:
        # A hyphen stays, since it may belong to the word.
        return re.sub(r"(?<=\w-)\n", "", "\n".join(r.text for r in self.rows)).replace("\n", " ")


def read(source: SourceFile) -> Iterator[Item]:
    rows, pages, unreadable, properties = layout_of(source)
    advice = "no text that can be read, as happens with a scan. Run text recognition (OCR) first."
    if not rows:
        raise InvalidInput(f"This PDF has {advice}")
    document = Document(created_at=_created_at(properties.pop("CreationDate", "")))
    # Programs put all sorts of things there, so the title stays out of the memories' own.
    document.fields = {f"pdf{name}": text for name, text in properties.items()}
    for page in unreadable:
        place = Place(file=source.name, page=page)
        document.findings.append(Problem(place=place, message=f"It has {advice}"))
    sizes: Counter[float] = Counter()
    for row in rows:
        sizes[row.cells[0].size] += len(row.text)
    [(body_size, _)] = sizes.most_common(1)
    if 2 * sum(map(_is_code, rows)) > len(rows):  # It is the body's font, and marks nothing.
        for row in rows:
            row.cells = [cell._replace(monospaced=False) for cell in row.cells]
    rows, running = _without_running_text(rows, pages, body_size)
    for text in running:
        message = f"Left out as a header or footer: {text}"
        document.findings.append(Remark(place=source.at(), message=message))
    _write(document, source.name, _passages(rows), body_size)
    return memories_of(source, document)


def _created_at(stamp: str) -> datetime | None:
    """Such as D:20260115093000+01'00'."""
    day, time = stamp[2:10], stamp[10:].replace("'", "")
    try:
        return datetime.fromisoformat(f"{day}T{re.sub('Z.*', 'Z', time) or '00'}")
    except ValueError:
        return None


def _without_running_text(
    rows: list[Row], pages: int, body_size: float
) -> tuple[list[Row], list[str]]:
    """Page numbers, a table of contents, and what is repeated in the margins or stands outside."""

    def is_marginal(row: Row) -> bool:
        return row.edge_distance < _MARGIN_SHARE and row.cells[0].size < body_size * _HEADING_SCALE

    def is_running(row: Row) -> bool:
        text = _unnumbered(row)
        if not text:
            return True
        if text.endswith(_SENTENCE_ENDS) or row.cells[0].bold or MARKER.match(text):
            return len(pages_with[text]) > max(_CHAPTER_PAGES, pages / 2)
        is_outside = row.edge_distance < _OUTER_MARGIN_SHARE and row.cells[0].size < body_size
        return is_outside or len(pages_with[text]) >= min(_CHAPTER_PAGES, max(2, pages))

    pages_with = defaultdict(set)
    for row in filter(is_marginal, rows):
        pages_with[_unnumbered(row)].add(row.page)
    kept, running = [], set()
    for row in rows:
        if is_marginal(row) and is_running(row):
            running.add(_unnumbered(row))
        elif not _CONTENTS_ENTRY.search(row.text[-40:]):
            kept.append(row)
    return (kept, sorted(filter(None, running))) if kept else (rows, [])


def _unnumbered(row: Row) -> str:
    return " ".join(_PAGE_NUMBER.sub("", cell.text) for cell in row.cells).strip()


def _is_code(row: Row) -> bool:
    return all(cell.monospaced for cell in row.cells)


def _passages(rows: list[Row]) -> list[_Passage]:
    passages: list[_Passage] = []
    for row in rows:
        if passages and _continues(passages[-1], row):
            passages[-1].rows.append(row)
        else:
            passages.append(_Passage([row]))
    return passages


def _continues(passage: _Passage, row: Row) -> bool:
    above, last, cell = passage.rows[-1], passage.rows[-1].cells[-1], row.cells[0]
    distance = (last.bottom - cell.bottom) / cell.size
    is_new_column = row.page != above.page or distance < 0
    if passage.is_table:
        is_wrapped = 0 < distance < 1.5 and cell.left > passage.first.left + _INDENT_POINTS
        return (len(row.cells) > 1 and distance < 4) or is_wrapped
    if _is_code(passage.rows[0]) and _is_code(above):
        return _is_code(row)
    if len(row.cells) > 1 or MARKER.match(cell.text) or abs(cell.size - last.size) > 1:
        return False
    is_open = not last.text.endswith(_SENTENCE_ENDS)
    # A line was wrapped if the next word would not have fitted on it.
    word = (cell.right - cell.left) * (len(cell.text.split()[0]) + 2) / len(cell.text)
    is_full = last.right + word > above.column_right
    is_nested = cell.left > last.left + 4 * _INDENT_POINTS
    if is_open and cell.text[0].islower() and (is_full or not (last.bold or is_nested)):
        return is_new_column or distance < 2.5
    if is_new_column:
        return is_full and is_open and cell.bold == last.bold
    return is_full and distance < 1.7 and cell.bold == last.bold


def _write(document: Document, name: str, passages: list[_Passage], body_size: float) -> None:
    def is_heading(passage: _Passage) -> bool:
        is_large = passage.first.size >= body_size * _HEADING_SCALE and not passage.is_table
        text = passage.text
        return is_large and len(text) <= _HEADING_CHARS and not text.endswith(".")

    sizes = sorted({round(p.first.size) for p in passages if is_heading(p)}, reverse=True)
    body = [passage for passage in passages if not is_heading(passage)]
    prose = (p for p in body if len(p.rows) > 2 and not MARKER.match(p.first.text))
    margins = {round(p.left) for p in prose} | {round(min((p.left for p in body), default=0))}
    parents: list[float] = []
    for passage in passages:
        place, text = Place(file=name, page=passage.rows[0].page), passage.text
        marker = MARKER.match(text)
        is_indented = all(abs(passage.left - margin) > _INDENT_POINTS for margin in margins)
        is_indented |= bool(parents) and passage.left > parents[0] + _INDENT_POINTS
        if _is_code(passage.rows[0]):
            document.add(place, "", "```", *_code_lines(passage.rows), "```")
        elif is_heading(passage):
            level = min(sizes.index(round(passage.first.size)) + 1, 6)
            document.add(place, "", f"{'#' * level} {text}", "")
        elif passage.is_table:
            _write_table(document, name, passage.rows)
        elif not marker and all(row.cells[0].bold for row in passage.rows):
            document.add(place, "", f"**{text}**")
        elif marker or is_indented:  # Some programs draw their bullets, and so leave only indents.
            if marker and not parents:
                document.add(place, "")
            parents = [left for left in parents if left < passage.left - _INDENT_POINTS]
            bullet = f"{marker['number']}. " if marker and marker["number"] else "- "
            item = literal(text[marker.end() :] if marker else text)
            document.add(place, "    " * len(parents) + bullet + item)
            parents.append(passage.left)
            continue
        else:
            document.add(place, "", literal(text))
        parents = []


def _code_lines(rows: list[Row]) -> Iterator[str]:
    margin = min(row.cells[0].left for row in rows)
    for row in rows:
        first = row.cells[0]
        yield " " * round((first.left - margin) / (0.6 * first.size)) + row.text


def _write_table(document: Document, name: str, rows: list[Row]) -> None:
    columns = max((row.cells for row in rows), key=len)
    table: list[tuple[int, list[str]]] = []
    for above, row in zip([None, *rows], rows, strict=False):
        placed = [(_column_of(cell, columns), cell.text) for cell in row.cells]
        distance = above.cells[0].bottom - row.cells[0].bottom if above else 0
        is_wrapped = 0 < distance < 1.5 * row.cells[0].size and placed[0][0] > 0
        if not is_wrapped:
            table.append((row.page, [""] * len(columns)))
        for column, text in placed:
            table[-1][1][column] += f" {text}"
    has_head = len(table) > 1 and (len(columns) > 2 or all(cell.bold for cell in rows[0].cells))
    head = table.pop(0)[1] if has_head else [""] * len(columns)
    document.add(Place(file=name, page=rows[0].page), *table_head(head))
    for page, cells in table:
        if cells != head:
            document.add(Place(file=name, page=page), table_row(cells))
    document.add(document.places[-1], "")


def _column_of(cell: Cell, columns: list[Cell]) -> int:
    overlaps = [min(cell.right, other.right) - max(cell.left, other.left) for other in columns]
    return overlaps.index(max(overlaps))
