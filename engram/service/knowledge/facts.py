"""Saves and loads facts by concept."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from engram.domain import limits
from engram.domain.access.end_users import require_own
from engram.domain.access.permissions import Capability
from engram.domain.errors import InvalidInput, LimitExceeded
from engram.domain.ids import new_id
from engram.domain.knowledge.facts import (
    Cardinality,
    Concept,
    ConceptDraft,
    Fact,
    FactDraft,
    FactQuery,
    closest,
    fact_claim,
    prevailing,
)
from engram.domain.memories.memory import Memory, Scope, Written
from engram.service.change import Change
from engram.service.gate import Caller, operation, transaction
from engram.service.knowledge.entities import named
from engram.service.memories.preparation import Prepared, in_parts, prepare, redactor_for
from engram.service.memories.writing import commit_all
from engram.store.knowledge import concepts, entities, entity_lookup


@operation("fact.save", Capability.WRITE)
async def save(caller: Caller, draft: FactDraft) -> list[Written]:
    """Without a cardinality, a new concept is SINGLE for one value and MULTIPLE for several."""
    known = await concepts.get(caller.graph, draft.concept.keyword, draft.scope.user)
    suggested = Cardinality.SINGLE if len(draft.values) == 1 else Cardinality.MULTIPLE
    cardinality = draft.concept.cardinality or (known.cardinality if known else suggested)
    if cardinality is Cardinality.SINGLE and len(draft.values) > 1:
        raise InvalidInput("values: a SINGLE concept takes one value", field="values")
    concept = draft.concept.replace(cardinality=cardinality)
    subject = draft.subject and await named(caller, draft.subject, "subject", draft.scope.user)
    shared = draft.model_dump(include={"confidence", "sensitive", "propose"})
    claims = [fact_claim(concept, v, subject, draft.scope).replace(**shared) for v in draft.values]
    prepared = await prepare(caller, claims)

    async def store(items: list[Prepared], change: Change) -> list[Written]:
        await declare(change, concept, draft.scope.user)
        return await commit_all(change, items)

    return [it for part in in_parts(prepared) for it in await caller.transact(partial(store, part))]


@operation("fact.load", Capability.READ)
async def load(caller: Caller, query: FactQuery) -> list[Fact]:
    """By concept, and within one the subject of the highest priority first."""
    keywords = await _keywords(caller, query)
    subjects = await entity_lookup.current_ids(caller.graph, query.subjects)
    subjects = await entities.with_namesakes(caller.graph, subjects)
    found = await answers(caller, keywords, subjects, query.scopes)
    if sum(len(fact.memories) for fact in found) > limits.FACT_VALUES:
        problem = f"More than {limits.FACT_VALUES} values match. Name a concept, subject or scope."
        raise LimitExceeded(problem)
    order = keywords or sorted({fact.concept.keyword for fact in found})
    found.sort(key=lambda fact: (order.index(fact.concept.keyword), -fact.rank))
    return found if query.include_overridden else not_overridden(caller, found, query.scopes)


async def answers(
    caller: Caller, keywords: list[str] | None, subjects: list[str], scopes: Sequence[Scope]
) -> list[Fact]:
    """They hold at most one value more than `load` may return."""
    stored = await concepts.answers(
        caller.graph, keywords, subjects, scopes, caller.now(), limits.FACT_VALUES + 1
    )
    grouped: dict[tuple[Concept, str, Scope, Scope | None], list[Memory]] = defaultdict(list)
    for concept, memory in stored:
        subject_id = memory.subject.id if memory.subject else ""
        grouped[concept, subject_id, memory.scope, memory.within].append(memory)
    known = await entities.get(caller.graph, (id for _, id, *_ in grouped))
    return [
        Fact(concept=concept, subject=known.get(id), scope=scope, memories=tuple(memories))
        for (concept, id, scope, _), memories in grouped.items()
    ]


def not_overridden(caller: Caller, found: list[Fact], scopes: Sequence[Scope]) -> list[Fact]:
    return prevailing(found, {caller.actor.user, *(scope.user for scope in scopes)})


@operation("concept.list", Capability.READ)
async def all_concepts(caller: Caller) -> list[Concept]:
    return await concepts.by_keyword(caller.graph)


@transaction("concept.save", Capability.WRITE)
async def save_concept(change: Change, draft: ConceptDraft) -> Concept:
    """Define a concept before it has facts, or describe it anew."""
    known = await concepts.get(change.graph, draft.keyword)
    concept = known or await _new_concept(change, draft, change.actor.user)
    concept.require(draft.cardinality, "cardinality")
    description = draft.description or concept.description
    if concept.user != change.actor.user and description == concept.description:
        return concept
    require_own(change.actor.user, concept.user, "description")
    return await _stored(change, concept.replace(description=description, implicit=False), known)


async def declare(
    change: Change, draft: ConceptDraft, user: str | None = None, by_user: bool = False
) -> Concept:
    """Make sure of the concept that `user`'s facts will answer. A description is never replaced."""
    owner = user if by_user else change.actor.user
    known = await concepts.get(change.graph, draft.keyword, user)
    concept = known or await _new_concept(change, draft, owner)
    concept.require(draft.cardinality, "concept.cardinality")
    if concept.user != owner:
        return concept
    description = concept.description or draft.description
    return await _stored(change, concept.replace(description=description), known)


async def _new_concept(change: Change, draft: ConceptDraft, owner: str | None) -> Concept:
    if await concepts.count(change.graph) >= limits.CONCEPTS:
        raise LimitExceeded(f"A workspace has at most {limits.CONCEPTS} concepts.", field="concept")
    return Concept(
        id=new_id("con"),
        keyword=draft.keyword,
        cardinality=draft.cardinality or Cardinality.SINGLE,
        implicit=True,
        user=owner,
        created_at=change.now,
    )


async def _stored(change: Change, concept: Concept, before: Concept | None) -> Concept:
    concept = concept.replace(description=redactor_for(change).clean(concept.description))
    if concept != before:
        await concepts.save(change.graph, [concept])
        change.audit(concept.id, action="concept.save")
    return concept


async def _keywords(caller: Caller, query: FactQuery) -> list[str] | None:
    """The concepts asked for, the closest first, or None for all."""
    if query.description is None:
        return [query.concept] if query.concept else None
    if query.concept:
        raise InvalidInput("description: give this or a concept, not both", field="description")
    runtime, candidates = caller.runtime, await concepts.by_keyword(caller.graph)
    cache = runtime.concept_vectors
    vectors = {concept.text: cache[concept.text] for concept in candidates if concept.text in cache}
    if missing := list({concept.text for concept in candidates} - vectors.keys()):
        for text, vector in zip(
            missing, await runtime.embedder.embed_documents(missing), strict=True
        ):
            vectors[text] = cache[text] = np.array(vector, np.float32)
    asked = np.array(await runtime.embedder.embed_query(query.description))
    cosines = {concept.keyword: float(vectors[concept.text] @ asked) for concept in candidates}
    return closest(cosines, runtime.settings.server.unrelated_cosine)
