"""The `memory.jsonl` of the MCP reference memory server, or its graph as one JSON object."""

from collections.abc import Iterator
from typing import Any

from engram.domain.errors import InvalidInput
from engram.domain.knowledge.entities import EntityRef
from engram.domain.memories.origin import Place
from engram.domain.values import normalise
from engram.formats.json_text import as_list, left_out, members, objects
from engram.formats.own_fields import own_dates
from engram.formats.records import (
    Found,
    ImportedEntity,
    ImportedMemory,
    ImportedRelation,
    Item,
    Problem,
    Remark,
)
from engram.formats.source import SourceFile, attempt, guarded

_LISTS = {"entities": "entity", "relations": "relation"}


def read(source: SourceFile) -> Iterator[Item]:
    for found in objects(source):
        if isinstance(found, Problem):
            yield found
        else:
            yield from guarded(found[0], _items(source, *found))


def _items(source: SourceFile, place: Place, fields: dict[str, Any]) -> Iterator[Item]:
    rest = {name: value for name, value in fields.items() if value not in (None, "")}
    match normalise(str(rest.pop("type", ""))):
        case "entity":
            yield from _entity(source, place, rest)
        case "relation":
            yield from _relation(source, place, rest)
        case "" if rest.keys() & _LISTS.keys():
            yield from _graph(source, place, rest)
        case marker if marker.startswith("_"):
            yield Remark(place=place, message="Left out, as the file's marker and no memory.")
        case _:
            raise InvalidInput('type: must be "entity" or "relation"')


def _graph(source: SourceFile, place: Place, graph: dict[str, Any]) -> Iterator[Item]:
    yield from left_out(place, graph, _LISTS)
    for name, type in _LISTS.items():
        for found in members(source, place, as_list(graph.get(name, []), name)):
            if isinstance(found, Problem):
                yield found
            else:
                yield from guarded(found[0], _items(source, found[0], {"type": type, **found[1]}))


def _relation(source: SourceFile, place: Place, rest: dict[str, Any]) -> Iterator[Item]:
    fields = {
        "source": {"name": rest.pop("from", None)},
        "type": rest.pop("relationType", None),
        "target": {"name": rest.pop("to", None)},
    }
    dates, doubts = own_dates(rest, source.time)
    yield from (Remark(place=place, message=doubt) for doubt in doubts)
    own = {"properties": rest, "dated": dates.get("dated")}
    yield attempt(place, ImportedRelation.parse, fields | own)


def _entity(source: SourceFile, place: Place, rest: dict[str, Any]) -> Iterator[Item]:
    fields = {"name": rest.pop("name", None), "type": rest.pop("entityType", None)}
    observations = as_list(rest.pop("observations", []), "observations")
    dates, doubts = own_dates(rest, source.time)
    entity = ImportedEntity.parse({**fields, "properties": rest, "created_at": dates.get("dated")})
    yield Found(place=place, record=entity)
    # An observation such as "Founded in 2019" doesn't name its entity, so the title does.
    about = {
        "title": entity.name,
        "subject": EntityRef(name=entity.name, type=entity.type),
        "dated": entity.created_at,
    }
    for observation in observations:
        # Some forks of the server give each observation fields of its own.
        own = dict(observation) if isinstance(observation, dict) else {"content": observation}
        content = own.pop("content" if "content" in own else "text", None)
        dates, more = own_dates(own, source.time)
        doubts += more
        yield attempt(
            place, ImportedMemory.parse, {**about, **dates, "content": content, "metadata": own}
        )
    yield from (Remark(place=place, message=doubt) for doubt in doubts)
