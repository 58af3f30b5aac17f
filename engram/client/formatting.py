"""Memories as short text for a person to read. The tools' replies share some of it."""

from collections.abc import Iterator

from engram.client.results import Memory, MemorySummary, Scope, Written
from engram.domain.dates import brief, date_of
from engram.domain.quoting import quoted
from engram.domain.recall.compact import outdated_label

_CLASSES = ("OBSERVATION", "RULE", "FACT")


def outcome(memory: Memory) -> str:
    """What a write came to."""
    lines = [f"{memory.status} {_line(memory)}", *notices(memory)]
    for match in memory.near_matches if isinstance(memory, Written) else ():
        label = "Possibly outdated" if match.possibly_outdated else f"Possible {match.kind.lower()}"
        lines.append(f"{label}: {_line(match.memory)}")
    return "\n".join(lines)


def notices(memory: Memory) -> Iterator[str]:
    """What went otherwise than its writer may expect."""
    if memory.status == "PROPOSED" and memory.proposal:
        yield f"It waits for review, and has no effect until then. {memory.proposal.reason}"
    if isinstance(memory, Written) and memory.redacted:
        yield f"Secrets were taken out: {', '.join(memory.redacted)}."
    if isinstance(memory, Written) and memory.warning:
        yield memory.warning


def date(memory: MemorySummary) -> str:
    return date_of(memory.occurred_at, memory.created_at, exactly=memory.kind == "event")


def mark(memory: MemorySummary, newer: MemorySummary, newer_id: str) -> str:
    is_dispute = _CLASSES.index(newer.memory_class) < _CLASSES.index(memory.memory_class)
    return outdated_label(newer_id, is_dispute=is_dispute)


def scope_label(scope: Scope) -> str | None:
    return f"for {scope.type.lower()} {quoted(scope.name)}:" if scope.name else None


def _line(memory: MemorySummary) -> str:
    when = f", {brief(memory.occurred_at)}" if memory.occurred_at else ""
    labels = f"[{memory.memory_class}, {memory.confidence:.0f}%{when}]"
    words = (memory.id, labels, scope_label(memory.scope), quoted(memory.text))
    return " ".join(filter(None, words))
