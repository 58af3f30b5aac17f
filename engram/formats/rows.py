"""A memory from named values, as a spreadsheet's row or a JSON object holds them."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from engram.domain.errors import InvalidInput
from engram.domain.memories.memory import Source
from engram.formats.json_text import as_object, as_text, parse
from engram.formats.records import ImportedMemory
from engram.formats.source import SourceFile

_TIMES = {"created_at", "occurred_at", "valid_from", "valid_until"}
# An id of Engram's would mean nothing in another workspace, and an import makes its own keys.
_NOT_COLUMNS = {"record", "subject", "supersedes", "idempotency_key", "distinction"}


def _squeezed(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


_FIELDS = {
    **{_squeezed(name): name for name in ImportedMemory.model_fields if name not in _NOT_COLUMNS},
    "class": "memory_class",
}


def field_of(column: str) -> str | None:
    """`Created at`, `created_at` and `createdAt` name the same field."""
    return _FIELDS.get(_squeezed(column))


def memory_of(source: SourceFile, cells: Iterable[tuple[str, Any]]) -> ImportedMemory:
    """Blank cells count as absent, and those that name no field become metadata."""
    fields: dict[str, Any] = {}
    others: dict[str, Any] = {}
    for column, value in cells:
        cell = value.strip() if isinstance(value, str) else value
        if cell is None or cell == "":
            continue
        field = field_of(column)
        if field in fields or column.strip() in others:
            raise InvalidInput(f"{column}: is given twice")
        if field is None or (field == "source" and not _is_source(cell)):
            others[column.strip()] = cell
        elif field in _TIMES:
            fields[field] = source.time(cell, column)
        else:
            fields[field] = _read(field, cell)
    own_id = next((column for column in others if _squeezed(column) == "id"), None)
    if own_id and "external_id" not in fields:
        fields["external_id"] = as_text(others.pop(own_id))
    fields["metadata"] = others | fields.get("metadata", {})
    return ImportedMemory.parse({"content": "", **fields})


def _read(field: str, cell: Any) -> Any:
    try:
        return _READERS.get(field, as_text)(cell)
    except InvalidInput as error:
        raise InvalidInput(f"{field}: {error.message}") from None


def _constant(cell: Any) -> Any:
    return re.sub("[ -]", "_", cell).upper() if isinstance(cell, str) else cell


def _is_source(cell: Any) -> bool:
    """In a team's own table, this column as often holds a link or a name."""
    return _constant(cell) in list(Source)


def _structured(cell: Any) -> Any:
    return parse(cell) if isinstance(cell, str) and cell[0] in "[{" else cell


def _list(cell: Any) -> list[Any]:
    cell = _structured(cell)
    if isinstance(cell, str):
        return [part.strip() for part in re.split("[,;|\n]", cell) if part.strip()]
    return [as_text(part) for part in (cell if isinstance(cell, list) else [cell])]


def _entities(cell: Any) -> list[Any]:
    return [{"name": entity} if isinstance(entity, str) else entity for entity in _list(cell)]


def _scope(cell: Any) -> dict[str, Any]:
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
    "scope": _scope,
    "metadata": lambda cell: as_object(_structured(cell), "It"),
}
