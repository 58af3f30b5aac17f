"""One audited transaction on one workspace."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from engram.domain import limits
from engram.domain.access.end_users import require_own
from engram.domain.access.permissions import Actor
from engram.domain.audit import chain, states
from engram.domain.audit.chain import AuditEntry, AuditRecord, Checkpoint, Details, Outcome
from engram.domain.audit.change_log import START, LogEntry, Subject, Touch, Touched
from engram.domain.errors import InvalidInput
from engram.domain.ids import new_id
from engram.domain.memories.memory import Memory
from engram.long_texts import work_on
from engram.store.audit import change_log
from engram.store.audit import states as stored_states
from engram.store.database import Graph
from engram.store.memories import memories
from engram.store.memories.memories import Indexed

_RESTORATION = "memory.restore"


@dataclass
class Change:
    """The workspace is locked while it exists. Its records commit with its writes."""

    graph: Graph
    actor: Actor
    now: datetime
    action: str
    head: Checkpoint
    log_position: int = START
    alters_access: bool = False
    """Set it on changing what a key stands for: whether it works, its role or its policy."""
    _entries: list[AuditEntry] = field(default_factory=list)
    _touched: Touched = field(default_factory=Touched)
    _states: dict[str, str | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.graph = replace(self.graph, touched=self._touched)

    @property
    def has_records(self) -> bool:
        return bool(self._entries or self._touched.touches or self._touched.unrecorded)

    def audit(
        self,
        target_id: str | None,
        *,
        action: str | None = None,
        outcome: Outcome = Outcome.SUCCESS,
        commitment: str | None = None,
        details: Details | None = None,
    ) -> None:
        """`target_id` must be an opaque id: the log holds nothing that a caller wrote."""
        actor = self.actor
        self._entries.append(
            AuditEntry(
                v=chain.FORMAT_VERSION,
                at=self.now,
                action=action or self.action,
                outcome=outcome,
                actor_id=actor.principal.id,
                on_behalf_of_id=actor.on_behalf_of.id if actor.on_behalf_of else None,
                key_id=actor.key_id,
                target_id=target_id,
                commitment=commitment,
                narrowed=actor.user is not None,
                details=details or None,
            )
        )

    def next_version(self, memory: Memory, **changes: Any) -> Memory:
        return memory.replace(
            **changes,
            version=memory.version + 1,
            updated_at=self.now,
            updated_by=self.actor.principal,
        )

    def event_fields(self, memory: Memory) -> dict[str, Any]:
        """What every `Event` has in common."""
        return {
            "id": new_id("evt"),
            "memory_id": memory.id,
            "at": self.now,
            "by": self.actor.principal,
            "on_behalf_of": self.actor.on_behalf_of,
            "user": self.actor.user,
        }

    async def insert(self, items: Sequence[Indexed]) -> None:
        if items:
            self._require_within_boundary(items)
            await memories.insert(self.graph, items)
            await self._commit_to(items, None)

    async def note_inserted(self, items: Sequence[Indexed]) -> None:
        """In place of `insert`, for memories that go in the same query as the records."""
        self._require_within_boundary(items)
        self._touched.note((item.memory.id, memories.first_touch(item.memory)) for item in items)
        await self._commit_to(items, None)

    async def revise(self, *versions: Memory | Indexed, action: str | None = None) -> None:
        """Store memories that came from `next_version`."""
        items = [Indexed(item) if isinstance(item, Memory) else item for item in versions]
        if items:
            self._require_within_boundary(items)
            await memories.revise(self.graph, items)
            await self._commit_to(items, action)

    def record_states(self, subject: Subject, ids: Iterable[str]) -> None:
        """Have the chain commit to these, although this transaction doesn't touch them."""
        self._touched.unrecorded |= dict.fromkeys(ids, subject)

    async def store_records(self) -> None:
        """Extend the audit chain and the change log. The transaction's last step."""
        if self.has_records:
            await change_log.append(self.graph, *await records_of([self]))

    async def _add_states(self) -> None:
        """They go into the last record, and into further ones if they are many."""
        touches, unrecorded = self._touched.touches, self._touched.unrecorded
        digests = {id: it for id, it in self._states.items() if touches[id] is not Touch.ERASED}
        for subject in dict.fromkeys(unrecorded.values()):
            for ids in limits.in_steps([id for id, its in unrecorded.items() if its is subject]):
                found = await stored_states.read(self.graph, subject, ids)
                digests |= dict.fromkeys(ids) | {state.id: state.digest for state in found}
        for number, some in enumerate(limits.in_steps(list(digests.items()), limits.BATCH)):
            if number or not self._entries:
                self.audit(None, action=chain.STATES)
            self._entries[-1] = self._entries[-1].replace(states=dict(some))

    def _require_within_boundary(self, items: Sequence[Indexed]) -> None:
        """Every stored memory passes here, so no operation can forget the end users' boundary."""
        for memory in (item.memory for item in items):
            require_own(self.graph.user, memory.user)
            if any(entity.user not in (None, memory.user) for entity in memory.entities):
                problem = "entities: one is a user's own, which only that user's memories can name"
                raise InvalidInput(problem, field="entities")

    async def _commit_to(self, items: Sequence[Indexed], action: str | None) -> None:
        """Their states are at hand, which saves reading them back."""
        stored = [item.memory for item in items]
        found = await work_on((m.content for m in stored), lambda: [*map(states.of_memory, stored)])
        for memory, state in zip(stored, found, strict=True):
            self._states[memory.id] = state.digest
            self._touched.unrecorded.pop(memory.id, None)
            is_submitted = memory.version == 1 or self.action == _RESTORATION
            self.audit(
                memory.id,
                action=action,
                commitment=state.commitment,
                details=chain.held(memory) if is_submitted else None,
            )


async def records_of(changes: Sequence[Change]) -> tuple[list[LogEntry], list[AuditRecord]]:
    """What changes that began at the same head, and commit together, add to the two logs."""
    first, entries = changes[0], list[LogEntry]()
    for change in changes:
        await change._add_states()
        position = entries[-1].position if entries else first.log_position
        entries += change._touched.entries(position, change.now)
    return entries, chain.extend(first.head, [it for change in changes for it in change._entries])
