"""Applies an edit's fields to a memory, for both editing and approving."""

from dataclasses import dataclass
from typing import Any

from engram.domain.access.end_users import capped, require_own
from engram.domain.errors import InvalidInput, StaleVersion
from engram.domain.knowledge.entities import Attachment, Link
from engram.domain.knowledge.entity_resolver import EntityResolver
from engram.domain.knowledge.statements import words_of_properties
from engram.domain.memories.drafts import MemoryEdit
from engram.domain.memories.memory import Memory
from engram.domain.review.promotion import enforcement_for
from engram.service.change import Change
from engram.service.gate import Caller
from engram.service.memories.preparation import (
    REDACTED_FIELDS,
    Embedded,
    embed_and_compare,
    redactor_for,
)
from engram.store.knowledge import concepts, entities, entity_lookup
from engram.store.memories.memories import Indexed

EDITABLE_FIELDS = tuple(MemoryEdit.model_fields)


@dataclass(frozen=True)
class PreparedEdit:
    """An edit that has been redacted, and whose resulting text has been embedded if it is new."""

    fields: dict[str, Any]
    text: str
    embedded: Embedded
    redacted: tuple[str, ...]

    @classmethod
    async def prepare(cls, caller: Caller, memory: Memory, edit: MemoryEdit) -> "PreparedEdit":
        redactor = redactor_for(caller, sensitive=memory.sensitive)
        fields = {
            name: redactor.clean(value) if name in REDACTED_FIELDS else value
            for name, value in edit.given().items()
        }
        edited = memory.replace(**fields)
        text = edited.text
        # A proposed copy has no vector, and approving it gives its text to its target.
        is_new = text != memory.text or (memory.proposal and memory.proposal.changes_target)
        is_embedded = is_new and not memory.sensitive
        whose_text = [(text, edited.user)]
        [embedded] = await embed_and_compare(caller, whose_text) if is_embedded else [Embedded()]
        return cls(fields, text, embedded, tuple(redactor.kinds))

    async def apply(self, change: Change, memory: Memory) -> Memory:
        """The edited memory, not yet stored. Entities that it newly names are created."""
        edited = memory.replace(**self.fields)
        if edited.text != self.text:
            raise StaleVersion("The memory changed during the edit. Try again.", field="id")
        _check(edited)
        edited = await _within_boundary(change, memory, edited)
        if memory.slot and edited.scope != memory.scope:
            raise InvalidInput("scope: a single value can't move; save it there", field="scope")
        return edited.replace(
            enforcement=enforcement_for(edited.memory_class, edited.enforcement),
            entities=await self._entities(change, memory, edited.user),
        )

    def indexed(self, edited: Memory) -> Indexed:
        """`edited` must have this rewording's text."""
        words = words_of_properties(edited.metadata) if edited.relation_type else None
        return Indexed(edited, self.embedded.vector, words)

    async def _entities(
        self, change: Change, memory: Memory, user: str | None
    ) -> tuple[Attachment, ...]:
        references = self.fields.get("entities")
        if references is None and (self.text, user) == (memory.text, memory.user):
            return memory.entities
        text = "" if memory.sensitive else self.text
        known = await entity_lookup.resolver(change.graph, references or (), [text], [user])
        resolver = known.for_user(user)
        listed = self._listed(memory, resolver)
        await entities.save_named(change.graph, resolver, listed, change.now)
        return resolver.with_mentions(listed, text)

    def _listed(self, memory: Memory, resolver: EntityResolver) -> list[Attachment]:
        if "entities" not in self.fields:
            return list(memory.listed_entities)
        ends = memory.ends
        link = Link.MENTIONS if memory.concept or memory.relation_type else Link.ABOUT
        named = (resolver.attach(given, link, "entities") for given in self.fields["entities"])
        return [*ends, *(entity for entity in named if entity.id not in {end.id for end in ends})]


def editable_fields(memory: Memory) -> dict[str, Any]:
    return {name: getattr(memory, name) for name in EDITABLE_FIELDS}


async def _within_boundary(change: Change, memory: Memory, edited: Memory) -> Memory:
    if change.actor.user is not None:
        require_own(change.actor.user, edited.user, "scope")
        is_raised = edited.weight is not memory.weight
        return edited.replace(weight=capped(edited.weight)) if is_raised else edited
    if memory.user in (None, edited.user):
        return edited
    concept = memory.concept and await concepts.get(change.graph, memory.concept, memory.user)
    if concept and concept.user:
        raise InvalidInput("scope: its concept is the user's own; save it there", field="scope")
    return edited.replace(within=None)


def _check(memory: Memory) -> None:
    if memory.enforcement and not memory.is_settled:
        raise InvalidInput("enforcement: an OBSERVATION has none; promote it", field="enforcement")
    if memory.valid_from and memory.is_expired(memory.valid_from):
        raise InvalidInput("validUntil: must be later than validFrom", field="validUntil")
