"""Which memory may outdate which, and what that does to the order of hits. It retires nothing."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice, pairwise

from engram.domain.access.permissions import PrincipalKind
from engram.domain.knowledge.statements import ENTITY_FACT_KIND, EVENT_KIND
from engram.domain.memories.memory import Memory, Scope, ScopeType, Source, Status
from engram.domain.recall.ranking import ScoreParts
from engram.domain.recall.updates.signals import log_odds, signals, tells_only_of_the_past
from engram.domain.review.promotion import class_rank

LIKELY = 0.7
"""From these log-odds the older memory is marked."""
WORTH_ASKING = -0.5
"""From these an admin is asked about the pair, and a rule stays above what disputes it."""
POSSIBLE = -1.0
"""From these the newer one comes first, if it answers the query nearly as well, and its writer is
told how to replace the older."""
NEARLY_AS_WELL = 0.6
LEAST_COSINE = 0.3
"""Texts that are further apart are neither compared nor brought to review."""
COMPARED = 3
"""A hit is compared with so many of the newer ones, the closest first."""

_HIGH_COSINE = 0.9
_A_LITTLE = 0.001
_PERSONAL = (ScopeType.USER, ScopeType.SESSION, ScopeType.AGENT)


@dataclass(frozen=True)
class Update:
    """A guess that `newer` changes what `older` says."""

    older: Memory
    newer: Memory
    signals: tuple[str, ...]
    cosine: float
    is_a_persons_word: bool = False
    """Of `newer`. It is looked up only for a likely dispute."""
    is_judged: bool = False
    """A language model found it, whatever the wording's odds."""

    @cached_property
    def log_odds(self) -> float:
        return math.inf if self.is_judged else log_odds(self.signals, self.cosine)

    @property
    def is_likely(self) -> bool:
        return self.log_odds >= LIKELY and self.cosine >= LEAST_COSINE

    @property
    def is_dispute(self) -> bool:
        return is_dispute(self.older, self.newer)

    @property
    def is_marked(self) -> bool:
        """Any agent could cast doubt on a rule, if that took no person's word."""
        return self.is_likely and (self.is_a_persons_word or not self.is_dispute)


def suspected(
    older: Memory, closest_first: Iterable[tuple[Memory, float]], scopes: Collection[Scope]
) -> Iterator[Update]:
    """Those whose wording allows a change. `scopes` are those that the reader named."""
    statement = _statement(older)
    if tells_only_of_the_past(statement):
        return
    eligible = (it for it in closest_first if _is_eligible(it[0], older, scopes))
    for newer, cosine in islice(eligible, COMPARED):
        found = signals(statement, _statement(newer))
        if found is not None and log_odds(found, _HIGH_COSINE) >= POSSIBLE:
            yield Update(older, newer, found, cosine)


def judged(
    guesses: Iterable[Update],
    verdicts: Mapping[frozenset[str], bool],
    memories: Mapping[str, Memory],
) -> list[Update]:
    """The guesses on which there is no verdict, and the changes that a model found."""
    kept = [it for it in guesses if frozenset((it.older.id, it.newer.id)) not in verdicts]
    for ids in (ids for ids, outdates in verdicts.items() if outdates):
        older, newer = sorted((memories[id] for id in ids), key=told_at)
        if _is_eligible(newer, older, ()):
            kept.append(Update(older, newer, (), _HIGH_COSINE, is_judged=True))
    return kept


def is_dispute(older: Memory, newer: Memory) -> bool:
    """The older memory is more settled, so it holds until an admin says otherwise."""
    return class_rank(newer.memory_class) < class_rank(older.memory_class)


