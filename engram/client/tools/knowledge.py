"""The tools for entities, profiles and sessions' contexts."""

from datetime import datetime
from typing import Annotated, Any, ClassVar

import msgspec

from engram.client.api import Api
from engram.client.entities import Entity, PicturedEntity, Relation
from engram.client.inputs import EntityInput, EntityTool
from engram.client.results import Policy
from engram.client.tools.replies import line, outcome, outcomes
from engram.client.tools.tool import Tool, ToolOptions, described
from engram.domain.errors import InvalidInput
from engram.domain.ids import short_id
from engram.domain.quoting import quoted

MOST_LINES = 20

Name = Annotated[str, described("A full name.")]


class EntityChange(Tool):
    switch: ClassVar[EntityTool]

    @classmethod
    def is_on(cls, policy: Policy) -> bool:
        return policy.entity_mode != "OFF" and cls.switch not in policy.disabled_entity_tools


class FindEntity(Tool):
    """Look up the facts, relationships and timeline of a person, company or other entity."""

    tool_name = "find_entity"
    read_only = True

    name: str
    type: str | None = None

    async def run(self, api: Api, options: ToolOptions) -> str:
        found = await api.find_entity(self.name, type=self.type)
        if found.entity:
            return _picture(await api.entity(found.entity.id))
        if found.candidates:
            return "\n".join(["Several fit. Ask again for one:", *map(_heading, found.candidates)])
        return "No entity has that name."


class CreateEntity(EntityChange):
    """Record an entity, or set properties of a known one."""

    tool_name = "create_entity"
    switch = "CREATE_ENTITY"
    destructive = True

    name: Name
    type: Annotated[str | None, described("Such as person, organization or project.")] = None
    properties: dict[str, Any] | None = None

    async def run(self, api: Api, options: ToolOptions) -> str:
        entity = await api.create_entity(self.name, type=self.type, properties=self.properties)
        return f"Saved {_heading(entity)}"


class AddFact(EntityChange):
    """Record something that stays true of one entity."""

    tool_name = "add_fact"
    switch = "ADD_FACT"

    entity: Name
    fact: str
    entity_type: str | None = None

    async def run(self, api: Api, options: ToolOptions) -> str:
        return outcome(await api.add_fact(_named(self.entity, self.entity_type), self.fact))


class AddRelationship(EntityChange):
    """Record how one entity relates to another."""

    tool_name = "add_relationship"
    switch = "ADD_RELATIONSHIP"

    source: Name
    relation: Annotated[str, described("Such as works_at, depends_on, owned_by or part_of.")]
    target: Name
    source_type: str | None = None
    target_type: str | None = None

    async def run(self, api: Api, options: ToolOptions) -> str:
        source, target = (
            _named(self.source, self.source_type),
            _named(self.target, self.target_type),
        )
        return outcome(await api.add_relation(source, self.relation, target))


class AddEvent(EntityChange):
    """Record what happened to an entity on a date, or will."""

    tool_name = "add_event"
    switch = "ADD_EVENT"

    entity: Name
    event: str
    date: Annotated[str, described("In ISO 8601.")]
    entity_type: str | None = None

    async def run(self, api: Api, options: ToolOptions) -> str:
        try:
            moment = datetime.fromisoformat(self.date)
        except ValueError:
            raise InvalidInput("date: must be written as 2026-03-01", field="date") from None
        return outcome(
            await api.add_event(_named(self.entity, self.entity_type), self.event, moment)
        )


class UpdateProfile(Tool):
    """Set fields of a user's profile, such as their name. memory_context shows it."""

    tool_name = "update_profile"
    destructive = True

    user: str
    fields: Annotated[dict[str, Any], described("Only those to change. Null clears one.")]

    @classmethod
    def is_on(cls, policy: Policy) -> bool:
        return policy.profile_mode != "OFF"

    async def run(self, api: Api, options: ToolOptions) -> str:
        return outcomes(await api.update_profile(self.user, self.fields))


class UpdateSessionContext(Tool):
    """Keep where this conversation stands. Each part replaces the earlier one, and
    memory_context shows them."""

    tool_name = "update_session_context"
    destructive = True
    cleared_when_empty = frozenset({"summary", "goal"})

    session: str
    user: Annotated[str | None, described("Whose session it is.")] = None
    summary: str | None = None
    goal: str | None = None
    plan: list[str] | None = None
    open_items: list[str] | None = None
    decisions: list[str] | None = None

    @classmethod
    def is_on(cls, policy: Policy) -> bool:
        return policy.session_mode != "OFF"

    async def run(self, api: Api, options: ToolOptions) -> str:
        return outcomes(await api.update_session_context(**msgspec.structs.asdict(self)))


def _named(name: str, type: str | None) -> EntityInput:
    return {"name": name, "type": type}


def _heading(entity: Entity) -> str:
    properties = f" {quoted(entity.properties)}" if entity.properties else ""
    return f"{entity.type} {quoted(entity.name)}{properties}"


def _relation(it: Relation) -> str:
    statement = quoted(f"{it.source.name} {it.type} {it.target.name}")
    return f"{short_id(it.memory.id)} {statement}" if it.memory else statement


def _picture(entity: PicturedEntity) -> str:
    picture = entity.picture
    sections = {
        "Facts": list(map(line, picture.facts)),
        "Relationships": list(map(_relation, picture.outgoing + picture.incoming)),
        "Timeline, latest first": list(map(line, reversed(picture.timeline))),
        "Mentioned in": list(map(line, picture.mentions)),
    }
    text = [_heading(entity)]
    for title, lines in sections.items():
        if lines:
            cut = f" (only {MOST_LINES} are shown)" if len(lines) > MOST_LINES else ""
            text += [f"{title}{cut}:", *lines[:MOST_LINES]]
    return "\n".join(text)


TOOLS = (
    FindEntity,
    CreateEntity,
    AddFact,
    AddRelationship,
    AddEvent,
    UpdateProfile,
    UpdateSessionContext,
)
