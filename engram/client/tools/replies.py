"""What the tools answer. Each character costs the model, so what is usual goes without saying."""

from collections.abc import Iterable

from engram.client.formatting import date, mark, notices, scope_label
from engram.client.results import Memory, MemorySummary, NearMatch, Written
from engram.domain.dates import brief
from engram.domain.ids import short_id
from engram.domain.quoting import quoted
from engram.domain.recall.compact import compact_line, confidence_label


def line(memory: MemorySummary, newer: MemorySummary | None = None) -> str:
    """`newer` is a memory that may outdate it."""
    outdated = mark(memory, newer, short_id(newer.id)) if newer else None
    return compact_line(memory.id, date(memory), _labels(memory, outdated), memory.text)


def outcomes(memories: Iterable[Memory]) -> str:
    return "\n".join(map(outcome, memories)) or "Done."


def outcome(memory: Memory) -> str:
    """What a write came to. Its id is whole, since a program may pass it on to the API."""
    when = brief(memory.occurred_at) if memory.occurred_at else None
    words = (memory.status, memory.id, when, *_labels(memory), quoted(memory.text))
    lines = [" ".join(filter(None, words)), *notices(memory)]
    if isinstance(memory, Written):
        lines += (_near(memory, match) for match in memory.near_matches if _is_news(memory, match))
    return "\n".join(lines)


def forget_call(memory: MemorySummary) -> str:
    return f"memory_forget {quoted({'id': short_id(memory.id)})}"


def _labels(memory: MemorySummary, outdated: str | None = None) -> list[str | None]:
    is_observation = memory.memory_class == "OBSERVATION"
    standing = confidence_label(memory.confidence) if is_observation else memory.memory_class
    is_wish = is_observation and (memory.kind, memory.scope.type) == ("preference", "USER")
    return ["WISH" if is_wish else None, standing, outdated, scope_label(memory.scope)]


def _is_news(memory: Written, match: NearMatch) -> bool:
    """A proposal's target is what its writer asked to change."""
    target = memory.proposal and memory.proposal.target
    return not target or target.id != match.memory.id


def _near(memory: Written, match: NearMatch) -> str:
    older = match.memory
    if not match.possibly_outdated:
        return f"Possible {match.kind.lower()}: {line(older)}"
    # An event, or a fact about an entity, is more than its text.
    can_be_written_again = memory.title in (None, older.title) and not memory.occurred_at
    replacement = {"content": memory.content, "supersedes": short_id(older.id)}
    call = f"memory_write {quoted(replacement)}" if can_be_written_again else forget_call(older)
    where = "" if older.scope == memory.scope else " in every project"
    return f"This may outdate {line(older)}\nIf it does{where}, call {call}"
