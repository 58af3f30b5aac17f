"""A memory in as few characters as a model needs. The client uses it too, so it imports little."""

from collections.abc import Iterable

from engram.domain.ids import short_id
from engram.domain.quoting import quoted

DEGRADED = "(Search by meaning is down. Only keywords were matched, so memories may be missing.)"
FADED_BELOW = 50
"""A higher confidence is usual, and goes without saying."""


def compact_line(id: str, date: str, labels: Iterable[str | None], text: str) -> str:
    """All before the quotes is what Engram vouches for."""
    return " ".join(filter(None, (short_id(id), date, *labels, quoted(text))))


def confidence_label(confidence: float) -> str | None:
    return f"{confidence:.0f}%" if confidence < FADED_BELOW else None


def outdated_label(newer_id: str, *, is_dispute: bool) -> str:
    if is_dispute:
        return f"DISPUTED by the newer {newer_id} but STILL APPLIES"
    return f"POSSIBLY OUTDATED by the newer {newer_id}"
