"""Adding facts, events and relations to entities, and following relations."""

from datetime import datetime

from strawberry import ID, Parent
from strawberry.scalars import JSON

from engram.api.graphql.declarations import (
    doc,
    field,
    given,
    input_type,
    mutation,
    object_type,
    optional,
    present,
    represents,
)
from engram.api.graphql.memories.inputs import EntityInput, ScopeInput
from engram.api.graphql.memories.types import MemoryPayload
from engram.api.graphql.request_context import Info
from engram.domain.knowledge.entities import EntitySummary
from engram.domain.knowledge.traversal import Match, Traversal
from engram.domain.memories.memory import Memory
from engram.service.knowledge import statements, traversal
from engram.service.memories import reading


@represents(EntitySummary)
class EntitySummaryType:
    """An entity at one end of a relation."""

    id: ID = doc("The entity's id.")
    name: str = doc("The entity's name.")
    type: str = doc("The entity's type, in lower case.")


@represents(Match, "GraphMatch")
class MatchType:
    """A relation that holds now."""

    source: EntitySummary = doc("Where it starts.")
    type: str = doc("Its type.")
    target: EntitySummary = doc("Where it ends.")
    confidence: float = doc("0 to 100, decayed until now.")
    depth: int = doc("Which step it is from the source asked for, or else from the target.")

    @field
    @staticmethod
    async def properties(match: Parent[Match], info: Info) -> JSON:
        """Its own JSON object."""
        memory = await info.context.load(reading.get_many, match.memory_id)
        return JSON(memory.metadata if memory else {})

    @field
    @staticmethod
    async def memory(match: Parent[Match], info: Info) -> Memory | None:
        """The memory that states it. Archive that to end the relation."""
        return await info.context.load(reading.get_many, match.memory_id)


@represents(Traversal, "GraphResult")
class TraversalType:
    """The relations that fit a pattern."""

    matches: list[Match] = doc("Nearest first, each once.")
    truncated: bool = doc("Whether the search was cut at its limit, so that more may fit.")


@input_type
class _StatementFields:
    confidence: float | None = optional("0 to 100. 70 by default.")
    scope: ScopeInput | None = optional("What it is relevant to. The whole workspace by default.")
    valid_from: datetime | None = optional("When it became true.")
    valid_until: datetime | None = optional("When it stops being true.")
    propose: bool | None = optional("Hold it for review, even if it need not wait.")


@input_type
class EntityFactInput(_StatementFields):
    """Something that is true of an entity."""

    entity: EntityInput = doc("Whom or what it is about.")
    content: str = doc("What it says, up to 20,000 characters.")
    sensitive: bool | None = optional("Store it encrypted. It is then not found by meaning.")


@input_type
class EventInput(EntityFactInput):
    """Something that happened to an entity, or will."""

    occurred_at: datetime = doc("When.")
    participants: list[EntityInput] | None = optional("Others on whose timelines it belongs.")


@input_type
class RelationInput(_StatementFields):
    """A directed relation between two entities."""

    source: EntityInput = doc("Where it starts.")
    type: str = doc(
        "works_at, knows_about, related_to, depends_on, owned_by, created_by, located_in, "
        "part_of, uses, produces, or any other text."
    )
    target: EntityInput = doc("Where it ends.")
    properties: JSON | None = optional("Your own JSON object, kept as the memory's `metadata`.")


@object_type
class Query:
    @field
    async def graph(
        self,
        info: Info,
        source: ID | None = None,
        type: str | None = None,
        target: ID | None = None,
        max_depth: int | None = None,
        limit: int | None = None,
    ) -> Traversal:
        """The relations that lead from `source`, to `target`, or from one to the other, in up to
        `maxDepth` steps (1 by default, at most 10). `limit` is 100 by default, at most 1,000."""
        pattern = present(source=source, type=type, target=target, max_depth=max_depth, limit=limit)
        return await traversal.traverse(info.context.caller, given(pattern))


@object_type
class Mutation:
    @mutation
    async def entity_fact_add(self, info: Info, input: EntityFactInput) -> MemoryPayload:
        """Add a fact to an entity. Like any new memory, it starts as an OBSERVATION."""
        return MemoryPayload.of(await statements.add_fact(info.context.caller, given(input)))

    @mutation
    async def event_add(self, info: Info, input: EventInput) -> MemoryPayload:
        """Add a dated event to an entity's timeline."""
        return MemoryPayload.of(await statements.add_event(info.context.caller, given(input)))

    @mutation
    async def relation_add(self, info: Info, input: RelationInput) -> MemoryPayload:
        """Relate two entities. The same ends, type and scope again return the existing relation."""
        return MemoryPayload.of(await statements.add_relation(info.context.caller, given(input)))
