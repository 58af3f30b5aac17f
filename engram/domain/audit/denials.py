"""Which refusals the audit log records, and what it says of each."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from engram.domain.access.permissions import Actor
from engram.domain.audit.chain import Details
from engram.domain.errors import EngramError, ErrorCode
from engram.domain.ids import is_id
from engram.domain.values import Input

DENYING_CODES = frozenset({ErrorCode.FORBIDDEN, ErrorCode.PREVIOUSLY_REJECTED})
"""The request was sound, and the caller was not allowed to make it. A mistake is no denial."""
KEY_USE = "key.use"
DENIALS = "audit.denials"
"""The transaction that records some. Each record has the action that was denied."""
AUDITED_DENIALS_PER_HOUR = 200


class Denial(NamedTuple):
    code: ErrorCode
    target: object = None

    @property
    def target_id(self) -> str | None:
        """Anything but an id could be a text that the caller wrote."""
        return str(self.target) if is_id(self.target) else None

    @property
    def details(self) -> Details:
        return {} if self.code is ErrorCode.FORBIDDEN else {"cause": self.code.value}


@dataclass(frozen=True, eq=False)
class DeniedCall:
    actor: Actor
    action: str
    denials: Sequence[Denial]


@dataclass
class DenialQueue:
    """One workspace's calls that wait to be recorded, in order."""

    calls: dict[DeniedCall, None] = field(default_factory=dict)
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


def hour_of(moment: datetime) -> int:
    return int(moment.timestamp() // 3600)


def denials_among(results: Iterable[object], target: object = None) -> list[Denial]:
    """`target` stands in for the target of an error that names none."""
    return [
        Denial(result.code, result.target_id or target)
        for result in results
        if isinstance(result, EngramError) and result.code in DENYING_CODES
    ]


def target_among(arguments: Mapping[str, Any]) -> object:
    """What a call was aimed at. Its arguments may not have been validated."""
    draft = arguments.get("draft")
    fields = {**arguments, **(dict(draft) if isinstance(draft, Mapping | Input) else {})}
    return next(filter(None, map(fields.get, ("id", "supersedes", "other", "principal"))), None)
