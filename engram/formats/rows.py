"""A memory from named values, as a spreadsheet's row or a JSON object holds them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from engram.domain.errors import InvalidInput
from engram.domain.memories.memory import Source
from engram.domain.memories.origin import Place
from engram.formats.choices import DateOrder
from engram.formats.json_text import as_object, as_text, parse
from engram.formats.own_fields import own_dates, squeezed
from engram.formats.records import Found, ImportedMemory, Item, Problem, Remark
from engram.formats.source import ReadOptions, SourceFile, guarded
from engram.formats.times import order_shown_by

_TIMES = {"created_at", "occurred_at", "valid_from", "valid_until"}
# An id of Engram's would mean nothing in another workspace, and an import makes its own keys.
_NOT_COLUMNS = {
    *("record", "subject", "supersedes", "idempotency_key", "distinction", "dated"),
    *("by_user", "within"),
}
_FIELDS = {
    **{squeezed(name): name for name in ImportedMemory.model_fields if name not in _NOT_COLUMNS},
    "class": "memory_class",
}
_DATE_CHARS = 40

_Orders = dict[tuple[str | None, str], DateOrder]
"""By sheet and column."""


class Row(NamedTuple):
    place: Place
    cells: list[tuple[str, Any]]


def field_of(column: str, options: ReadOptions) -> str | None:
    """`Created at`, `created_at` and `createdAt` name the same field."""
    name = squeezed(column)
    if not options.content_column:
        return _FIELDS.get(name)
    if name and name == squeezed(options.content_column):
        return "content"
    return None if name == "content" else _FIELDS.get(name)


def memories_of(
    source: SourceFile, rows: Callable[[], Iterable[Row | Problem | Remark]]
) -> Iterator[Item]:
    """The rows are read a second time only if a date can be read both ways."""
    orders = cache(lambda: _date_orders(rows()))
    for row in rows():
        if isinstance(row, Row):
            yield from guarded(row.place, _items(source, row, orders))
        else:
            yield row


def _date_orders(rows: Iterable[Row | Problem | Remark]) -> _Orders:
    """Of the columns whose dates show one order, and only one."""
    shown = defaultdict(set)
    for row in rows:
        for column, cell in row.cells if isinstance(row, Row) else ():
            if isinstance(cell, str) and (order := order_shown_by(cell[:_DATE_CHARS])):
                shown[row.place.sheet, squeezed(column)].add(order)
    return {column: orders.pop() for column, orders in shown.items() if len(orders) == 1}


def _items(source: SourceFile, row: Row, orders: Callable[[], _Orders]) -> Iterator[Item]:
    """Blank cells count as absent, and those that name no field become metadata."""

    def time(cell: Any, column: str) -> datetime | None:
        return source.time(cell, column, lambda: orders().get((row.place.sheet, squeezed(column))))

    fields: dict[str, Any] = {}
    others: dict[str, Any] = {}
    for column, value in row.cells:
        cell = value.strip() if isinstance(value, str) else value
        if cell is None or cell == "":
            continue
        field = field_of(column, source.options)
        if field in fields or column.strip() in others:
            raise InvalidInput(f"{column}: is given twice")
        if field is None or _is_in_own_words(field, cell):
            others[column.strip()] = cell
        elif field in _TIMES:
            fields[field] = time(cell, column)
        else:
            fields[field] = _read(field, cell)
    own_id = next((column for column in others if squeezed(column) == "id"), None)
    if own_id and "external_id" not in fields:
        fields["external_id"] = as_text(others.pop(own_id))
    fields["metadata"] = others | fields.get("metadata", {})
    dates, doubts = own_dates(fields["metadata"], time)
    yield Found(place=row.place, record=ImportedMemory.parse({"content": "", **dates, **fields}))
    yield from (Remark(place=row.place, message=doubt) for doubt in doubts)


def _read(field: str, cell: Any) -> Any:
    try:
        return _READERS.get(field, as_text)(cell)
    except InvalidInput as error:
        raise InvalidInput(f"{field}: {error.message}") from None


def _constant(cell: Any) -> Any:
    return re.sub("[ -]", "_", cell).upper() if isinstance(cell, str) else cell


def _is_in_own_words(field: str, cell: Any) -> bool:
    """In a team's own table, a source is as often a link, and a confidence a word such as "low"."""
    if field == "confidence":
        return isinstance(cell, str) and not re.search(r"\d", cell)
    return field == "source" and _constant(cell) not in list(Source)


def _structured(cell: Any) -> Any:
    return parse(cell) if isinstance(cell, str) and cell[0] in "[{" else cell


def _list(cell: Any) -> list[Any]:
    cell = _structured(cell)
    if isinstance(cell, str):
        return [part.strip() for part in re.split("[,;|\n]", cell) if part.strip()]
    return [as_text(part) for part in (cell if isinstance(cell, list) else [cell])]


def _entities(cell: Any) -> list[Any]:
    return [{"name": entity} if isinstance(entity, str) else entity for entity in _list(cell)]


def scope_of(cell: Any) -> dict[str, Any]:
    scope = _structured(cell)
    if isinstance(scope, str):
        kind, _, name = scope.partition(":")
        scope = {"type": kind.strip(), "name": name.strip() or None}
    return {**as_object(scope, "It"), "type": _constant(scope.get("type"))}


def _number(cell: Any) -> Any:
    return cell.removesuffix("%").strip().replace(",", ".") if isinstance(cell, str) else cell


def _confidence(cell: Any) -> Any:
    with suppress(ValueError):  # With a percent sign, it is no float.
        if 0 < float(str(cell).replace(",", ".")) <= 1:
            raise InvalidInput(
                f"{cell} could be a fraction or a percentage. Write it like 85 or 85%."
            )
    return _number(cell)


_READERS: dict[str, Callable[[Any], Any]] = {
    "memory_class": _constant,
    "weight": _constant,
    "source": _constant,
    "enforcement": _number,
    "confidence": _confidence,
    "tags": _list,
    "entities": _entities,
    "scope": scope_of,
    "metadata": lambda cell: as_object(_structured(cell), "It"),
}
