"""The tools for entities, profiles and sessions' contexts."""

from datetime import datetime
from typing import Annotated, Any, ClassVar

import msgspec

from engram.client.api import Api
from engram.client.entities import Entity, PicturedEntity, Relation
from engram.client.formatting import line, outcome, outcomes
from engram.client.inputs import EntityInput, EntityTool
from engram.client.results import Policy
from engram.client.tools.tool import Tool, described
from engram.domain.errors import InvalidInput
from engram.domain.quoting import quoted

MOST_LINES = 20

Name = Annotated[str, described("The entity's full name. A new name creates it.")]
Type = Annotated[
    str | None, described("Such as person, organization, project, location, document or tool.")
]


class EntityChange(Tool):
    switch: ClassVar[EntityTool]

    @classmethod
    def is_on(cls, policy: Policy) -> bool:
        return policy.entity_mode != "OFF" and cls.switch not in policy.disabled_entity_tools


class FindEntity(Tool):
    """Look up a person, company, project or other entity by name. It returns what is known:
    properties, facts, relationships in both directions, and a timeline."""

    tool_name = "find_entity"
    read_only = True

    name: Annotated[str, described("Its name, or a part such as a first name.")]
    type: Type = None

    async def run(self, api: Api) -> str:
        found = await api.find_entity(self.name, type=self.type)
        if found.entity:
            return _picture(await api.entity(found.entity.id))
        if found.candidates:
            return "\n".join(["Several fit. Ask again for one:", *map(_heading, found.candidates)])
        return "No entity has that name."


class CreateEntity(EntityChange):
    """Record a person, company, project or other entity, or add properties to a known one."""

    tool_name = "create_entity"
    switch = "CREATE_ENTITY"

    name: Annotated[str, described("Its full name.")]
    type: Type = None
    properties: Annotated[dict[str, Any] | None, described("Such as a website or an email.")] = None

    async def run(self, api: Api) -> str:
        entity = await api.create_entity(self.name, type=self.type, properties=self.properties)
        return f"Saved {_heading(entity)}"


class AddFact(EntityChange):
    """Record something that stays true of one entity, such as a preference or a trait. For what
    happened on a date use add_event, and for a link to another entity add_relationship."""

    tool_name = "add_fact"
    switch = "ADD_FACT"

    entity: Name
    fact: Annotated[str, described("One statement about it.")]
    entity_type: Type = None

    async def run(self, api: Api) -> str:
        return outcome(await api.add_fact(_named(self.entity, self.entity_type), self.fact))


class AddRelationship(EntityChange):
    """Record how one entity relates to another, such as that a person works_at a company."""

    tool_name = "add_relationship"
    switch = "ADD_RELATIONSHIP"

    source: Name
    relation: Annotated[
        str,
        described(
            "works_at, knows_about, related_to, depends_on, owned_by, created_by, located_in, "
            "part_of, uses, produces, or your own."
        ),
    ]
    target: Name
    source_type: Type = None
    target_type: Type = None

    async def run(self, api: Api) -> str:
        source, target = (
            _named(self.source, self.source_type),
            _named(self.target, self.target_type),
        )
        return outcome(await api.add_relation(source, self.relation, target))


class AddEvent(EntityChange):
    """Record something that happened to an entity on a date, or that will, such as a meeting."""

    tool_name = "add_event"
    switch = "ADD_EVENT"

    entity: Name
    event: Annotated[str, described("What happened.")]
    date: Annotated[str, described("When, as 2026-03-01 or 2026-03-01T09:00+01:00.")]
    entity_type: Type = None

    async def run(self, api: Api) -> str:
        try:
            moment = datetime.fromisoformat(self.date)
        except ValueError:
            raise InvalidInput("date: must be written as 2026-03-01", field="date") from None
        return outcome(
            await api.add_event(_named(self.entity, self.entity_type), self.event, moment)
        )


class UpdateProfile(Tool):
    """Set fields of a user's profile, such as their name, role or preferences. Every agent in
    the team sees it. To read it, give the user to memory_context."""

    tool_name = "update_profile"

    user: Annotated[str, described("The user's id.")]
    fields: Annotated[dict[str, Any], described("Only the fields to change. Null clears one.")]

    @classmethod
    def is_on(cls, policy: Policy) -> bool:
        return policy.profile_mode != "OFF"

    async def run(self, api: Api) -> str:
        return outcomes(await api.update_profile(self.user, self.fields))


class UpdateSessionContext(Tool):
    """Keep track of where this conversation stands, so that it can be resumed. Each part that
    you give replaces the earlier one. To read it, give the session to memory_context."""

    tool_name = "update_session_context"

    session: Annotated[str, described("The session's id.")]
    user: Annotated[str | None, described("The id of the user whose session it is.")] = None
    summary: Annotated[str | None, described("What has happened so far.")] = None
    goal: Annotated[str | None, described("What the user wants.")] = None
    plan: Annotated[list[str] | None, described("The steps towards it.")] = None
    open_items: Annotated[list[str] | None, described("What is still to be settled.")] = None
    decisions: Annotated[list[str] | None, described("What has been settled.")] = None

    @classmethod
    def is_on(cls, policy: Policy) -> bool:
        return policy.session_mode != "OFF"

    async def run(self, api: Api) -> str:
        return outcomes(await api.update_session_context(**msgspec.structs.asdict(self)))


def _named(name: str, type: str | None) -> EntityInput:
    return {"name": name, "type": type}


def _heading(entity: Entity) -> str:
    properties = f" {quoted(entity.properties)}" if entity.properties else ""
    return f"{entity.type} {quoted(entity.name)}{properties}"


def _relation(it: Relation) -> str:
    statement = quoted(f"{it.source.name} {it.type} {it.target.name}")
    return f"{it.memory.id} {statement}" if it.memory else statement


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
