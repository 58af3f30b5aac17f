"""Resolves the names in a write to entities."""

from collections import defaultdict
from collections.abc import Iterable

from engram.domain import limits
from engram.domain.entities import (
    DEFAULT_TYPE,
    Attachment,
    EntityRef,
    EntitySummary,
    Link,
    phrase_of,
    phrases_in,
)
from engram.domain.errors import Ambiguous, NotFound
from engram.domain.ids import new_id
from engram.domain.values import normalise


class Directory:
    """The entities that one write could mean. A name that is new gets a new entity."""

    def __init__(self) -> None:
        self._by_id: dict[str, EntitySummary] = {}
        self._by_name: dict[str, dict[str, EntitySummary]] = defaultdict(dict)
        self._by_phrase: dict[str, dict[str, EntitySummary]] = defaultdict(dict)
        self._new_ids: set[str] = set()

    def add(self, entity: EntitySummary, name: str) -> None:
        """`name` is the entity's own or an alias."""
        self._by_id[entity.id] = entity
        self._by_name[normalise(name)][entity.id] = entity
        self._by_phrase[phrase_of(name)][entity.id] = entity

    def find(self, reference: EntityRef, field: str) -> EntitySummary | None:
        if reference.id is not None:
            if reference.id not in self._by_id:
                raise NotFound(f"{field}: there is no such entity", field=field)
            return self._by_id[reference.id]
        named = self._by_name[normalise(reference.name or "")].values()
        fitting = [entity for entity in named if reference.type in (None, entity.type)]
        if len(fitting) > 1:
            choices = ", ".join(f"{entity.id} ({entity.type})" for entity in fitting)
            raise Ambiguous(f"{field}: give a type or an id to choose from {choices}", field=field)
        return fitting[0] if fitting else None

    def attach(self, reference: EntityRef, link: Link, field: str) -> Attachment:
        entity = self.find(reference, field)
        if entity is None:
            entity = EntitySummary(
                id=new_id("ent"), name=reference.name or "", type=reference.type or DEFAULT_TYPE
            )
            self.add(entity, entity.name)
            self._new_ids.add(entity.id)
        return Attachment(**dict(entity), link=link)

    def with_mentions(self, listed: Iterable[Attachment], text: str) -> tuple[Attachment, ...]:
        """The listed entities, each once, and then the known ones that `text` names."""
        attached: dict[tuple[str, bool], Attachment] = {}
        for entity in listed:  # A relation may lead from an entity to itself.
            attached.setdefault((entity.id, entity.link is Link.HAS_OBJECT), entity)
        listed_ids = {id for id, _ in attached}
        mentioned = {
            id: Attachment(**dict(entity), link=Link.MENTIONS, inferred=True)
            for phrase in sorted(phrases_in(text) & self._by_phrase.keys())
            for id, entity in self._by_phrase[phrase].items()
            if id not in listed_ids
        }
        return (*attached.values(), *list(mentioned.values())[: limits.ENTITIES])

    def new_among(self, attachments: Iterable[Attachment]) -> list[EntitySummary]:
        """The entities that must be created before these attachments can be stored."""
        listed = {entity.id for entity in attachments if not entity.inferred}
        return [self._by_id[id] for id in sorted(listed & self._new_ids)]
