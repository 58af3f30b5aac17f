"""Resolves the names in a write to entities."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from datetime import datetime
from typing import Self

from engram.domain import limits
from engram.domain.errors import Ambiguous, InvalidState, NotFound
from engram.domain.ids import new_id
from engram.domain.knowledge.entities import (
    DEFAULT_TYPE,
    Alias,
    Attachment,
    Entity,
    EntityRef,
    EntitySummary,
    Link,
    phrase_of,
    phrases_in,
    words_in,
)
from engram.domain.knowledge.mentions import is_used_as_name
from engram.domain.values import normalise


class EntityResolver:
    """The entities that one write could mean. A name that is new gets a new entity.

    Those are `owner`'s, if the caller is narrowed to an end user, and else the team's.
    """

    def __init__(self, owner: str | None = None) -> None:
        self._owner = self._user = owner
        self._by_id: dict[str, EntitySummary] = {}
        self._by_external_id: dict[str, dict[str, EntitySummary]] = defaultdict(dict)
        self._by_name: dict[tuple[str, str | None], dict[str, EntitySummary]] = defaultdict(dict)
        self._by_phrase: dict[str, dict[str, str]] = defaultdict(dict)
        """For each entity's id, the name that gives this phrase."""
        self._identified: set[str] = set()
        self._first_words: set[str] = set()
        self._untyped: set[str] = set()
        self._new: dict[str, Alias] = {}
        self._typed: set[str] = set()

    def for_user(self, user: str | None) -> Self:
        """A view for one user's memories, in which their own entities come before the team's."""
        view = copy(self)
        view._user = user
        return view

    def add(self, entity: EntitySummary, called: Alias, *, implicit: bool = False) -> None:
        """`called` is the entity's own name or an alias."""
        self._untyped.discard(entity.id)
        if implicit and entity.type == DEFAULT_TYPE and self._owner in (None, entity.user):
            self._untyped.add(entity.id)
        self._by_id[entity.id] = self._by_id[called.former_id or entity.id] = entity
        if called.external_id:
            self._by_external_id[called.external_id][entity.id] = entity
            self._identified.add(entity.id)
        for type in (None, entity.type, called.type):
            self._by_name[normalise(called.name), type][entity.id] = entity
        self._by_phrase[phrase_of(called.name)][entity.id] = called.name
        self._first_words.update(words_in(called.name)[:1])

    def fitting(self, reference: EntityRef) -> list[EntitySummary]:
        """An id decides, and else an external id that is known, and else the name."""
        if reference.id:
            return self._seen([self._by_id[reference.id]] if reference.id in self._by_id else [])
        name = normalise(reference.name or "")
        by_name = self._by_name[name, reference.type].values()
        if not by_name and name in self._by_id:  # An id, given in a name's place.
            return self._seen([self._by_id[name]])
        return self._with_external_id(reference.external_id) or self._seen(by_name)

    def refuse_same_name(self, reference: EntityRef, field: str) -> None:
        """A new external id with the name of an entity that has another means someone else."""
        given = reference.external_id
        if reference.id or not given or self._with_external_id(given):
            return
        for entity in self.fitting(reference):
            if entity.id in self._identified:
                problem = f"{field}: {entity.id} has that name and type, with another externalId"
                raise InvalidState(problem, field=field)

    def find(self, reference: EntityRef, field: str) -> EntitySummary | None:
        """None means a name that is new."""
        self.refuse_same_name(reference, field)
        entity = only(self.fitting(reference), field)
        if entity is None and (reference.id or not reference.name):
            raise NotFound(f"{field}: there is no such entity", field=field)
        return entity or self._met_without_a_type(reference)

    def attach(self, reference: EntityRef, link: Link, field: str) -> Attachment:
        entity = self.find(reference, field)
        if entity is None:
            entity = EntitySummary(
                id=new_id("ent"),
                name=reference.name or "",
                type=reference.type or DEFAULT_TYPE,
                user=self._owner,
            )
            self._new[entity.id] = Alias(name=entity.name, external_id=reference.external_id)
            self.add(entity, self._new[entity.id], implicit=True)
        elif not self.fitting(reference):  # It was met without a type, and now has one.
            entity = entity.replace(type=reference.type)
            self._typed.add(entity.id)
            self.add(entity, Alias(name=entity.name))
        return Attachment(**dict(entity), link=link)

    def with_mentions(self, listed: Iterable[Attachment], text: str) -> tuple[Attachment, ...]:
        """The listed entities, each once, and then the known ones that `text` names."""
        attached: dict[tuple[str, bool], Attachment] = {}
        for entity in listed:  # A relation may lead from an entity to itself.
            attached.setdefault((entity.id, entity.link is Link.HAS_OBJECT), entity)
        listed_ids = {id for id, _ in attached}
        mentioned = {
            id: Attachment(**dict(self._by_id[id]), link=Link.MENTIONS, inferred=True)
            for phrase in sorted(phrases_in(text, self._first_words) & self._by_phrase.keys())
            for id, name in self._by_phrase[phrase].items()
            if id not in listed_ids and self._seen([self._by_id[id]])
            if is_used_as_name(phrase, text, name)
        }
        return (*attached.values(), *list(mentioned.values())[: limits.ENTITIES])

    def new_among(self, attachments: Iterable[Attachment], now: datetime) -> list[Entity]:
        """The entities that must be created before these attachments can be stored."""
        listed = {entity.id for entity in attachments if not entity.inferred}
        return [
            Entity(
                **dict(self._by_id[id]),
                external_id=called.external_id,
                implicit=True,
                created_at=now,
                updated_at=now,
            )
            for id, called in self._new.items()
            if id in listed
        ]

    def types_learned(self, attachments: Iterable[Attachment]) -> dict[str, str]:
        """By id: the stored entities that had no type until these attachments gave one."""
        ids = {entity.id for entity in attachments} & (self._typed - self._new.keys())
        return {id: self._by_id[id].type for id in ids}

    def _seen(self, entities: Collection[EntitySummary]) -> list[EntitySummary]:
        own = [entity for entity in entities if entity.user == self._user]
        return own or [entity for entity in entities if entity.user is None]

    def _with_external_id(self, external_id: str | None) -> list[EntitySummary]:
        return self._seen(self._by_external_id[external_id or ""].values())[-1:]

    def _met_without_a_type(self, reference: EntityRef) -> EntitySummary | None:
        for entity in self.fitting(EntityRef(name=reference.name)):
            is_another = reference.external_id and entity.id in self._identified
            if entity.id in self._untyped and not is_another:
                return entity
        return None


def only(fitting: Sequence[EntitySummary], field: str) -> EntitySummary | None:
    if len(fitting) > 1:
        choices = ", ".join(f"{entity.name} ({entity.type}, {entity.id})" for entity in fitting)
        raise Ambiguous(
            f"{field}: several entities fit. Give the id of one: {choices}", field=field
        )
    return fitting[0] if fitting else None
