"""Lets a caller name an entity, even where the API takes only its id."""

from collections.abc import Iterable, Mapping
from typing import Any

from engram.client.inputs import EntityName, MemoryFilter
from engram.client.results import EntitySummary, Result
from engram.client.transport.calls import Calls
from engram.client.transport.wire import Json, camel
from engram.domain.errors import Ambiguous, InvalidInput, NotFound
from engram.domain.ids import is_id

FIND = "entityFind(name: String, type: String, externalId: String)"
_WAYS_TO_CALL = {"id", "externalId", "name", "type"}


def is_entity_id(entity: object) -> bool:
    return is_id(entity) and str(entity).startswith("ent_")


def reference(entity: object) -> Any:
    """An `EntityName` as an `EntityInput`. Anything else is left for the server to refuse."""
    if isinstance(entity, str):
        return {"id" if is_entity_id(entity) else "name": entity}
    return camel(entity) if isinstance(entity, Mapping) else entity


def references(entities: Iterable[EntityName]) -> list[Any]:
    """One that is given without a list counts as one, and not as its letters."""
    if isinstance(entities, str | Mapping) or not isinstance(entities, Iterable):
        return [reference(entities)]
    return list(map(reference, entities))


class NamingCalls(Calls):
    """The base of the subjects whose queries take an entity."""

    async def _entity_id(self, entity: EntityName, field: str) -> str:
        called = reference(entity)
        if not isinstance(called, dict) or not called.keys() <= _WAYS_TO_CALL:
            problem = f"{field}: must be a name or an id, or a dict with name, type or external_id"
            raise InvalidInput(problem, field=field)
        if called.get("id"):
            return str(called["id"])
        fitting = (await self._query(FIND, _Fitting, **called)).candidates
        if not fitting:
            raise NotFound(f"{field}: there is no entity {entity!r}", field=field)
        if len(fitting) > 1:
            choices = ", ".join(f"{it.name} ({it.type}, {it.id})" for it in fitting)
            problem = f"{field}: several entities fit. Give the id of one: {choices}"
            raise Ambiguous(problem, field=field)
        return fitting[0].id

    async def _filter(self, filter: MemoryFilter) -> Json:
        if (entity := filter.get("entity")) is None:
            return camel(filter)
        return camel(filter) | {"entity": await self._entity_id(entity, "entity")}


class _Fitting(Result, frozen=True):
    candidates: list[EntitySummary]
