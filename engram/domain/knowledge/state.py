"""Key-value state: what an agent simply overwrites. It is not reviewed, recalled or decayed."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from engram.domain.errors import StaleVersion
from engram.domain.values import Id, Input, Json, Record


class StateKey(Input):
    agent: Id | None = None
    """A member's id or name. None is the caller."""
    key: Id
    expected_version: Annotated[int, Field(ge=0)] | None = None
    """0 expects that there is no entry."""


class StateWrite(StateKey):
    value: Json = None
    sensitive: bool | None = None
    """None keeps an entry as it is, so that a careless overwrite can't expose a secret."""


class StateEntry(Record):
    id: str
    agent_id: str
    user: str | None = None
    """The end user for whom the agent keeps it."""
    key: str
    value: Any = None
    version: int
    sensitive: bool = False
    updated_at: datetime


def require_version(entry: StateEntry | None, expected: int | None) -> None:
    version = entry.version if entry else 0
    if expected not in (None, version):
        raise StaleVersion(
            f"The entry is at version {version}, not {expected}.", field="expectedVersion"
        )
