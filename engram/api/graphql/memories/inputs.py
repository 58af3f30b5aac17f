"""The inputs that write, edit and find memories. A time without an offset is in UTC."""

from datetime import datetime

from strawberry import ID
from strawberry.scalars import JSON

from engram.api.graphql.declarations import doc, input_type, optional
from engram.domain.memories.memory import MemoryClass, ScopeType, Source, Status, Weight


@input_type
class ScopeInput:
    """What a memory is relevant to. A USER's is also private to that end user."""

    type: ScopeType = doc("The kind of scope.")
    name: str | None = optional("Which one. Every type but WORKSPACE needs it.")


@input_type
class EntityInput:
    """An entity by id, or by name and type. A name that is new creates the entity."""

    id: ID | None = optional("The id of an existing entity.")
    external_id: str | None = optional("Your own id for it.")
    name: str | None = optional("Matched whatever its case or spacing.")
    type: str | None = optional(
        "person, organization (or company), project, concept, event, location, document, tool, "
        "or any other. Left out, it matches any type, and a new entity is a concept."
    )


@input_type
class _MemoryFields:
    title: str | None = optional("A short heading, up to 300 characters.")
    kind: str | None = optional(
        "An open label, `note` by default. Common ones: routine-change, constraint, "
        "bug-root-cause, convention-deviation, gotcha."
    )
    weight: Weight | None = optional("How much it matters. LOW by default.")
    enforcement: int | None = optional("How strictly a rule binds, 1 to 100. 50 by default.")
    source: Source | None = optional("By default USER_PROVIDED, or OBSERVATION from an agent.")
    tags: list[str] | None = optional("Up to 50 labels to filter by.")
    collection: str | None = optional("Its group. `semantic` by default.")
    metadata: JSON | None = optional("Your own JSON object, up to 64 kB.")
    scope: ScopeInput | None = optional("What it is relevant to. The whole workspace by default.")
    entities: list[EntityInput] | None = optional("Up to 50 entities that it is about.")
    occurred_at: datetime | None = optional("When what it describes happened.")
    valid_from: datetime | None = optional("When it became true.")
    valid_until: datetime | None = optional("When it stops being true, and being recalled.")
    external_id: str | None = optional("Its id in another system.")


@input_type
class MemoryInput(_MemoryFields):
    """A memory to write."""

    content: str = doc("What it says, up to 20,000 characters.")
    memory_class: MemoryClass | None = optional(
        "OBSERVATION by default. Only a human admin can write a FACT."
    )
    confidence: float | None = optional("0 to 100. By default 70, 80 or 100, by its class.")
    supersedes: ID | None = optional(
        "The active memory that it replaces. What you leave out is taken from that: its class (at "
        "most RULE), weight, enforcement, kind, tags, collection, scope and entities."
    )
    propose: bool | None = optional("Hold it for review, even if it need not wait.")
    sensitive: bool | None = optional("Store it encrypted. It is then not found by meaning.")
    idempotency_key: str | None = optional("If you used it before, that memory is returned.")


@input_type
class MemoryUpdateInput(_MemoryFields):
    """The fields to change. Null clears a title, a time or an external id."""

    content: str | None = optional("What it says, up to 20,000 characters.")


@input_type
class MemoryFilter:
    """Every given field must hold. A list matches any of its values, unless it says otherwise."""

    statuses: list[Status] | None = optional("ACTIVE by default.")
    classes: list[MemoryClass] | None = optional("How settled it is.")
    kinds: list[str] | None = optional("Its kind.")
    weights: list[Weight] | None = optional("How much it matters.")
    sources: list[Source] | None = optional("Where it came from.")
    tags: list[str] | None = optional("It has all of these tags.")
    collection: str | None = optional("Its group.")
    scopes: list[ScopeInput] | None = optional("Its scope.")
    created_by: ID | None = optional("The principal who wrote it.")
    entity: ID | None = optional("An entity that it concerns.")
    external_id: str | None = optional("Its id in another system.")
    session: str | None = optional("The conversation of which it is a turn.")
    proposal_target: ID | None = optional("The memory that it proposes to change or replace.")
    min_confidence: float | None = optional("Its least confidence now, 0 to 100.")
    created_after: datetime | None = optional("It was written at or after this time.")
    created_before: datetime | None = optional("It was written before this time.")
    valid_at: datetime | None = optional("It was valid at this time.")
    metadata: JSON | None = optional("Its metadata has each of these keys, with an equal value.")
