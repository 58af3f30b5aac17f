"""What a decision will do, in sentences for the admin who takes it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from engram.domain.dates import brief
from engram.domain.knowledge.entities import is_named
from engram.domain.memories.drafts import MemoryEdit
from engram.domain.memories.memory import Memory, MemoryClass, Scope, Status
from engram.domain.memories.replacement import Effect, covers
from engram.domain.recall.context import always_applies
from engram.domain.review.near_matches import Resolution
from engram.domain.review.policy import Policy
from engram.domain.review.promotion import class_rank
from engram.domain.review.protection import weight_rank
from engram.domain.review.resolutions import prevailing, surviving


@dataclass(frozen=True)
class Consequence:
    text: str
    is_loss: bool = False


def consequences(effect: Effect, now: datetime) -> list[Consequence]:
    """Losses first."""
    after, target, rest = effect.memory, effect.target, effect.remainder
    if after.status is Status.ARCHIVED:
        return [Consequence(f"Agents no longer get this {standing(after)}.", is_loss=True)]
    notes = [*_of_target(effect), *_of_duplicate(effect), *_reach(after, now)]
    gives_way = target and rest and rest != target
    lost = losses(target, after) if target and gives_way else []
    if target and target.id == after.id and _begins_later(target, after, now):
        lost.append("Agents don’t get it again until its new start.")
    return [*(Consequence(text, is_loss=True) for text in lost), *map(Consequence, notes)]


def of_resolution(
    resolution: Resolution, kept: Memory, other: Memory, now: datetime, policy: Policy
) -> list[Consequence]:
    """What keeping one memory of a pair does, besides retiring the other. Losses first."""
    if resolution == Resolution.MERGE:
        after, rest = surviving(kept, [other], now, policy), None
    else:
        effect = prevailing(kept, other, now, policy)
        after, rest = effect.memory, effect.remainder
    notes = []
    if standing(after) != standing(kept):
        notes.append(f"This one becomes {with_article(after)}, in the other’s place.")
    if rest and rest.status is Status.ACTIVE and rest.valid_until:
        notes.append(f"The other holds until {brief(rest.valid_until)}.")
    lost = losses(other, after) if other.is_settled else []
    return [*(Consequence(text, is_loss=True) for text in lost), *map(Consequence, notes)]


def edit_warning(before: Memory, after: Memory, edit: MemoryEdit) -> str | None:
    """What an edit did, or left undone, that its author did not ask for."""
    notes = []
    if after.id == before.id and after.memory_class is not before.memory_class:
        notes.append(f"Nobody confirmed the new text, so the FACT is now {with_article(after)}.")
    if ends := before.ends:
        names = " and ".join(end.name for end in ends)
        if edit.entities is not None and not all(is_named(end, edit.entities) for end in ends):
            notes.append(f"It is still about {names}. To change that, archive it and add another.")
        elif before.relation_type and after.content != before.content:
            notes.append(f"In the graph, {before.relation_type} still joins {names}.")
    return " ".join(notes) or None


def losses(before: Memory, after: Memory) -> list[str]:
    """All in which `after` binds or reaches less than `before`."""
    lost = []
    if class_rank(after.memory_class) < class_rank(before.memory_class):
        lost.append(f"The class drops from {before.memory_class} to {after.memory_class}.")
    if (after.enforcement or 0) < (before.enforcement or 0):
        lost.append(
            f"Enforcement drops from {before.enforcement} to {after.enforcement or 'none'}."
        )
    if weight_rank(after.weight) < weight_rank(before.weight):
        lost.append(f"The weight drops from {before.weight} to {after.weight}.")
    if always_applies(before) and not always_applies(after):
        lost.append("It is no longer among the rules that every agent is given.")
    if not covers(after, before):
        lost.append(f"It no longer applies to {audience(before.scope)}.")
    if after.valid_until and not before.is_expired(after.valid_until):
        lost.append(f"From {brief(after.valid_until)} agents get nothing in its place.")
    kept = {entity.id for entity in after.entities}
    if names := [entity.name for entity in before.listed_entities if entity.id not in kept]:
        lost.append(f"It is no longer about {', '.join(dict.fromkeys(names))}.")
    if before.relation_type and not after.relation_type:
        lost.append("The relation leaves the graph.")
    if (before.slot or before.concept) and not (after.slot or after.concept):
        lost.append(f"“{before.title}” loses this value.")
    return lost


def standing(memory: Memory) -> str:
    """Such as "CRITICAL FACT with enforcement 90"."""
    weight = "" if not weight_rank(memory.weight) else f"{memory.weight} "
    enforcement = f" with enforcement {memory.enforcement}" if memory.enforcement else ""
    return f"{weight}{memory.memory_class}{enforcement}"


def audience(scope: Scope) -> str:
    return f"the {scope.type.lower()} {scope.name}" if scope.name else "the whole workspace"


def with_article(memory: Memory) -> str:
    text = standing(memory)
    return f"an {text}" if text.startswith(MemoryClass.OBSERVATION) else f"a {text}"


def _of_target(effect: Effect) -> Iterator[str]:
    target, rest = effect.target, effect.remainder
    if target is None or rest is None or target.id == effect.memory.id:
        return
    if rest.status is not Status.ACTIVE:
        yield "The current memory is retired."
    elif not covers(effect.memory, target):
        yield f"The current memory stays, for {audience(target.scope)}."
    elif rest.valid_until:
        yield f"The current memory holds until {brief(rest.valid_until)}."
    if target.valid_until and target.replaced_by_id not in (None, effect.memory.id):
        yield f"Another replacement of it still begins on {brief(target.valid_until)}."


def _of_duplicate(effect: Effect) -> Iterator[str]:
    after = effect.memory
    if effect.duplicate is None:
        yield f"Agents get it as {with_article(after)}."
    elif standing(effect.duplicate) != standing(after):
        yield f"The active memory with this text becomes {with_article(after)}."
    else:
        yield f"The active memory with this text stays {with_article(after)}."


def _reach(memory: Memory, now: datetime) -> Iterator[str]:
    if memory.scope.name:
        yield f"It applies only to {audience(memory.scope)}."
    if memory.valid_from and memory.valid_from > now:
        yield f"It holds from {brief(memory.valid_from)}."
    if memory.valid_until:
        yield f"It {'ended' if memory.is_expired(now) else 'ends'} {brief(memory.valid_until)}."


def _begins_later(before: Memory, after: Memory, now: datetime) -> bool:
    return bool(after.valid_from and after.valid_from > max(now, before.valid_from or now))
