"""What callers send to create, change and list entities, and what becomes of an entity then."""

from typing import Annotated, Any

from pydantic import Field, field_validator

from engram.domain import limits
from engram.domain.errors import InvalidInput
from engram.domain.ids import is_id
from engram.domain.knowledge.entities import Alias, Entity, EntityRef, EntityType
from engram.domain.memories.redaction import Redactor
from engram.domain.values import Id, Input, JsonObject, Label, Name, Reason, normalise, parser_for

_bounded_properties = parser_for("properties", JsonObject)


class EntityEdit(Input):
    """Only the fields that are given change. Null clears those that are optional."""

    name: Name | None = None
    type: EntityType | None = None
    external_id: Id | None = None
    aliases: Annotated[tuple[Name, ...], Field(max_length=limits.ALIASES)] = ()
    properties: JsonObject = Field(default_factory=dict)
    description: Reason | None = None
    priority: Annotated[int, Field(ge=-1_000_000, le=1_000_000)] = 0

    @field_validator("name")
    @classmethod
    def _is_not_cleared(cls, name: str | None) -> str:
        if name is None:
            raise ValueError("can't be null; leave it out to keep it")
        return name

    @property
    def references(self) -> list[EntityRef]:
        """All that it would call an entity."""
        by_id = [EntityRef(external_id=self.external_id)] if self.external_id else []
        return [*by_id, *(EntityRef(name=name) for name in (self.name, *self.aliases) if name)]


class EntityDraft(EntityEdit):
    name: Name

    @property
    def reference(self) -> EntityRef:
        return EntityRef(name=self.name, type=self.type, external_id=self.external_id)

    @property
    def is_bare(self) -> bool:
        return self.model_fields_set <= {"name", "type"}

    def as_edit_of(self, entity: Entity) -> EntityEdit:
        """Creating an entity again adds to it, and takes nothing away."""
        fields = {name: value for name, value in self.given().items() if value is not None}
        if normalise(self.name) in map(normalise, entity.names) or is_id(self.name):
            del fields["name"]
        if self.external_id in entity.external_ids:
            del fields["external_id"]
        if any(alias.type == self.type for alias in entity.aliases):
            fields.pop("type", None)
        fields["aliases"] = (*entity.names, *self.aliases)
        return EntityEdit.model_construct(**fields)


class EntityFilter(Input):
    type: EntityType | None = None
    search: Label | None = None


def edited(entity: Entity, edit: EntityEdit, redactor: Redactor) -> Entity:
    """Properties change key by key. An earlier name stays as an alias."""
    given = edit.given()
    changes = given | {
        "type": edit.type or entity.type,
        "properties": _patched(entity.properties, redactor.clean(edit.properties)),
        "description": redactor.clean(given.get("description", entity.description)),
        "implicit": False,
    }
    aliases = list(entity.aliases)
    if "aliases" in changes:
        listed = set(map(normalise, edit.aliases))
        aliases = [alias for alias in aliases if alias.former_id or normalise(alias.name) in listed]
    result = entity.replace(**changes | {"aliases": tuple(aliases)})
    return _also_called(result, entity.name, *edit.aliases)


def _also_called(entity: Entity, *names: str) -> Entity:
    known = set(map(normalise, entity.names))
    new = {normalise(name): Alias(name=name) for name in names if normalise(name) not in known}
    return entity.replace(aliases=(*entity.aliases, *new.values()))


def merged(survivor: Entity, other: Entity) -> Entity:
    """Where both have a value, the survivor's stays."""
    if survivor.user != other.user:
        raise InvalidInput("into: a user's own entity merges only with theirs", field="into")
    trace = Alias(
        name=other.name, type=other.type, former_id=other.id, external_id=other.external_id
    )
    return survivor.replace(
        aliases=(*survivor.aliases, trace, *other.aliases),
        properties=_patched(other.properties, survivor.properties),
        external_id=survivor.external_id or other.external_id,
        description=survivor.description or other.description,
        priority=survivor.priority or other.priority,
        implicit=False,
    )


def _patched(properties: dict[str, Any], patch: dict[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in (properties | patch).items() if value is not None}
    return dict(_bounded_properties(kept))
