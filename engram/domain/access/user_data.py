"""All that a workspace holds for one end user."""

from datetime import datetime

from engram.domain.access.permissions import Actor, Capability, Key
from engram.domain.knowledge.entities import Entity
from engram.domain.knowledge.facts import Concept
from engram.domain.knowledge.state import StateEntry
from engram.domain.memories.memory import Citation, Evidence, Memory, Promotion, Revision, Status
from engram.domain.values import Record


class EndUser(Record):
    user: str
    memory_count: int


class UserData(Record):
    """All but the memories, which may be many."""

    user: str
    entities: list[Entity]
    concepts: list[Concept]
    state: list[StateEntry]
    citations: list[Citation]
    keys: list[Key]


class UserDownload(UserData):
    exported_at: datetime
    memories: list[Memory]
    revisions: list[Revision]
    promotions: list[Promotion]
    evidence: list[Evidence]


def erasure_must_wait(actor: Actor, memory: Memory) -> bool:
    """Or asking to be forgotten would lift a rule such as "Never ship to this address"."""
    binds = memory.is_settled and memory.status is Status.ACTIVE
    return binds and not memory.by_user and not actor.can(Capability.REVIEW)
