"""What undoing a principal takes back from a memory that was there before, and what it leaves."""

from collections import Counter
from collections.abc import Mapping, Set
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from engram.domain.knowledge.entities import Attachment, Link
from engram.domain.memories.drafts import MemoryEdit
from engram.domain.memories.memory import Memory, Status

_FIELDS = (*MemoryEdit.model_fields, "memory_class")
_OPEN = (Status.ACTIVE, Status.PROPOSED)
# By the start of an action's name. None means that nothing of it is left to name.
_LASTING_ACTIONS = {
    "memory.add_evidence": None,
    "sign_in.": None,
    "entity.create": None,
    "entity.update": None,
    "workspace.export": None,
    "user.download": None,
    "memory.cite": "Citations",
    "state.": "Changes to key-value state",
    "concept.": "Changes to concepts",
    "memory.erase": "Erasures",
    "": "Other actions in the audit log",
}


@dataclass(frozen=True)
class Leftover:
    """Something of the principal's that an undo leaves in effect."""

    reason: str
    target_id: str | None = None


@dataclass(frozen=True)
class History:
    """A memory's versions, from before the principal's first change to now."""

    versions: list[Memory]
    theirs: Set[int]
    """The numbers of the versions that the principal caused."""
    is_corrected: bool
    """Someone else has replaced what the principal replaced it by."""

    @property
    def current(self) -> Memory:
        return self.versions[-1]

    @property
    def earlier(self) -> Memory:
        """As someone else last left it."""
        others = [version for version in self.versions if version.version not in self.theirs]
        earlier = others[-1] if others else self.current
        return earlier.replace(entities=_links(earlier, self.current))

    @property
    def is_to_archive(self) -> bool:
        """The principal brought it back."""
        return self.current.status in _OPEN and self.earlier.status not in _OPEN

    @property
    def is_to_restore(self) -> bool:
        earlier = self.earlier
        if earlier.status is not Status.ACTIVE or self.is_corrected:
            return False
        return self.current.status is not Status.ACTIVE or bool(changes(self.current, earlier))

    def leftover(self) -> Leftover | None:
        """Someone else's later version builds on the principal's, and is not taken back."""
        after = self.earlier if self.is_to_restore else self.current
        if self.is_to_archive or after.status not in (*_OPEN, Status.REJECTED):
            return None
        first, final = _values(self.versions[0]), _values(after)
        for before, version in pairwise(self.versions):
            if version.version not in self.theirs:
                continue
            if before.status is Status.PROPOSED and version.status is after.status:
                return Leftover("Their decision on this proposal, or edit of it, stays.", after.id)
            made = _values(version)
            if any(first[name] != made[name] == final[name] for name in changes(before, version)):
                later = self.earlier.updated_by.name
                return Leftover(
                    f"Their edit stays, because {later} has changed it since.", after.id
                )
        return None


def changes(before: Memory, after: Memory) -> list[str]:
    """The names of the fields that differ."""
    old, new = _values(before), _values(after)
    return [name for name in _FIELDS if old[name] != new[name]]


def lasting_actions(counts: Mapping[str, int]) -> list[Leftover]:
    """`counts` are by the action's name in the audit log."""
    totals: Counter[str | None] = Counter()
    for action, count in counts.items():
        start = next(start for start in _LASTING_ACTIONS if action.startswith(start))
        totals[_LASTING_ACTIONS[start]] += count
    return [Leftover(f"{what} stay: {count:,}.") for what, count in totals.items() if what]


def _values(memory: Memory) -> dict[str, Any]:
    listed = {entity.id for entity in memory.listed_entities}
    return {name: getattr(memory, name) for name in _FIELDS} | {"entities": listed}


def _links(earlier: Memory, current: Memory) -> tuple[Attachment, ...]:
    """A revision that release 0.1.0 stored has all its entities as listed mentions."""
    if earlier.subject or earlier is current:
        return earlier.entities
    now = {entity.id: entity for entity in current.entities}
    return tuple(
        entity if entity.inferred else now.get(entity.id, entity.replace(link=Link.ABOUT))
        for entity in earlier.entities
    )
