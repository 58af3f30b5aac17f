"""Digests of all that a memory, entity, member, key or policy says, for the audit chain.

Stored chains depend on these exact bytes. A field at its default is left out, so adding one leaves
earlier digests as they are, and changing a default does not.
"""

import hmac
from collections.abc import Container
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

from pydantic import BaseModel

from engram.domain.access.permissions import Key, Member
from engram.domain.audit.chain import commitment_to
from engram.domain.knowledge.entities import Entity
from engram.domain.memories.memory import Memory
from engram.domain.review.policy import Policy
from engram.domain.values import canonical_json

POLICY_ID = "policy"
"""Not the workspace's id, which a restore changes."""

_DIGEST_CHARS = 32
_COUNTERS = {"access_count", "last_accessed_at", "citation_count", "citation_score"}
_MEMORY_FIELDS = Memory.model_fields.keys() - {*_COUNTERS, "violation_count", "salt", "entities"}


class State(NamedTuple):
    id: str
    digest: str
    commitment: str | None = None
    """A memory's, which is all that a chain of format 1 has."""
    is_consistent: bool = True
    """Whether what is stored only to find it by agrees with it."""


def of_memory(memory: Memory) -> State:
    links = [[entity.id, entity.link, entity.inferred] for entity in memory.entities]
    digest = _digest(memory.salt, [_fields(memory, _MEMORY_FIELDS), links])
    return State(memory.id, digest, commitment_to(memory))


def of_entity(entity: Entity, salt: str) -> State:
    return State(entity.id, _digest(salt, _plain(entity)))


def of_member(member: Member) -> State:
    return State(member.principal.id, _digest("", _plain(member)))


def of_key(key: Key, secret_hash: str) -> State:
    return State(key.id, _digest(secret_hash, _plain(key)))


def of_policy(policy: Policy) -> State:
    return State(POLICY_ID, _digest("", _plain(policy)))


def _digest(salt: str, value: Any) -> str:
    return hmac.digest(salt.encode(), canonical_json(value).encode(), "sha256").hex()[
        :_DIGEST_CHARS
    ]


def _fields(record: BaseModel, names: Container[str]) -> dict[str, Any]:
    defaults = _defaults(type(record))
    values = ((name, _plain(value)) for name, value in vars(record).items() if name in names)
    return {name: it for name, it in values if name not in defaults or it != defaults[name]}


@cache
def _defaults(shape: type[BaseModel]) -> dict[str, Any]:
    optional = ((name, it) for name, it in shape.model_fields.items() if not it.is_required())
    return {name: _plain(it.get_default(call_default_factory=True)) for name, it in optional}


def _plain(value: Any) -> Any:
    """One spelling, whether the value was just made or was read from the graph or an export."""
    if value is None or isinstance(value, str | bool | dict):
        return value
    if isinstance(value, int | float):
        return float(value) + 0.0  # The sum turns -0.0 into 0.0.
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="microseconds")
    if isinstance(value, BaseModel):
        return _fields(value, vars(value))
    return [_plain(item) for item in (sorted(value) if isinstance(value, frozenset) else value)]
