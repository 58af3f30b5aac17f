"""The `memory.jsonl` of the MCP reference memory server."""

from collections.abc import Iterator
from typing import Any

from engram.domain.errors import InvalidInput
from engram.domain.knowledge.entities import EntityRef
from engram.domain.values import normalise
from engram.formats.json_text import as_list, read_lines
from engram.formats.records import (
    Found,
    ImportedEntity,
    ImportedMemory,
    ImportedRelation,
    Item,
    Place,
)
from engram.formats.source import SourceFile, attempt


def read(source: SourceFile) -> Iterator[Item]:
    return read_lines(source, _items)


def _items(place: Place, line: dict[str, Any]) -> Iterator[Item]:
    match normalise(str(line.get("type"))):
        case "entity":
            yield from _entity(place, line)
        case "relation":
            ends = {"source": {"name": line.get("from")}, "target": {"name": line.get("to")}}
            yield attempt(place, ImportedRelation.parse, {**ends, "type": line.get("relationType")})
        case _:
            raise InvalidInput('type: must be "entity" or "relation"')


def _entity(place: Place, line: dict[str, Any]) -> Iterator[Item]:
    entity = ImportedEntity.parse(
        {"name": line.get("name"), "type": line.get("entityType") or None}
    )
    yield Found(place=place, record=entity)
    # An observation such as "Founded in 2019" doesn't name its entity, so the title does.
    about = {"title": entity.name, "subject": EntityRef(name=entity.name, type=entity.type)}
    for observation in as_list(line.get("observations") or [], "observations"):
        yield attempt(place, ImportedMemory.parse, {**about, "content": observation})
