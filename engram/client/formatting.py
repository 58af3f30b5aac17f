"""Memories as short text, for a person or a model to read."""

from collections.abc import Iterable

from engram.client.results import Memory, MemorySummary, Written
from engram.domain.dates import brief
from engram.domain.quoting import quoted


def line(memory: MemorySummary) -> str:
    when = f", {brief(memory.occurred_at)}" if memory.occurred_at else ""
    labels = f"{memory.memory_class}, {memory.confidence:.0f}%{when}"
    scope = memory.scope
    whose = f"for {scope.type.lower()} {quoted(scope.name)}: " if scope.name else ""
    return f"{memory.id} [{labels}] {whose}{quoted(memory.text)}"


def outcomes(memories: Iterable[Memory]) -> str:
    return "\n".join(map(outcome, memories)) or "Done."


def outcome(memory: Memory) -> str:
    """What a write came to."""
    lines = [f"{memory.status} {line(memory)}"]
    if memory.status == "PROPOSED" and memory.proposal:
        lines.append(f"It waits for review, and has no effect until then. {memory.proposal.reason}")
    if isinstance(memory, Written):
        lines += (f"Possible {it.kind.lower()}: {line(it.memory)}" for it in memory.near_matches)
        if memory.redacted:
            lines.append(f"Secrets were taken out: {', '.join(memory.redacted)}.")
        if memory.warning:
            lines.append(memory.warning)
    return "\n".join(lines)
