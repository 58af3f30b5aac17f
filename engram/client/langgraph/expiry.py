"""An item's time to live. Its memory's `validUntil` holds the end, and its metadata the minutes."""

import warnings
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from engram.client.clients import Engram
from engram.client.langgraph.items import Stored
from engram.domain.errors import Forbidden, UserError

# Each refresh adds a revision and an audit record. With a tenth to spare, most reads need none.
_SPARE = 1.1


def now() -> datetime:
    return datetime.now(UTC)


def end_after(minutes: float | None) -> datetime | None:
    return None if minutes is None else now() + timedelta(minutes=minutes)


class Refresher:
    """Starts the time to live of an item anew when it is read."""

    def __init__(self, engram: Engram) -> None:
        self._engram = engram
        self._refused: set[str] = set()

    def refresh(self, item: Stored) -> None:
        minutes = item.metadata.get("ttl")
        if minutes is None or item.valid_until is None or item.id in self._refused:
            return
        if item.valid_until - now() >= timedelta(minutes=minutes):
            return
        with suppress(UserError):  # Someone else has changed or deleted it since it was read.
            if not self._extend(item, minutes * _SPARE):
                self._refused.add(item.id)
                warnings.warn(
                    f"Reading {item.id} doesn't extend its life, since this key may not change it "
                    "without review.",
                    stacklevel=1,
                )

    def _extend(self, item: Stored, minutes: float) -> bool:
        metadata = item.metadata | {"put_at": item.put_at.isoformat()}
        try:
            edited = self._engram.update(
                item.id, item.version, valid_until=end_after(minutes), metadata=metadata
            )
        except Forbidden:
            return False
        if edited.status == "PROPOSED":  # A read must leave no work for an admin.
            self._engram.archive(edited.id)
        return edited.status == "ACTIVE"
