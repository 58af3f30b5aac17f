"""Reads and writes of entities and their aliases."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from engram.domain.ids import new_salt
from engram.domain.knowledge.entities import (
    BUILT_IN_TYPES,
    DEFAULT_TYPE,
    Alias,
    Attachment,
    Entity,
    longest_word,
    phrase_of,
)
from engram.domain.knowledge.entity_drafts import EntityFilter
from engram.domain.knowledge.entity_resolver import EntityResolver
from engram.domain.memories.memory import Memory
from engram.domain.values import normalise
from engram.store import audiences, nodes
from engram.store.database import Graph
from engram.store.memories import memories


def load(stored: Mapping[str, Any]) -> Entity:
    """Read what the `entities.fields` fragment returns."""
    aliases = [nodes.EntityAlias.load(Alias, alias) for alias in stored["aliases"]]
    return nodes.Entity.load(Entity, stored, aliases=aliases)


async def get(graph: Graph, ids: Iterable[str]) -> dict[str, Entity]:
    rows = await graph.run("entities.get", ids=list(dict.fromkeys(ids)))
    return {row["entity"]["id"]: load(row["entity"]) for row in rows}


async def namesakes(graph: Graph, ids: Sequence[str]) -> dict[str, Entity]:
    """For a narrowed caller: the shared entity that has the name of each of the user's own."""
    if graph.user is None or not ids:
        return {}
    rows = await graph.run("entities.namesakes", ids=list(ids), untyped=DEFAULT_TYPE)
    return {row["id"]: load(row["entity"]) for row in rows}


async def with_namesakes(graph: Graph, ids: Sequence[str]) -> list[str]:
    return [*ids, *(entity.id for entity in (await namesakes(graph, ids)).values())]


async def page(graph: Graph, wanted: EntityFilter, after: str, limit: int) -> list[Entity]:
    """Oldest first."""
    rows = await graph.run("entities.page", **dict(wanted), after=after, limit=limit)
    return [load(row["entity"]) for row in rows]


async def count(graph: Graph, wanted: EntityFilter) -> int:
    [row] = await graph.run("entities.count", **dict(wanted), after="")
    return int(row["count"])


async def similarly_named(
    graph: Graph, entity: Entity, pieces: list[str], limit: int
) -> list[Entity]:
    """The others of the same owner whose names hold any of these pieces."""
    audience = audiences.of_user(entity.user)
    rows = await graph.run(
        "entities.similarly_named", id=entity.id, audience=audience, pieces=pieces, limit=limit
    )
    return [load(row["entity"]) for row in rows]


async def may_mention(graph: Graph, entity: Entity) -> list[str]:
    """The active memories that hold a word of its names, and are not attached to it."""
    words = [longest_word(name) for name in entity.names]
    return [row["id"] for row in await graph.run("entities.may_mention", id=entity.id, words=words)]


async def save(graph: Graph, entities: Sequence[Entity]) -> None:
    if entities:
        await graph.run("entities.save", rows=[_row(graph, entity) for entity in entities])


async def save_named(
    graph: Graph, resolver: EntityResolver, attachments: Sequence[Attachment], now: datetime
) -> None:
    """Create the entities that these attachments are the first to name, or to give a type."""
    named = resolver.new_among(attachments, now)
    if types := resolver.types_learned(attachments):
        named += (
            entity.replace(type=types[id], version=entity.version + 1, updated_at=now)
            for id, entity in (await get(graph, types)).items()
        )
    await save(graph, named)


async def delete(graph: Graph, id: str) -> int:
    return len(await graph.run("entities.delete", id=id))


async def repoint_revisions(graph: Graph, old: str, new: str) -> None:
    await graph.run("entities.repoint_revisions", old=old, new=new)


async def memory_ids(graph: Graph, id: str) -> list[str]:
    """All that are attached to it, whatever their status, oldest first."""
    return [row["id"] for row in await graph.run("entities.memory_ids", entity=id)]


async def has_settled_memories(graph: Graph, id: str) -> bool:
    [row] = await graph.run("entities.has_settled_memories", id=id)
    return bool(row["answer"])


async def sections(
    graph: Graph, ids: list[str], now: datetime, limit: int
) -> dict[str, list[Memory]]:
    """Their latest `facts`, `timeline` and `mentions`, newest first."""
    found = defaultdict(list)
    for row in await graph.run("entities.picture", ids=ids, valid_at=now, limit=limit):
        found[row["section"]].append(memories.load(graph, row["memory"]))
    return found


def _row(graph: Graph, entity: Entity) -> dict[str, Any]:
    def keys(name: str) -> dict[str, str]:
        return {
            "workspace_id": graph.workspace_id,
            "name_key": normalise(name),
            "phrase": phrase_of(name),
        }

    return {
        "labels": _type_labels(entity.type),
        "properties": nodes.Entity.store(
            entity, audience=audiences.of_user(entity.user), salt=new_salt(), **keys(entity.name)
        ),
        "aliases": [nodes.EntityAlias.store(alias, **keys(alias.name)) for alias in entity.aliases],
    }


def _type_labels(entity_type: str) -> list[str]:
    """Only built-in types get a second label. `Concept` is taken by the questions of facts."""
    if entity_type not in BUILT_IN_TYPES:
        return []
    return ["Topic" if entity_type == "concept" else entity_type.capitalize()]
