"""Learns from stored turns. All that is found is stored in one transaction, or nothing is."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from engram.domain.audit.denials import DENYING_CODES, Denial
from engram.domain.errors import InvalidState, ModelNotConfigured
from engram.domain.learning.extraction import NotExtracted, Part, claim_of, modes_under
from engram.domain.learning.extraction_input import ConversationKind, ExtractionInput
from engram.domain.memories.memory import Memory, Status, Written
from engram.domain.review.policy import LearningMode
from engram.providers.language import LanguageModel
from engram.service.change import Change
from engram.service.gate import Caller
from engram.service.knowledge import facts
from engram.service.learning import extraction_input
from engram.service.learning.findings import Extraction
from engram.service.memories.editing import retire
from engram.service.memories.preparation import prepare
from engram.service.memories.writing import commit
from engram.store.memories import memories

LEARNING = "conversation.learn"


@dataclass(frozen=True)
class Extracted:
    memories: list[Memory] = field(default_factory=list)
    gaps: list[NotExtracted] = field(default_factory=list)


class Overtaken(InvalidState):
    """What the model read, or the policy that it read under, has changed since."""

    retryable = True


def model_of(caller: Caller) -> LanguageModel:
    if model := caller.runtime.language_model:
        return model
    raise ModelNotConfigured("No language model is configured. Set ENGRAM_LLM_MODEL.")


async def extract(
    caller: Caller,
    given: ExtractionInput,
    finish: Callable[[Change, Extracted], Awaitable[None]] | None = None,
) -> Extracted:
    """`finish` runs in the transaction that stores the findings."""
    model = model_of(caller)
    given = await extraction_input.with_background(caller, given)
    found = Extraction(caller, model, given)
    await found.run()
    claims = [claim_of(it, found.modes, given, caller.actor) for it in found.findings]
    items = await prepare(caller, claims)

    async def store(change: Change) -> Extracted:
        await _require_unchanged(change, found)
        for keyword in {claim.concept for claim in claims if claim.concept}:
            await facts.declare(change, given.concept(keyword), given.scope.user)
        results = await commit(change, items) if items else []
        await _retire_spent(change, found)
        stored = {it.memory.id: it.memory for it in results if isinstance(it, Written)}
        refused = [
            NotExtracted.of(result, finding.part)
            for finding, result in zip(found.findings, results, strict=True)
            if not isinstance(result, Written)
        ]
        extracted = Extracted(list(stored.values()), [*refused, *found.gaps])
        if finish:
            await finish(change, extracted)
        return extracted

    extracted = await caller.transact(store)
    denials = [Denial(gap.code) for gap in extracted.gaps if gap.code in DENYING_CODES]
    await caller.audit_denials(LEARNING, denials)
    return extracted


async def _require_unchanged(change: Change, found: Extraction) -> None:
    """A model takes its time, and must not bring back what was erased or edited meanwhile."""
    given = found.given
    turns = (said.turn for said in given.turns)
    read = [*turns, *given.earlier, *given.session_context, *given.profile]
    now = await memories.get(change.graph, (memory.id for memory in read))
    if any(it.id not in now or now[it.id].content != it.content for it in read):
        raise Overtaken("Something that the model was reading was erased or edited meanwhile.")
    if modes_under(change.actor.policy, given) != found.modes:
        raise Overtaken("The workspace's policy changed while the model was reading.")


async def _retire_spent(change: Change, found: Extraction) -> None:
    """The parts of the session's context that were cleared, and a coding session's turns.

    A reviewer can still read the turn that a proposal came from, and no agent recalls it.
    """
    spent = list(found.cleared)
    if found.given.kind is ConversationKind.CODING:
        spent += (said.turn for said in found.given.turns)
    is_held = found.modes.get(Part.SESSION_CONTEXT) is LearningMode.PROPOSE
    for memory in (await memories.get(change.graph, (it.id for it in spent))).values():
        if memory.status is Status.ACTIVE:
            await retire(change, memory, propose=is_held or memory.is_settled)
