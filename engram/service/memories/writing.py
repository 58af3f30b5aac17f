"""Writes new memories. Facts, relations, turns and imports all come through `commit`."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.audit.denials import denials_among
from engram.domain.errors import Forbidden, LimitExceeded, UserError
from engram.domain.ids import new_id, new_salt
from engram.domain.knowledge.entities import EntityRef, Link, slot_about
from engram.domain.knowledge.entity_resolver import EntityResolver
from engram.domain.memories import confidence, replacement
from engram.domain.memories.admission import Admission
from engram.domain.memories.confidence_scale import fraction_warning
from engram.domain.memories.drafts import Claim, MemoryDraft
from engram.domain.memories.memory import (
    Memory,
    MemoryClass,
    Source,
    Status,
    Written,
    searchable_text,
)
from engram.domain.review import promotion
from engram.long_texts import work_on
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.memories.effects import Revisions, confirmation
from engram.service.memories.preparation import Prepared, in_parts, prepare
from engram.store.knowledge import entities, entity_lookup
from engram.store.memories import history, memories
from engram.store.memories.memories import Indexed

Refusal = UserError | Forbidden


@operation("memory.write", Capability.WRITE)
async def write(caller: Caller, draft: MemoryDraft) -> Written:
    prepared = await prepare(caller, [draft])
    [written] = await caller.transact(partial(commit_all, items=prepared))
    return written


@operation("memory.write_many", Capability.WRITE)
async def write_many(caller: Caller, inputs: Sequence[Any]) -> list[Written | Refusal]:
    """Each input is a `MemoryDraft` or its fields. One that is refused doesn't stop the rest."""
    if len(inputs) > limits.BATCH:
        raise LimitExceeded(f"inputs: at most {limits.BATCH} in one batch", field="inputs")
    drafts: list[MemoryDraft | UserError] = []
    for some in limits.in_steps(list(inputs)):
        drafts += await work_on(map(repr, some), partial(_parsed_all, some))
    prepared = await prepare(caller, [draft for draft in drafts if isinstance(draft, MemoryDraft)])
    parts = [await caller.transact(partial(commit, items=part)) for part in in_parts(prepared)]
    committed = chain.from_iterable(parts)
    results = [next(committed) if isinstance(draft, MemoryDraft) else draft for draft in drafts]
    await caller.audit_denials("memory.write_many", denials_among(results))
    return results


async def commit_all(change: Change, items: Sequence[Prepared]) -> list[Written]:
    """Like `commit`, but a refusal is raised, and so undoes the whole transaction."""
    results = await commit(change, items)
    for result in results:
        if not isinstance(result, Written):
            raise result
    return [result for result in results if isinstance(result, Written)]


async def commit(change: Change, items: Sequence[Prepared]) -> list[Written | Refusal]:
    """Store what is new, retire what it replaces, and answer for each item in order."""
    resolver = await entity_lookup.resolver(
        change.graph,
        [reference for item in items for reference, _, _ in _references(item.claim)],
        [_public_text(item.claim) for item in items],
        {item.claim.scope.user for item in items},
    )
    replaced = [item.claim.supersedes for item in items if item.claim.supersedes]
    targets = await memories.get(change.graph, replaced) if replaced else {}
    texts = [item.claim.content for item in items]

    def candidate(item: Prepared) -> Memory | UserError:
        return _candidate(change, item, resolver, targets.get(item.claim.supersedes or ""))

    def judged(candidate: Memory | UserError, item: Prepared) -> Written | Refusal:
        return batch.add(candidate, item) if isinstance(candidate, Memory) else candidate

    candidates = await work_on(texts, lambda: list(map(candidate, items)))
    admission = await admission_of(change, *(c for c in candidates if isinstance(c, Memory)))
    batch = _Batch(change, admission)
    results = await work_on(texts, lambda: list(map(judged, candidates, items)))
    await batch.store(resolver)
    return results


class _Batch:
    def __init__(self, change: Change, admission: Admission) -> None:
        self._change = change
        self._admission = admission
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

    async def store(self, resolver: EntityResolver) -> None:
        change, new = self._change, [item.memory for item in self._new]
        attached = [entity for memory in new for entity in memory.entities]
        await entities.save_named(change.graph, resolver, attached, change.now)
        await change.insert(self._new)
        await self._revisions.store(promoted_because="Its text was written again.")
        if facts := [memory for memory in new if memory.memory_class is MemoryClass.FACT]:
            await history.add_events(change.graph, [confirmation(change, fact) for fact in facts])


async def admission_of(change: Change, *newcomers: Memory) -> Admission:
    forms = [*newcomers, *filter(None, map(replacement.as_first_written, newcomers))]
    return Admission(change.actor, change.now, await memories.related_to(change.graph, forms))


def authorship(change: Change) -> dict[str, Any]:
    """The fields of a memory that come from the credential and the clock."""
    return {
        "id": new_id("mem"),
        "salt": new_salt(),
        "created_at": change.now,
        "created_by": change.actor.principal,
        "on_behalf_of": change.actor.on_behalf_of,
        "by_user": change.actor.user is not None,
        "updated_at": change.now,
        "updated_by": change.actor.principal,
    }


def _parsed_all(inputs: Sequence[Any]) -> list[MemoryDraft | UserError]:
    return [_parsed(fields) for fields in inputs]


def _parsed(fields: Any) -> MemoryDraft | UserError:
    try:
        return MemoryDraft.parse(fields)
    except UserError as error:
        return error


def _references(claim: Claim) -> list[tuple[EntityRef, Link, str]]:
    listed = Link.MENTIONS if claim.subject else Link.ABOUT
    ends = [(claim.subject, Link.ABOUT, "subject"), (claim.object, Link.HAS_OBJECT, "target")]
    return [
        *((reference, link, field) for reference, link, field in ends if reference),
        *((reference, listed, "entities") for reference in claim.entities),
    ]


def _public_text(claim: Claim) -> str:
    """An edge to an entity would give away what a sensitive text says."""
    return "" if claim.sensitive else searchable_text(claim.title, claim.content)


def _candidate(
    change: Change, item: Prepared, resolver: EntityResolver, target: Memory | None
) -> Memory | UserError:
    claim = item.claim
    resolver = resolver.for_user(claim.scope.user)
    try:
        listed = [resolver.attach(*reference) for reference in _references(claim)]
    except UserError as error:
        return error
    usual_source = Source.USER_PROVIDED if change.actor.is_human else Source.OBSERVATION
    initial = confidence.INITIAL[claim.memory_class]
    decided = {
        "status": Status.ACTIVE,
        "enforcement": claim.enforcement or promotion.enforcement_for(claim.memory_class, None),
        "source": claim.source or usual_source,
        "entities": resolver.with_mentions(listed, _public_text(claim)),
        "base_confidence": initial if claim.confidence is None else claim.confidence,
        "evidence_at": change.now,
        "created_at": claim.created_at or change.now,
        "by_user": claim.by_user,
        "supersedes_id": claim.supersedes,
        "slot": slot_about(listed[0].id, claim.slot)
        if claim.slot and claim.subject
        else claim.slot,
    }
    memory = Memory.model_validate(vars(claim) | authorship(change) | decided)
    return replacement.placed(memory, target, item.named) if target else memory
