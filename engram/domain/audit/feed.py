"""The change feed, which is the audit chain as far as it concerns memories."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from engram.domain.memories.memory import Memory


class ChangeKind(StrEnum):
    """What happened to a memory. One that was PROPOSED is CHANGED when it is reviewed."""

    CREATED = "CREATED"
    PROPOSED = "PROPOSED"
    CHANGED = "CHANGED"
    ERASED = "ERASED"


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
