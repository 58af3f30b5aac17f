"""Learns from a conversation. Its turns are stored first, so a model that fails loses nothing."""

from dataclasses import dataclass
from functools import partial
from typing import Self

from engram.domain.access.permissions import Capability
from engram.domain.audit.denials import DENYING_CODES, Denial
from engram.domain.errors import (
    EngramError,
    ErrorCode,
    Forbidden,
    ModelNotConfigured,
    ModelUnavailable,
    UserError,
)
from engram.domain.knowledge.entities import EntityRef
from engram.domain.learning.extraction import Extraction, Part, claims_of
from engram.domain.learning.extraction_input import (
    ConversationKind,
    ExtractionInput,
    LearningRequest,
)
from engram.domain.learning.findings import Finding, Named, SessionState
from engram.domain.memories.drafts import Claim
from engram.domain.memories.memory import Memory, Status, Written
from engram.domain.review.policy import LearningMode
from engram.service.change import Change
from engram.service.gate import Caller, operation
from engram.service.knowledge import facts
from engram.service.knowledge.entities import named
from engram.service.learning import extraction_input
from engram.service.memories.editing import retire
from engram.service.memories.preparation import prepare
from engram.service.memories.writing import commit
from engram.store.memories import memories


@dataclass(frozen=True)
class NotExtracted:
    code: ErrorCode
    message: str
    retryable: bool
    part: str | None
    """The list that the finding was in. None means that nothing at all was extracted."""

    @classmethod
    def of(cls, error: EngramError, part: Part | None = None) -> Self:
        return cls(error.code, error.message, error.retryable, part.name if part else None)


@dataclass(frozen=True)
class Learned:
    turns: list[Memory]
    memories: list[Memory]
    not_extracted: list[NotExtracted]


@operation("conversation.learn", Capability.WRITE)
async def learn(caller: Caller, request: LearningRequest) -> Learned:
    given = await extraction_input.store_turns(caller, request)
    try:
        results = await _extract(caller, given)
    except (ModelUnavailable, ModelNotConfigured, UserError) as error:
        results = [NotExtracted.of(error)]
    gaps = [result for result in results if isinstance(result, NotExtracted)]
    denials = [Denial(gap.code) for gap in gaps if gap.code in DENYING_CODES]
    await caller.audit_denials("conversation.learn", denials)
    learned = {result.id: result for result in results if isinstance(result, Memory)}
    return Learned([said.turn for said in given.turns.values()], list(learned.values()), gaps)


async def _extract(caller: Caller, given: ExtractionInput) -> list[Memory | NotExtracted]:
    model = caller.runtime.language_model
    if model is None:
        raise ModelNotConfigured("No language model is configured. Set ENGRAM_LLM_MODEL.")
    given = await extraction_input.with_background(caller, given)
    extraction = Extraction.under(caller.actor.policy, given)
    answer = await model.ask(extraction.instructions, given.material(), extraction.shape)
    writer = _FindingWriter(caller, given)
    for part, finding in extraction.findings(answer):
        await writer.add(part, finding)
    results = await writer.store()
    if given.kind is ConversationKind.CODING:
        await caller.transact(partial(_archive_turns, given=given))
    return results


async def _archive_turns(change: Change, given: ExtractionInput) -> None:
    """A reviewer can still read the turn that a proposal came from, and no agent recalls it."""
    ids = (said.turn.id for said in given.turns.values())
    for turn in (await memories.get(change.graph, ids)).values():
        if turn.status is Status.ACTIVE:
            await retire(change, turn, propose=False)


class _FindingWriter:
    """Turns findings into claims, and stores them together. One that is refused stops no other."""

    def __init__(self, caller: Caller, given: ExtractionInput) -> None:
        self._caller = caller
        self._scene = given
        self._entities: dict[Named, EntityRef] = {}
        self._claims: list[tuple[Part, Claim]] = []
        self._cleared: list[Memory] = []
        self._refused: list[NotExtracted] = []

    async def add(self, part: Part, finding: Finding) -> None:
        caller, given = self._caller, self._scene
        try:
            for name in set(finding.names) - self._entities.keys():
                reference = EntityRef.parse(dict(name))
                self._entities[name] = await named(caller, reference, "entity", given.scope.user)
            claims = claims_of(part, finding, given, self._entities, caller.actor)
        except (UserError, Forbidden) as error:
            self._refused.append(NotExtracted.of(error, part))
            return
        self._claims += ((part, claim) for claim in claims)
        if isinstance(finding, SessionState):
            self._cleared += finding.cleared(given)

    async def store(self) -> list[Memory | NotExtracted]:
        items = await prepare(self._caller, [claim for _, claim in self._claims])

        async def work(change: Change) -> list[Memory | NotExtracted]:
            for keyword in {claim.concept for _, claim in self._claims if claim.concept}:
                await facts.declare(change, self._scene.concept(keyword), self._scene.scope.user)
            results = await commit(change, items)
            await self._clear(change)
            return [
                result.memory if isinstance(result, Written) else NotExtracted.of(result, part)
                for (part, _), result in zip(self._claims, results, strict=True)
            ]

        stored = await self._caller.transact(work) if items or self._cleared else []
        return [*stored, *self._refused]

    async def _clear(self, change: Change) -> None:
        held = change.actor.policy.session_mode is LearningMode.PROPOSE
        for memory in (await memories.get(change.graph, (m.id for m in self._cleared))).values():
            if memory.status is Status.ACTIVE:
                await retire(change, memory, propose=held or memory.is_settled)