def is_a_persons_word(versions: Sequence[Memory]) -> bool:
    """Whether a person wrote, approved or promoted what the last of a memory's versions says.

    To tag it, link it or bring it back also makes a version, but vouches for nothing.
    """
    first, last = versions[0], versions[-1]
    vouched = {first.content: _is_by_a_person(first) and not first.derived_from}
    for before, after in pairwise(versions):
        is_approved = before.status is Status.PROPOSED and after.status is Status.ACTIVE
        is_promoted = class_rank(after.memory_class) > class_rank(before.memory_class)
        if is_approved or is_promoted or after.content not in vouched:
            vouched[after.content] = _is_by_a_person(after)
    return vouched[last.content] and not last.by_user


def has_odds(least: float, older: Memory, newer: Memory, cosine: float) -> bool:
    return any(it.log_odds >= least for it in suspected(older, [(newer, cosine)], ()))


def can_outdate(newer: Memory, older: Memory) -> bool:
    """Whatever the two say. Turns and events are history, and so is what had already ended."""
    then, later = told_at(older), told_at(newer)
    if later <= then:
        return False
    if not (is_free_text(older) and is_free_text(newer)) or older.kind == EVENT_KIND:
        return False
    if newer.source is Source.DOCUMENT and later[0] == then[0]:
        return False  # Further down in a document is not later.
    if newer.kind == EVENT_KIND and later[0] > newer.created_at:
        return False  # It is only planned.
    return not older.is_expired(later[0])


def marks(updates: Iterable[Update]) -> dict[str, Memory]:
    """By a memory's id, the latest that seems to change it."""
    marked = (update for update in updates if update.is_marked)
    return {it.older.id: it.newer for it in sorted(marked, key=lambda it: told_at(it.newer))}


def reorder(parts: Mapping[str, ScoreParts], updates: Collection[Update]) -> None:
    """Raise the newer memory just above the older, or the more settled above what disputes it."""
    own_totals = {it.id: parts[it.id].total for each in updates for it in (each.older, each.newer)}
    for update in sorted(updates, key=lambda it: (it.is_dispute, told_at(it.newer))):
        older, newer = parts[update.older.id], parts[update.newer.id]
        first, second = (older, newer) if update.is_dispute else (newer, older)
        worse, better = sorted((own_totals[update.older.id], own_totals[update.newer.id]))
        is_as_good = worse >= NEARLY_AS_WELL * better and first.exact >= second.exact
        # A relation's text is little more than two names, and resembles all that is said of them.
        is_close = update.log_odds >= POSSIBLE and is_as_good and not update.newer.relation_type
        protects = update.is_dispute and update.log_odds >= WORTH_ASKING
        if (update.is_likely or is_close or protects) and first.total <= second.total:
            gain = second.total - first.total + _A_LITTLE
            if update.is_dispute:
                first.standing += gain
            else:
                first.time += gain


def told_at(memory: Memory) -> tuple[datetime, str]:
    """The memories of one batch have one time, and their ids are in order."""
    return memory.occurred_at or memory.valid_from or memory.created_at, memory.id


def _is_eligible(newer: Memory, older: Memory, scopes: Collection[Scope]) -> bool:
    return can_outdate(newer, older) and _speaks_for(newer.scope, older.scope, scopes)


def _is_by_a_person(version: Memory) -> bool:
    return version.updated_by.kind is PrincipalKind.USER


def is_free_text(memory: Memory) -> bool:
    """A slot's value is replaced by the next, and a concept's values add up."""
    return not (memory.session or memory.slot or memory.concept or memory.sensitive)


def _speaks_for(newer: Scope, older: Scope, named: Collection[Scope]) -> bool:
    """What holds for one product outdates a shared memory only for who asks about that product."""
    if (newer.type, newer.name) == (older.type, older.name):  # Quicker than a model's `==`.
        return True
    if newer.type in _PERSONAL or older.type in _PERSONAL:
        return False
    return newer.name is None or (older.name is None and newer in named)


def _statement(memory: Memory) -> str:
    """An entity's fact may leave out its subject: "Lives in Lisbon"."""
    content, name = memory.content, memory.title
    if name and memory.kind in (ENTITY_FACT_KIND, EVENT_KIND) and name.split()[0] not in content:
        return f"{name} {content[0].lower()}{content[1:]}"
    return content
