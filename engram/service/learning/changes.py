"""Compares each finding with what is known, so that it can replace what it outdates."""

from contextlib import suppress

import numpy as np

from engram.domain.knowledge.entities import EntityRef
from engram.domain.knowledge.statements import EVENT_KIND
from engram.domain.learning import grounding
from engram.domain.learning.answers import Verdict
from engram.domain.learning.extraction import Finding, Part
from engram.domain.learning.extraction_input import ExtractionInput
from engram.domain.learning.verdicts import (
    as_sentence,
    wording_allows_change,
    wording_allows_repeat,
)
from engram.domain.memories.drafts import MemoryFilter
from engram.domain.memories.memory import Memory
from engram.domain.values import normalise
from engram.providers.language import UnusableAnswer
from engram.service.gate import Caller
from engram.service.learning.reading import Reader, together
from engram.service.recall import updates
from engram.service.recall.context import scopes_of
from engram.service.recall.search import RecallRequest, best_matches

COMPARED = 2
"""With so many memories each finding is compared, in a request each."""
_SEARCHED = 10


async def compared(
    caller: Caller, reader: Reader, given: ExtractionInput, findings: list[Finding]
) -> list[Finding]:
    """Without those that repeat a memory in other words. Only one can replace each memory."""

    async def verdicts(finding: Finding, known: list[Memory]) -> Finding | None:
        for memory in known:
            if believed := await _believable(caller, given, finding, memory):
                with suppress(UnusableAnswer):  # Both then stand, and recall's own rules apply.
                    verdict = await reader.verdict(as_sentence(memory), finding.claim.content)
                    if verdict in believed:
                        return None if verdict is Verdict.SAME else _replacing(finding, memory)
        return finding

    similar = [await _similar(caller, given, finding) for finding in findings]
    judged = await together(map(verdicts, findings, similar))
    kept, replaced = [], set()
    for finding, result in zip(findings, judged, strict=True):
        if result:
            target = result.replaces and result.replaces.id
            kept.append(finding if target in replaced else result)
            replaced |= {target} - {None}
    return kept


async def _similar(caller: Caller, given: ExtractionInput, finding: Finding) -> list[Memory]:
    """A slot's value is replaced without being named, and a concept's values add up."""
    text = finding.claim.content
    scopes = (given.scope, *scopes_of(caller, given.user, given.session))
    filters = [MemoryFilter(scopes=scopes, collection="semantic")]  # It leaves out the turns.
    if finding.part is Part.EVENTS:
        filters.append(MemoryFilter(scopes=scopes, kinds=(EVENT_KIND,)))
    hits = []
    for wanted in filters:
        request = RecallRequest(query=text, filter=wanted, limit=_SEARCHED)
        hits += (await best_matches(caller, request)).hits
    found = [hit.memory for hit in sorted(hits, key=lambda hit: -hit.score)]
    if any(normalise(m.content) == normalise(text) and m.scope == given.scope for m in found):
        return []  # It was learned before, with all that it replaced.
    own = grounding.words(text)
    return [
        memory
        for memory in found
        if not (memory.slot or memory.concept or memory.sensitive)
        and (memory.relation_type or finding.part is not Part.RELATIONS)
        and not own.isdisjoint(grounding.words(memory.text))
    ][:COMPARED]


def _replacing(finding: Finding, target: Memory) -> Finding:
    claim = finding.claim
    if target.relation_type and target.subject and not claim.relation_type:
        # With both ends, or with no entities, "Ana left Acme" would be new words for the relation.
        claim = claim.replace(subject=EntityRef(id=target.subject.id), entities=())
    return finding._replace(claim=claim, replaces=target)


async def _believable(
    caller: Caller, given: ExtractionInput, finding: Finding, memory: Memory
) -> set[Verdict]:
    """A wrong verdict would retire a memory or lose a finding, so the wording must allow it too.

    An operator who lets the model judge updates has found that it needs no such check.
    """
    older, newer = as_sentence(memory), finding.claim.content
    one, another = await caller.runtime.embedder.embed_documents([older, newer])
    alike = updates.model_profile(caller).similarity(older, newer, float(np.dot(one, another)))
    is_trusted = caller.runtime.settings.language.judge_updates
    believed = set()
    if is_trusted or wording_allows_change(older, newer, updates.similarity(caller, alike)):
        believed.add(Verdict.CHANGED)
    is_plain = finding.part in (Part.MEMORIES, Part.ENTITY_FACTS) and memory.scope == given.scope
    is_as_settled = memory.is_settled or finding.claim.memory_class is memory.memory_class
    if is_plain and is_as_settled and wording_allows_repeat(older, newer):
        believed.add(Verdict.SAME)
    return believed
