"""What a replacement takes over from its target, and what is left of the target."""

from collections.abc import Set
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from engram.domain.dates import brief
from engram.domain.errors import InvalidInput
from engram.domain.knowledge.entities import Attachment, Link
from engram.domain.memories.confidence import INITIAL
from engram.domain.memories.drafts import ONLY_FOR_RULES
from engram.domain.memories.memory import WHOLE_WORKSPACE, Memory, Status
from engram.domain.review import promotion, protection

_FILING = ("scope", "tags", "collection")
_STRUCTURE = ("slot", "concept", "relation_type", "distinction")
_DESCRIBING_STRUCTURE = ("kind", "title", "metadata")


@dataclass(frozen=True)
class Effect:
    """What happens when a memory is written or approved."""

    memory: Memory
    """The one that then stands."""
    duplicate: Memory | None = None
    """An active memory that says the same, and so stands instead, as it is now."""
    target: Memory | None = None
    """The memory that is replaced or changed, as it is now."""
    remainder: Memory | None = None
    """The target afterwards."""

    @property
    def warning(self) -> str | None:
        """Says so if the target does not simply give way."""
        target, rest = self.target, self.remainder
        if target is None or rest is None or rest.status is not Status.ACTIVE:
            return None
        if not covers(self.memory, target):
            return f"{target.id} stays active, because this has another scope."
        end = rest.valid_until
        return f"{target.id} stays in effect until {brief(end)}." if end else None


def placed(memory: Memory, target: Memory, named: Set[str]) -> Memory:
    """Where the target stood, in all that the author did not name."""
    memory = memory.replace(**_unnamed(target, _FILING, named))
    if "scope" not in named:
        memory = memory.replace(within=target.within)
    if memory.slot or memory.concept or memory.relation_type:
        return memory  # It fills something of its own.
    if not memory.listed_entities and "entities" not in named:
        memory = _listing(memory, target.listed_entities)
    if not (target.slot or target.concept or target.relation_type):
        return memory.replace(**_unnamed(target, ("kind",), named))

    ends = [end for end in (target.subject, target.object) if end]
    listed = {entity.id for entity in memory.listed_entities}
    is_another_relation = target.relation_type and not listed >= {end.id for end in ends}
    if memory.scope != target.scope or is_another_relation:
        return memory
    others = (e for e in memory.listed_entities if e.id not in {end.id for end in ends})
    return _listing(memory, (*ends, *(e.replace(link=Link.MENTIONS) for e in others))).replace(
        **_unnamed(target, _STRUCTURE, set()), **_unnamed(target, _DESCRIBING_STRUCTURE, named)
    )


def as_first_written(memory: Memory) -> Memory | None:
    """A writer who is told what a new text outdates writes it again, now as a replacement. The
    first had none of the entities that the second takes from its target."""
    is_plain = not (memory.slot or memory.concept or memory.relation_type)
    differs = memory.supersedes_id and is_plain and memory.listed_entities
    return memory.replace(entities=()) if differs else None


def inheriting(memory: Memory, target: Memory, named: Set[str]) -> Memory:
    """As protected as the target, in all that the author did not name, but never a FACT."""
    if memory.derived_from:  # A model's labels are nobody's choice.
        named = named - protection.FIELDS
    target = protection.unconfirmed(target)
    changes: dict[str, Any] = {}
    if "weight" not in named:
        changes["weight"] = max(memory.weight, target.weight, key=protection.weight_rank)
    if "memory_class" not in named and target.is_settled and not memory.is_settled:
        changes["memory_class"] = target.memory_class
        if "confidence" not in named:
            changes["base_confidence"] = INITIAL[target.memory_class]
    heir = memory.replace(**changes)
    if "enforcement" in named and not heir.is_settled:
        raise InvalidInput(f"enforcement: {ONLY_FOR_RULES}", field="enforcement")
    enforcement = memory.enforcement if "enforcement" in named else target.enforcement
    return heir.replace(enforcement=promotion.enforcement_for(heir.memory_class, enforcement))


def require_room(memory: Memory, now: datetime) -> None:
    """One slot has one active holder, so the next can't wait there for its day."""
    if memory.slot and memory.valid_from and memory.valid_from > now:
        problem = "validFrom: a single value can't be replaced ahead of time; write it on that day"
        raise InvalidInput(problem, field="validFrom")


def covers(memory: Memory, target: Memory) -> bool:
    """Whether all who recall the target would recall this too."""
    return memory.scope in (target.scope, WHOLE_WORKSPACE)


def remainder_of(target: Memory, replacement: Memory, now: datetime) -> Memory:
    """A target gives way only where and when its replacement holds."""
    if not covers(replacement, target):
        return target
    start = replacement.valid_from
    if start is None or start <= max(now, target.valid_from or now):
        return target.replace(status=Status.SUPERSEDED, replaced_by_id=replacement.id)
    if target.is_expired(start):
        return target
    return target.replace(valid_until=start, replaced_by_id=replacement.id)


def _unnamed(target: Memory, fields: tuple[str, ...], named: Set[str]) -> dict[str, Any]:
    return {name: getattr(target, name) for name in fields if name not in named}


def _listing(memory: Memory, listed: tuple[Attachment, ...]) -> Memory:
    ids = {entity.id for entity in listed}
    mentioned = (entity for entity in memory.entities if entity.inferred and entity.id not in ids)
    return memory.replace(entities=(*listed, *mentioned))
