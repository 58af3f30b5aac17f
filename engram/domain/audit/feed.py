"""The change feed, which is the change log as far as it alters how a memory reads."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from engram.domain.access.permissions import Actor
from engram.domain.audit.change_log import Touch
from engram.domain.memories.memory import Memory


class ChangeKind(StrEnum):
    """What happened to a memory. One that was PROPOSED is CHANGED when it is reviewed."""

    CREATED = "CREATED"
    PROPOSED = "PROPOSED"
    CHANGED = "CHANGED"
    ERASED = "ERASED"


REPORTED_AS = {
    Touch.CREATED: ChangeKind.CREATED,
    Touch.PROPOSED: ChangeKind.PROPOSED,
    Touch.APPROVED: ChangeKind.CHANGED,
    Touch.REJECTED: ChangeKind.CHANGED,
    Touch.RESUBMITTED: ChangeKind.CHANGED,
    Touch.REVISED: ChangeKind.CHANGED,
    Touch.DETACHED: ChangeKind.CHANGED,
    Touch.AFFECTED: ChangeKind.CHANGED,
    Touch.ERASED: ChangeKind.ERASED,
}


@dataclass(frozen=True)
class MemoryChange:
    cursor: int
    kind: ChangeKind
    at: datetime
    memory_id: str
    memory: Memory | None


@dataclass(frozen=True)
class ChangePage:
    changes: list[MemoryChange]
    cursor: int
    has_more: bool


class Follower(NamedTuple):
    """A subscription that waits for the changes after its cursor."""

    actor: Actor
    cursor: int
    recheck_at: float
    """When to look at its key again, on the event loop's clock."""


class Delivery(NamedTuple):
    page: ChangePage
    actor: Actor
    """What the follower's key stood for after the page was read."""
