"""What an admin needs to see of a proposal, and the ways in which it can be approved."""

from collections.abc import Sequence
from dataclasses import dataclass

from engram.console.template_filters import held_for
from engram.domain.memories.memory import Memory, MemoryClass
from engram.domain.review.near_matches import NearMatch
from engram.service.gate import Caller
from engram.service.memories import reading
from engram.service.review import approval, near_matches
from engram.service.review.approval import Preview


@dataclass(frozen=True)
class Option:
    """One way to approve."""

    proposed: Memory
    target: Memory | None
    preview: Preview

    @property
    def versions(self) -> str:
        """What the page showed, for a form to send back."""
        target_version = self.target.version if self.target else ""
        return f"{self.proposed.id}:{self.proposed.version}:{target_version}"

    @property
    def retires_fact(self) -> bool:
        effect = self.preview.effect
        if effect is None or effect.target is None or effect.remainder == effect.target:
            return False
        before, after = effect.target.memory_class, effect.memory.memory_class
        return before is MemoryClass.FACT and after is not MemoryClass.FACT


@dataclass(frozen=True)
class Related:
    memory: Memory
    match: NearMatch | None
    replacing: Option | None


@dataclass(frozen=True)
class Card:
    as_proposed: Option
    related: list[Related]


async def cards_for(caller: Caller, proposals: Sequence[Memory]) -> list[Card]:
    """One that has just been decided gets no card."""
    ids = [memory.id for memory in proposals]
    previews, similar = await approval.preview(caller, ids), await near_matches.of(caller, ids)
    return [
        await _card(caller, memory, previews[memory.id], similar.get(memory.id, []))
        for memory in proposals
        if memory.id in previews
    ]


async def _card(caller: Caller, memory: Memory, preview: Preview, similar: list[NearMatch]) -> Card:
    proposal = memory.proposal
    named_id = proposal.target_id if proposal else None
    _, resembled_id = held_for(proposal.reason if proposal else "")
    target = (preview.effect and preview.effect.target) or await _get(caller, named_id)
    successor_id = target.replaced_by_id if target and preview.obstacle else None
    matches = {match.memory.id: match for match in similar}

    related = []
    for id in dict.fromkeys([successor_id, *matches, resembled_id]):
        other = matches[id].memory if id in matches else await _get(caller, id)
        if other is None or (target and other.id == target.id):
            continue
        is_rival = id == successor_id or (other.is_settled and target is None)
        replacing = await _replacing(caller, memory, other) if is_rival else None
        related.append(Related(other, matches.get(other.id), replacing))
    return Card(Option(memory, target, preview), related)


async def _replacing(caller: Caller, memory: Memory, other: Memory) -> Option | None:
    preview = (await approval.preview(caller, [memory.id], other.id)).get(memory.id)
    is_possible = preview and preview.effect and preview.effect.target
    return Option(memory, other, preview) if preview and is_possible else None


async def _get(caller: Caller, id: str | None) -> Memory | None:
    return await reading.get(caller, id) if id else None
