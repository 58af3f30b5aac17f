"""OpenFang's SQLite database."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from engram.domain.errors import InvalidInput
from engram.domain.memories.memory import ScopeType, Source
from engram.formats.json_text import parse
from engram.formats.records import (
    Imported,
    ImportedEntity,
    ImportedMemory,
    ImportedRelation,
    ImportedState,
    Item,
    Problem,
    Remark,
)
from engram.formats.source import SourceFile, attempt
from engram.formats.times import read_time

MAGIC = b"SQLite format 3\0"

_LEFT_BEHIND = (
    "Deleted rows, vectors, access counts, versions and the times of entities' last changes "
    "are left out."
)
_ENTITIES = "SELECT rowid AS row, id, entity_type, name, properties, created_at FROM entities"
_MEMORIES = """
    SELECT rowid AS row, id, agent_id, content, source, scope, confidence, metadata, created_at
    FROM memories WHERE NOT coalesce(deleted, 0)
"""
# An end that is no entity's id is taken as a name.
_RELATIONS = """
    SELECT r.rowid AS row, r.id, r.relation_type, r.properties, r.confidence, r.created_at,
           coalesce(s.name, r.source_entity) AS source_name, s.entity_type AS source_type,
           coalesce(t.name, r.target_entity) AS target_name, t.entity_type AS target_type
    FROM relations r
    LEFT JOIN entities s ON s.id = r.source_entity
    LEFT JOIN entities t ON t.id = r.target_entity
"""
_STATE = "SELECT rowid AS row, agent_id, key, value, updated_at FROM kv_store"


def read(source: SourceFile) -> Iterator[Item]:
    path = source.path.resolve()
    # Even a read-only connection leaves journal files behind, unless it may assume no writer.
    is_in_use = path.with_name(f"{path.name}-wal").exists()
    address = f"{path.as_uri()}?{'mode=ro' if is_in_use else 'immutable=1'}"
    with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
        database.row_factory = sqlite3.Row
        database.text_factory = lambda data: data.decode(errors="surrogateescape")
        database.execute("BEGIN")
        for table, (query, build) in _TABLES.items():
            try:
                for row in database.execute(f"{query} ORDER BY row"):
                    yield attempt(source.at(row["row"], table), build, row)
            except sqlite3.Error as error:
                message = f"It can't be read as OpenFang's: {error}."
                yield Problem(place=source.at(table=table), message=message)
    yield Remark(place=source.at(), message=_LEFT_BEHIND)


def _entity(row: sqlite3.Row) -> Imported:
    return ImportedEntity.parse(
        {
            **_origin(row),
            "name": row["name"],
            "type": _variant(row["entity_type"]),
            "properties": _json(row["properties"] or "{}"),
        }
    )


def _memory(row: sqlite3.Row) -> Imported:
    return ImportedMemory.parse(
        {
            **_origin(row),
            "content": row["content"],
            "source": Source.__members__.get(str(_variant(row["source"])).upper()),
            "collection": row["scope"],
            "confidence": _percent(row["confidence"]),
            "metadata": _json(row["metadata"] or "{}"),
            "scope": {"type": ScopeType.AGENT, "name": row["agent_id"]},
        }
    )


def _relation(row: sqlite3.Row) -> Imported:
    return ImportedRelation.parse(
        {
            **_origin(row),
            "source": {"name": row["source_name"], "type": _variant(row["source_type"])},
            "type": _variant(row["relation_type"]),
            "target": {"name": row["target_name"], "type": _variant(row["target_type"])},
            "properties": _json(row["properties"] or "{}"),
            "confidence": _percent(row["confidence"]),
        }
    )


def _state(row: sqlite3.Row) -> Imported:
    return ImportedState.parse(
        {
            "agent": row["agent_id"],
            "key": row["key"],
            "value": _json(row["value"]),
            "updated_at": read_time(row["updated_at"], "updated_at"),
        }
    )


_TABLES: dict[str, tuple[str, Callable[[sqlite3.Row], Imported]]] = {
    "entities": (_ENTITIES, _entity),
    "memories": (_MEMORIES, _memory),
    "relations": (_RELATIONS, _relation),
    "kv_store": (_STATE, _state),
}


def _origin(row: sqlite3.Row) -> dict[str, Any]:
    return {"external_id": row["id"], "created_at": read_time(row["created_at"], "created_at")}


def _json(cell: object) -> Any:
    return parse(cell) if isinstance(cell, str | bytes) else cell


def _variant(cell: object) -> Any:
    """A Rust enum in JSON: `"person"`, or `{"custom":"vessel"}`."""
    value = _json(cell)
    return value.get("custom", value) if isinstance(value, dict) else value


def _percent(fraction: object) -> float | None:
    if fraction is None:
        return None
    if not isinstance(fraction, int | float) or not 0 <= fraction <= 1:
        raise InvalidInput("confidence: must be a number from 0 to 1")
    return round(fraction * 100, 4)  # The rest is the noise of a 32-bit float.
