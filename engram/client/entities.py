"""Calls about entities, and their facts, events and relations."""

from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import datetime
from typing import Any, Unpack

from engram.client.entity_references import FIND, NamingCalls, reference, references
from engram.client.inputs import EntityFields, EntityName, EntityUpdateInput, StatementFields
from engram.client.memories import WritingCalls
from engram.client.results import EntitySummary, Erased, MemorySummary, Reference, Result, Written
from engram.client.transport.calls import call, paged
from engram.client.transport.wire import camel


class Entity(EntitySummary, frozen=True):
    version: int
    aliases: list[str]
    external_id: str | None
    properties: dict[str, Any]
    description: str | None
    priority: int


class Relation(Result, frozen=True):
    source: EntitySummary
    type: str
    target: EntitySummary
    confidence: float
    depth: int
    properties: dict[str, Any]
    memory: Reference | None


class Traversal(Result, frozen=True):
    matches: list[Relation]
    truncated: bool


class Picture(Result, frozen=True):
    facts: list[MemorySummary]
    outgoing: list[Relation]
    incoming: list[Relation]
    timeline: list[MemorySummary]
    mentions: list[MemorySummary]
    truncated: bool


class PicturedEntity(Entity, frozen=True):
    picture: Picture


class Finding(Result, frozen=True):
    entity: Entity | None
    """Set when exactly one fits."""
    candidates: list[Entity]


class EntityCalls(WritingCalls, NamingCalls):
    @call
    async def create_entity(self, name: str, **fields: Unpack[EntityFields]) -> Entity:
        """Create an entity, or add to the one with this external id, or this name and type."""
        entity = camel(fields) | {"name": name}
        signature = "entityCreate(input: EntityCreateInput!)"
        return await self._mutate(signature, "entity", Entity, input=entity, repeatable=True)

    @call
    async def update_entity(
        self, id: str, version: int | None = None, **changes: Unpack[EntityUpdateInput]
    ) -> Entity:
        """Change an entity, if it is still at `version`."""
        return await self._mutate(
            "entityUpdate(id: ID!, input: EntityUpdateInput!, expectedVersion: Int)",
            "entity",
            Entity,
            id=id,
            input=camel(changes),
            expected_version=version,
        )

    @call
    async def merge_entity(self, id: str, *, into: str) -> Entity:
        """Move all of an entity into another, which keeps its names as aliases."""
        return await self._mutate(
            "entityMerge(id: ID!, into: ID!)", "entity", Entity, id=id, into=into
        )

    @call
    async def erase_entity(
        self, id: str, *, include_mentions: bool = True, dry_run: bool = False
    ) -> Erased:
        """Erase an entity and all about it for good."""
        return await self._mutate_whole(
            "entityErase(id: ID!, includeMentions: Boolean!, dryRun: Boolean!)",
            Erased,
            id=id,
            include_mentions=include_mentions,
            dry_run=dry_run,
        )

    @call
    async def entity(self, id: EntityName) -> PicturedEntity:
        """One entity, with its facts, its relations both ways and its timeline as `picture`."""
        return await self._existing("entity", PicturedEntity, await self._entity_id(id, "id"))

    @call
    async def find_entity(
        self, name: str | None = None, *, type: str | None = None, external_id: str | None = None
    ) -> Finding:
        """Look an entity up by your own id, by a name or alias, or else by a part of one."""
        return await self._query(FIND, Finding, name=name, type=type, external_id=external_id)

    @paged
    def entities(
        self, *, type: str | None = None, search: str | None = None
    ) -> AsyncIterator[Entity]:
        """All entities that match, oldest first. Pages are fetched as they are needed."""
        filter = {"type": type, "search": search}
        return self._pages("entities(filter: EntityFilter)", Entity, filter=filter)

    @call
    async def add_fact(
        self,
        entity: EntityName,
        content: str,
        *,
        sensitive: bool = False,
        **fields: Unpack[StatementFields],
    ) -> Written:
        """Say what is true of an entity. A name that is new creates it."""
        fact = {"entity": reference(entity), "content": content, "sensitive": sensitive}
        return await self._state("entityFactAdd(input: EntityFactInput!)", fact, fields)

    @call
    async def add_event(
        self,
        entity: EntityName,
        content: str,
        occurred_at: datetime,
        *,
        participants: Iterable[EntityName] = (),
        sensitive: bool = False,
        **fields: Unpack[StatementFields],
    ) -> Written:
        """Add a dated event to an entity's timeline."""
        event = {
            "entity": reference(entity),
            "content": content,
            "occurredAt": occurred_at,
            "participants": references(participants),
            "sensitive": sensitive,
        }
        return await self._state("eventAdd(input: EventInput!)", event, fields)

    @call
    async def add_relation(
        self,
        source: EntityName,
        type: str,
        target: EntityName,
        *,
        properties: Mapping[str, Any] | None = None,
        **fields: Unpack[StatementFields],
    ) -> Written:
        """Relate two entities."""
        ends = {"source": reference(source), "target": reference(target)}
        relation = {"type": type, "properties": properties, **ends}
        return await self._state("relationAdd(input: RelationInput!)", relation, fields)

    @call
    async def graph(
        self,
        source: EntityName | None = None,
        type: str | None = None,
        target: EntityName | None = None,
        *,
        max_depth: int | None = None,
        limit: int | None = None,
    ) -> Traversal:
        """The relations that lead from the entity `source`, to `target`, or both."""
        return await self._query(
            "graph(source: ID, type: String, target: ID, maxDepth: Int, limit: Int)",
            Traversal,
            source=None if source is None else await self._entity_id(source, "source"),
            type=type,
            target=None if target is None else await self._entity_id(target, "target"),
            max_depth=max_depth,
            limit=limit,
        )

    async def _state(
        self, signature: str, claim: Mapping[str, Any], fields: StatementFields
    ) -> Written:
        """Stating the same again returns the existing memory, so a retry is safe."""
        return await self._write(signature, input={**claim, **camel(fields)}, repeatable=True)
