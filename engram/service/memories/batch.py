"""Makes memories of prepared claims, and gathers what is to be stored for them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from engram.domain.access.permissions import Actor
from engram.domain.errors import Forbidden, UserError
from engram.domain.ids import new_id, new_salt
from engram.domain.knowledge.entities import (
    Attachment,
    EntityRef,
    EntitySummary,
    Link,
    slot_about,
)
from engram.domain.knowledge.entity_resolver import EntityResolver
from engram.domain.memories import confidence, replacement
from engram.domain.memories.admission import Admission
from engram.domain.memories.confidence_scale import fraction_warning
from engram.domain.memories.drafts import Claim
from engram.domain.memories.memory import (
    Memory,
    MemoryClass,
    Source,
    Status,
    Written,
    searchable_text,
)
from engram.domain.review import promotion
from engram.service.change import Change
from engram.service.memories.effects import Revisions, confirmation
from engram.service.memories.preparation import Prepared
from engram.store.knowledge import entities
from engram.store.knowledge.entity_lookup import Names
from engram.store.memories import history
from engram.store.memories.memories import Indexed, Likeness

Refusal = UserError | Forbidden


class Batch:
    """One caller's new memories, and what they do to those that are stored."""

    def __init__(self, change: Change, admission: Admission, resolver: EntityResolver) -> None:
        self.change = change
        self._admission = admission
        self._resolver = resolver
        self._new: list[Indexed] = []
        self._revisions = Revisions(change)

    def add(self, candidate: Memory, item: Prepared) -> Written | Refusal:
        try:
            effect, is_new = self._admission.judge(
                candidate,
                named=item.named,
                propose=item.claim.propose,
                resembles=item.embedded.resembles,
            )
        except (UserError, Forbidden) as refusal:
            refusal.target_id = refusal.target_id or candidate.supersedes_id
            return refusal
        memory, *rest = self._revisions.carry_out(effect)
        for earlier in self._admission.earlier_proposals(memory) if is_new else ():
            withdrawn = earlier.replace(status=Status.ARCHIVED)
            rest.append(self._revisions.add(earlier, withdrawn, "memory.archive"))
        for version in (*rest, memory):
            self._admission.note(version)
        if is_new:
            self._new.append(Indexed(memory, item.embedded.vector, item.claim.search_context))
        warnings = filter(None, (effect.warning, fraction_warning(item.claim.confidence)))
        warning = " ".join(warnings) or None
        return Written(
            memory=memory, created=is_new, redacted=tuple(item.redacted), warning=warning
        )

    @property
    def is_empty(self) -> bool:
        return not (self._new or self._revisions.versions)

    @property
    def only_adds(self) -> bool:
        """Whether inserting its new memories is all that there is to do."""
        return not (self._revisions.versions or self._facts or self._entities)

    @property
    def keys(self) -> set[str]:
        """A lookup by any of these would find something that it stores."""
        stored = [*(item.memory for item in self._new), *self._revisions.versions]
        return Likeness.keys_to(self.change.graph, stored) | Names.keys_to(self._entities)

    async def store(self) -> None:
        change = self.change
        await entities.save_named(change.graph, self._resolver, self._attached, change.now)
        await change.insert(self._new)
        await self._revisions.store(promoted_because="Its text was written again.")
        if facts := self._facts:
            await history.add_events(change.graph, [confirmation(change, fact) for fact in facts])

    async def hand_over(self) -> list[Indexed]:
        """In place of `store`, if it `only_adds`: the caller inserts these with the records."""
        await self.change.note_inserted(self._new)
        return self._new

    @property
    def _attached(self) -> list[Attachment]:
        return [entity for item in self._new for entity in item.memory.entities]

    @property
    def _entities(self) -> list[EntitySummary]:
        """Those that it creates, or gives a type."""
        attached = self._attached
        typed = self._resolver.types_learned(attached)
        created = self._resolver.new_among(attached, self.change.now)
        return [*created, *(entity for entity in attached if entity.id in typed)]

    @property
    def _facts(self) -> list[Memory]:
        return [item.memory for item in self._new if item.memory.memory_class is MemoryClass.FACT]


def forms_of(newcomers: Sequence[Memory]) -> list[Memory]:
    """All the forms in which these may have been written before."""
    return [*newcomers, *filter(None, map(replacement.as_first_written, newcomers))]


def authorship(actor: Actor, now: datetime) -> dict[str, Any]:
    """The fields of a memory that come from the credential and the clock."""
    return {
        "id": new_id("mem"),
        "salt": new_salt(),
        "created_at": now,
        "created_by": actor.principal,
        "on_behalf_of": actor.on_behalf_of,
        "by_user": actor.user is not None,
        "updated_at": now,
        "updated_by": actor.principal,
    }


def references_of(claim: Claim) -> list[tuple[EntityRef, Link, str]]:
    listed = Link.MENTIONS if claim.subject else Link.ABOUT
    ends = [(claim.subject, Link.ABOUT, "subject"), (claim.object, Link.HAS_OBJECT, "target")]
    return [
        *((reference, link, field) for reference, link, field in ends if reference),
        *((reference, listed, "entities") for reference in claim.entities),
    ]


def public_text(claim: Claim) -> str:
    """An edge to an entity would give away what a sensitive text says."""
    return "" if claim.sensitive else searchable_text(claim.title, claim.content)


def candidate_of(
    actor: Actor, now: datetime, item: Prepared, resolver: EntityResolver, target: Memory | None
) -> Memory | UserError:
    claim = item.claim
    resolver = resolver.for_user(claim.scope.user)
    try:
        listed = [resolver.attach(*reference) for reference in references_of(claim)]
    except UserError as error:
        return error
    usual_source = Source.USER_PROVIDED if actor.is_human else Source.OBSERVATION
    initial = confidence.INITIAL[claim.memory_class]
    decided = {
        "status": Status.ACTIVE,
        "enforcement": claim.enforcement or promotion.enforcement_for(claim.memory_class, None),
        "source": claim.source or usual_source,
        "entities": resolver.with_mentions(listed, public_text(claim)),
        "base_confidence": initial if claim.confidence is None else claim.confidence,
        "evidence_at": now,
        "created_at": claim.created_at or now,
        "by_user": claim.by_user,
        "supersedes_id": claim.supersedes,
        "slot": slot_about(listed[0].id, claim.slot)
        if claim.slot and claim.subject
        else claim.slot,
    }
    memory = Memory.model_validate(vars(claim) | authorship(actor, now) | decided)
    return replacement.placed(memory, target, item.named) if target else memory
