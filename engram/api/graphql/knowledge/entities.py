"""Finding, creating, changing, merging and erasing entities."""

from datetime import datetime
from typing import Any

import strawberry
from strawberry import ID, Parent
from strawberry.scalars import JSON

from engram.api.graphql.declarations import (
    Payload,
    doc,
    field,
    given,
    input_type,
    mutation,
    object_type,
    optional,
    present,
    represents,
    result,
)
from engram.api.graphql.memories.memories import ErasurePayload
from engram.api.graphql.request_context import Info
from engram.domain.knowledge.entities import Entity
from engram.domain.knowledge.traversal import Match
from engram.domain.memories.memory import Memory
from engram.domain.pages import PageEnd
from engram.service.knowledge import entities, entity_erasure, entity_mentions
from engram.service.knowledge import entity_merge as merging
from engram.service.knowledge.entities import Found, Picture


@represents(Picture, "EntityPicture")
class PictureType:
    """All that holds about an entity now. Each list has at most 100 items."""

    facts: list[Memory] = doc("The undated memories about it, newest first.")
    outgoing: list[Match] = doc("The relations of which it is the source.")
    incoming: list[Match] = doc("The relations of which it is the target.")
    timeline: list[Memory] = doc("Its latest events, in the order in which they occurred.")
    mentions: list[Memory] = doc("Other memories that name it, newest first.")
    truncated: bool = doc("Whether any list was cut.")


@represents(Entity)
class EntityType:
    """Someone or something that memories are about."""

    id: ID = doc("An opaque id.")
    version: int = doc("Starts at 1, and rises with each change.")
    name: str = doc("Its full name.")
    type: str = doc("Its type, in lower case.")
    user: str | None = doc("The end user whose own it is. Null means the team's.")
    external_id: str | None = doc("Your own id for it.")
    properties: JSON = doc("Your own JSON object.")
    description: str | None = doc("What it stands for, to put in a prompt that extracts facts.")
    priority: int = doc("Where several subjects answer a SINGLE concept, the highest wins.")
    created_at: datetime = doc("When it was created.")
    updated_at: datetime = doc("When this version was made.")

    @field
    @staticmethod
    def aliases(entity: Parent[Entity]) -> list[str]:
        """Its other names, those from before a merge or a renaming included."""
        return entity.names[1:]

    @field
    @staticmethod
    async def picture(entity: Parent[Entity], info: Info) -> Picture:
        """Its facts, its relations both ways, and its timeline."""
        found = await entities.picture(info.context.caller, entity.id)
        memories = found.facts + found.timeline + found.mentions
        info.context.charge(len(memories) + len(found.outgoing + found.incoming))
        return found


@represents(Found, "EntityFinding")
class FoundType:
    """What a name or an external id stands for."""

    entity: Entity | None = doc("Set when exactly one entity fits.")
    candidates: list[Entity] = doc("All that fit, or the first 20 for a part of a name.")


@object_type
class EntityConnection:
    """A page of entities, oldest first."""

    filter: strawberry.Private[Any]
    nodes: list[Entity] = doc("The entities on this page.")
    page_info: PageEnd = doc("Where the page ends.")

    @field
    async def total_count(self, info: Info) -> int:
        """How many entities match, on all pages."""
        return await entities.count(info.context.caller, self.filter)


@input_type
class EntityFilter:
    """Every given field must hold."""

    type: str | None = optional("Its type.")
    search: str | None = optional("A piece of its name or of an alias, in any letter case.")


@input_type
class _EntityFields:
    type: str | None = optional("As in `EntityInput`.")
    external_id: str | None = optional("Your own id for it, unique in the workspace.")
    aliases: list[str] | None = optional("Up to 50 other names.")
    properties: JSON | None = optional("An object whose keys are set. A null value removes one.")
    description: str | None = optional("What it stands for, up to 2,000 characters.")
    priority: int | None = optional("Its rank as a subject of facts. 0 by default.")


@input_type
class EntityCreateInput(_EntityFields):
    """An entity to create."""

    name: str = doc("Its full name, up to 200 characters.")


@input_type
class EntityUpdateInput(_EntityFields):
    """The fields to change. Null clears an external id or a description."""

    name: str | None = optional("Its new name. The old one becomes an alias.")


@object_type
class EntityPayload(Payload):
    """An entity after a change."""

    entity: Entity | None = result("The entity.")
    created: bool = doc("Whether it is new.", default=False)
    redacted: list[str] = doc("The kinds of secret that were taken out.", default_factory=list)


@object_type
class LinkedMentionsPayload(Payload):
    """What linking an entity's earlier mentions did."""

    linked_count: int | None = result("How many memories gained a link.")


@object_type
class Query:
    @field
    async def entity(self, info: Info, id: ID) -> Entity | None:
        """One entity, or null. The id of a merged entity gives the one that it was merged into."""
        return await info.context.load(entities.get_many, id)

    @field
    async def entity_find(
        self,
        info: Info,
        name: str | None = None,
        type: str | None = None,
        external_id: str | None = None,
    ) -> Found:
        """Look an entity up by your own id, by a name or alias, or else by a part of one."""
        reference = present(name=name, type=type, external_id=external_id)
        return await entities.find(info.context.caller, given(reference))

    @field
    async def entity_duplicates(self, info: Info, id: ID) -> list[Entity]:
        """Up to 10 entities whose names suggest that they are this one. For admins."""
        return await merging.possible_duplicates(info.context.caller, id)

    @field
    async def entities(
        self,
        info: Info,
        filter: EntityFilter | None = None,
        first: int | None = None,
        after: str | None = None,
    ) -> EntityConnection:
        """The entities that match, oldest first: 50 to a page by default, and at most 500."""
        wanted = given(filter or EntityFilter())
        page = await entities.page(info.context.caller, wanted, **present(first=first, after=after))
        return EntityConnection(filter=wanted, nodes=page.items, page_info=page.end)


@object_type
class Mutation:
    @mutation
    async def entity_create(self, info: Info, input: EntityCreateInput) -> EntityPayload:
        """Create an entity, or add to the one that has this external id, or this name and type."""
        return EntityPayload(**vars(await entities.create(info.context.caller, given(input))))

    @mutation
    async def entity_update(
        self, info: Info, id: ID, input: EntityUpdateInput, expected_version: int | None = None
    ) -> EntityPayload:
        """Change an entity. `aliases` replaces its aliases, except those that a merge left."""
        edit = given(input, keep_nulls=True)
        saved = await entities.update(info.context.caller, id, edit, expected_version)
        return EntityPayload(**vars(saved))

    @mutation
    async def entity_merge(self, info: Info, id: ID, into: ID) -> EntityPayload:
        """Move all of an entity into another, which keeps its names and ids. For human admins."""
        return EntityPayload(entity=await merging.merge(info.context.caller, id, into))

    @mutation
    async def entity_link_mentions(self, info: Info, id: ID) -> LinkedMentionsPayload:
        """Link the active memories that named an entity before it had that name, each as a new
        version. For human admins."""
        linked = await entity_mentions.link_mentions(info.context.caller, id)
        return LinkedMentionsPayload(linked_count=linked)

    @mutation
    async def entity_erase(
        self, info: Info, id: ID, include_mentions: bool = True, dry_run: bool = False
    ) -> ErasurePayload:
        """Erase an entity and all about it for good: by default also every memory that names it,
        and the turns that taught something of it. `dryRun` only counts. For human admins."""
        caller = info.context.caller
        return ErasurePayload.of(
            await entity_erasure.erase_entity(caller, id, include_mentions, dry_run)
        )
