"""Writes new memories. Facts, relations, turns and imports all come through here."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any

from engram.domain import limits
from engram.domain.access.permissions import Capability
from engram.domain.audit.denials import denials_among
from engram.domain.errors import LimitExceeded, UserError
from engram.domain.memories.admission import Admission
from engram.domain.memories.drafts import MemoryDraft
from engram.domain.memories.memory import (
    Memory,
    Written,
)
from engram.long_texts import work_on
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.memories import write_groups
from engram.service.memories.batch import (
    Batch,
    Refusal,
    candidate_of,
    forms_of,
    public_text,
    references_of,
)
from engram.service.memories.preparation import Prepared, in_parts, prepare
from engram.store.knowledge import entity_lookup
from engram.store.memories import memories


@operation("memory.write", Capability.WRITE)
async def write(caller: Caller, draft: MemoryDraft) -> Written:
    return await write_one(caller, draft)


async def write_one(caller: Caller, draft: MemoryDraft) -> Written:
    """For an operation whose whole change is one memory. It may share its commit with others."""
    [item] = await prepare(caller, [draft])
    if write_groups.can_join(caller, item):
        return await write_groups.commit(caller, item)
    [written] = await caller.transact(partial(commit_all, items=[item]))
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
        [reference for item in items for reference, _, _ in references_of(item.claim)],
        [public_text(item.claim) for item in items],
        {item.claim.scope.user for item in items},
    )
    replaced = [item.claim.supersedes for item in items if item.claim.supersedes]
    targets = await memories.get(change.graph, replaced) if replaced else {}
    texts = [item.claim.content for item in items]

    def candidate(item: Prepared) -> Memory | UserError:
        target = targets.get(item.claim.supersedes or "")
        return candidate_of(change.actor, change.now, item, resolver, target)

    def judged(candidate: Memory | UserError, item: Prepared) -> Written | Refusal:
        return batch.add(candidate, item) if isinstance(candidate, Memory) else candidate

    candidates = await work_on(texts, lambda: list(map(candidate, items)))
    admission = await admission_of(change, *(c for c in candidates if isinstance(c, Memory)))
    batch = Batch(change, admission, resolver)
    results = await work_on(texts, lambda: list(map(judged, candidates, items)))
    await batch.store()
    return results


async def admission_of(change: Change, *newcomers: Memory) -> Admission:
    related = await memories.related_to(change.graph, forms_of(newcomers))
    return Admission(change.actor, change.now, related)


def _parsed_all(inputs: Sequence[Any]) -> list[MemoryDraft | UserError]:
    return [_parsed(fields) for fields in inputs]


def _parsed(fields: Any) -> MemoryDraft | UserError:
    try:
        return MemoryDraft.parse(fields)
    except UserError as error:
        return error
