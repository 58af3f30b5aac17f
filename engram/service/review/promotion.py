"""What moves a memory's class and confidence: promotions, evidence and citations."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.errors import InvalidInput, NotFound
from engram.domain.memories import confidence
from engram.domain.memories.drafts import CitationDraft, ClassChange
from engram.domain.memories.memory import (
    Adherence,
    Citation,
    Evidence,
    Memory,
    MemoryClass,
    Status,
)
from engram.domain.pages import DEFAULT_PAGE_SIZE, PageSize
from engram.domain.review import holds, promotion
from engram.domain.values import Id, Reason, Version
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.service.memories.effects import promotion_of
from engram.service.memories.preparation import redactor_for
from engram.service.memories.reading import existing
from engram.store.memories import history, listing, memories


@transaction("memory.promote", Capability.PROMOTE)
async def promote(change: Change, id: Id, expected_version: Version, input: ClassChange) -> Memory:
    """Promoting a RULE to RULE changes its enforcement."""
    memory = await existing(change.graph, id, Status.ACTIVE, version=expected_version)
    climb = promotion.class_rank(input.to) - promotion.class_rank(memory.memory_class)
    if climb < 0 or (climb == 0 and input.enforcement in (None, memory.enforcement)):
        raise InvalidInput(f"to: must be above {memory.memory_class}", field="to")
    return await _reclass(change, memory, input)


@transaction("memory.demote", Capability.PROMOTE)
async def demote(change: Change, id: Id, expected_version: Version, input: ClassChange) -> Memory:
    memory = await existing(change.graph, id, Status.ACTIVE, version=expected_version)
    if promotion.class_rank(input.to) >= promotion.class_rank(memory.memory_class):
        raise InvalidInput(f"to: must be below {memory.memory_class}", field="to")
    return await _reclass(change, memory, input)


@transaction("memory.add_evidence", Capability.WRITE)
async def add_evidence(
    change: Change, id: Id, supports: bool, note: Reason | None = None
) -> Memory:
    """It is always recorded, but moves no confidence that only a review may move."""
    memory = await existing(change.graph, id, Status.ACTIVE)
    before = after = confidence.confidence_at(memory, change.now, change.actor.policy)
    if counts := holds.evidence_counts(change.actor, memory, supports=supports):
        after = round(confidence.after_evidence(before, supports=supports), 2)
    evidence = Evidence(
        **change.event_fields(memory),
        supports=supports,
        confidence_before=before,
        confidence_after=after,
        note=redactor_for(change).clean(note),
    )
    await history.add_events(change.graph, [evidence])
    if counts:
        memory = memory.replace(base_confidence=after, evidence_at=change.now)
        await memories.set_counters(change.graph, [memory])
    change.audit(id)
    return memory


@transaction("memory.cite", Capability.WRITE)
async def cite(
    change: Change,
    citations: Annotated[Sequence[CitationDraft], Field(min_length=1, max_length=limits.BATCH)],
) -> list[Citation]:
    """Citations rank the candidates for promotion. They never move confidence."""
    cited = await memories.get(change.graph, [draft.memory for draft in citations])
    events = []
    for position, draft in enumerate(citations):
        if (memory := cited.get(draft.memory)) is None:
            field = f"citations.{position}.memory"
            raise NotFound(f"{field}: there is no such memory", field=field)
        is_violation = draft.adherence is Adherence.DEVIATED and promotion.is_binding(memory)
        events.append(
            Citation(
                **change.event_fields(memory),
                influence=draft.influence,
                adherence=draft.adherence,
                is_violation=is_violation and memory.status is Status.ACTIVE,
                note=redactor_for(change).clean(draft.note),
            )
        )
        if change.actor.user in (None, memory.user):  # An end user moves nothing that is shared.
            cited[memory.id] = promotion.with_citation(memory, events[-1])
        change.audit(memory.id)
    await history.add_events(change.graph, events)
    await memories.set_counters(change.graph, cited.values())
    return events


@operation("memory.promotion_candidates", Capability.READ)
async def promotion_candidates(caller: Caller, first: PageSize = DEFAULT_PAGE_SIZE) -> list[Memory]:
    return await listing.most_cited(caller.graph, first)


async def _reclass(change: Change, memory: Memory, wanted: ClassChange) -> Memory:
    if wanted.enforcement and wanted.to is MemoryClass.OBSERVATION:
        raise InvalidInput("enforcement: an OBSERVATION has none", field="enforcement")
    moved = change.next_version(
        promotion.reclassed(memory, wanted.to, wanted.enforcement, change.now, change.actor.policy)
    )
    event = promotion_of(change, memory, moved, redactor_for(change).clean(wanted.reason))
    await change.revise(moved)
    await history.add_events(change.graph, [event])
    return moved
