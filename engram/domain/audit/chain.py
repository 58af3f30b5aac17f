"""The audit chain. Its records hold no content, and their hashed bytes carry a format version."""

import hashlib
import hmac
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field

from engram.domain.memories.memory import Memory, Status
from engram.domain.values import Id, Input, Moment, Record, canonical_json

FORMAT_VERSION = 2
GENESIS = "0" * 64
ERASURE = "memory.erase"
ABANDONMENT = "workspace.abandon_restore"
"""Earlier records may speak of things that were never restored, and so expect none after it."""
STATES = "audit.record_states"
"""Holds the states that have no room in another record of their commit."""
UPGRADE = "audit.upgrade"
ALL_STATES_RECORDED = frozenset({UPGRADE, "workspace.create"})
"""From such a record of format 2 on, nothing exists whose state the chain doesn't have."""
HELD = "held"
"""The detail that marks a write which only made a proposal. It holds the proposal's action."""
_COMMITMENT_VERSION = 1

Details = Mapping[str, str | bool | int | float | list[str] | None]
"""Engram's own values, such as a role before and after. Never a text that a caller wrote."""


class Outcome(StrEnum):
    """How an audited attempt ended. THROTTLED stands for further denials that are not listed."""

    SUCCESS = "SUCCESS"
    DENIED = "DENIED"
    THROTTLED = "THROTTLED"


class Checkpoint(Input):
    """A chain's length and last hash. Kept outside the database, it exposes a rewritten chain."""

    length: Annotated[int, Field(ge=0, lt=2**63)]
    hash: Id


EMPTY_CHAIN = Checkpoint(length=0, hash=GENESIS)


class AuditEntry(Record):
    """What a record says."""

    format_version: int = Field(default=1, alias="v")
    """A chain may mix formats. The stored records of format 1 don't name theirs."""
    at: datetime
    action: str
    outcome: Outcome
    actor_id: str
    on_behalf_of_id: str | None = None
    key_id: str | None = None
    target_id: str | None = None
    commitment: str | None = None
    narrowed: bool = False
    """The caller acted for one end user. The user's id is left out, so that it can be erased."""
    details: Details | None = None
    states: Mapping[str, str | None] | None = None
    """By id, a digest of each thing as its commit left it, or None if that is gone."""

    @property
    def shown_outcome(self) -> str:
        """A held change is no outcome of its own, which clients of 0.1.0 could not read."""
        return "HELD" if HELD in (self.details or {}) else self.outcome

    def body_at(self, sequence: int) -> str:
        """Stored chains depend on these exact bytes. Format 2's fields appear only when set."""
        optional = {"narrowed": self.narrowed, "details": self.details, "states": self.states}
        return canonical_json(
            {
                "v": self.format_version,
                "sequence": sequence,
                "at": self.at.astimezone(UTC).isoformat(timespec="microseconds"),
                "action": self.action,
                "outcome": self.outcome,
                "actorId": self.actor_id,
                "onBehalfOfId": self.on_behalf_of_id,
                "keyId": self.key_id,
                "targetId": self.target_id,
                "commitment": self.commitment,
                **{name: value for name, value in optional.items() if value},
            }
        )


class AuditRecord(AuditEntry):
    """An entry in its place in the chain. The first has sequence 1."""

    sequence: int
    body: str
    hash: str

    @classmethod
    def from_body(cls, body: str, hash: str) -> Self:
        return cls.model_validate({**json.loads(body), "body": body, "hash": hash})

    @property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(length=self.sequence, hash=self.hash)


class AuditFilter(Input):
    actor: Id | None = None
    action: Id | None = None
    outcome: Outcome | None = None
    target: Id | None = None
    since: Moment | None = None
    until: Moment | None = None


class Verification(Record):
    checked: int
    checkpoint: Checkpoint
    problem: str | None = None

    @property
    def intact(self) -> bool:
        return self.problem is None


def changed(before: Details, after: Details) -> Details:
    """Such as `role.from` and `role.to`, for each value that differs."""
    return {
        f"{name}.{side}": values[name]
        for name in after
        if before[name] != after[name]
        for side, values in (("from", before), ("to", after))
    }


def held(memory: Memory) -> Details:
    """What a write proposed, if it did no more than that."""
    proposal = memory.proposal
    if proposal is None or memory.status is not Status.PROPOSED:
        return {}
    target = {"heldFor": proposal.target_id} if proposal.target_id else {}
    return {HELD: proposal.action.value, **target}


def link_hash(previous_hash: str, body: str) -> str:
    return hashlib.sha256(f"{previous_hash}\n{body}".encode()).hexdigest()


def extend(head: Checkpoint, entries: list[AuditEntry]) -> list[AuditRecord]:
    records = []
    previous_hash = head.hash
    for sequence, entry in enumerate(entries, head.length + 1):
        body = entry.body_at(sequence)
        previous_hash = link_hash(previous_hash, body)
        records.append(AuditRecord(**vars(entry), sequence=sequence, body=body, hash=previous_hash))
    return records


def commitment_to(memory: Memory) -> str:
    """Proves what a memory said, to someone who still has its salt."""
    claim = [
        _COMMITMENT_VERSION,
        memory.id,
        memory.version,
        memory.status,
        memory.memory_class,
        memory.enforcement,
        memory.weight,
        memory.title,
        memory.content,
        memory.scope.key,
        memory.created_by.id,
    ]
    return hmac.new(memory.salt.encode(), canonical_json(claim).encode(), "sha256").hexdigest()


class ChainChecker:
    """Follows a chain record by record, so that a long one needs no memory."""

    def __init__(self, *checkpoints: Checkpoint) -> None:
        self.head = EMPTY_CHAIN
        self.problem: str | None = None
        self._checkpoints = checkpoints
        if any(c.length == 0 and c != EMPTY_CHAIN for c in checkpoints):
            self.problem = "The start of the chain doesn't match the checkpoint."

    def add(self, record: AuditRecord) -> None:
        if self.problem is None:
            self.problem = self._problem_with(record)
        if self.problem is None:
            self.head = record.checkpoint

    def _problem_with(self, record: AuditRecord) -> str | None:
        expected = self.head.length + 1
        if record.sequence != expected:
            return f"Record {expected} is missing or out of place."
        if record.hash != link_hash(self.head.hash, record.body):
            return f"Record {expected} doesn't match its hash."
        if record.body != record.body_at(expected):
            return f"Record {expected} doesn't say what was hashed."
        if any(c.length == expected and c.hash != record.hash for c in self._checkpoints):
            return f"Record {expected} doesn't match the checkpoint."
        return None

    def result(self) -> Verification:
        promised = max((checkpoint.length for checkpoint in self._checkpoints), default=0)
        problem = self.problem
        if problem is None and self.head.length < promised:
            problem = f"The chain ends at record {self.head.length} of {promised}."
        return Verification(checked=self.head.length, checkpoint=self.head, problem=problem)
