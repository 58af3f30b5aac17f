"""Values as a reader sees them. Templates use these as filters."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import humanize

from engram.console.error_messages import label
from engram.console.fields import with_line_feeds
from engram.domain.access.permissions import Principal
from engram.domain.audit.chain import HELD, Details
from engram.domain.memories.memory import Memory, Status

_NAMED_MEMORY = re.compile(r"the rule or fact (?P<id>mem_\w+)")
_WORD_OR_GAP = re.compile(r"\w+|\W")
_CAUSES = {
    "PREVIOUSLY_REJECTED": "An admin had rejected this text.",
    "UNAUTHENTICATED": "The key had been revoked, or had expired.",
}


class DiffChunk(NamedTuple):
    """A change, and the unchanged text after it."""

    removed: str
    added: str
    kept: str


def difference(before: str, after: str) -> list[DiffChunk]:
    """Word by word. Changes that only a space separates read better as one."""
    old, new = _WORD_OR_GAP.findall(before), _WORD_OR_GAP.findall(after)
    pieces, old_end, new_end = [], 0, 0
    for old_start, new_start, length in SequenceMatcher(None, old, new).get_matching_blocks():
        kept = "".join(old[old_start : old_start + length])
        if kept != " ":
            removed, added = old[old_end:old_start], new[new_end:new_start]
            pieces.append(DiffChunk("".join(removed), "".join(added), kept))
            old_end, new_end = old_start + length, new_start + length
    return pieces


def is_revision_of(after: str, before: str) -> bool:
    """Whether enough is left of a text for its changes to be read in place."""
    kept = sum(len(chunk.kept) for chunk in difference(before, after))
    return 2 * kept >= min(len(before), len(after))


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def percent(share: float) -> str:
    """A few are not shown as none, and most not as all."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def opening(text: str, length: int = 80) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[:length]}…"


def listed(names: Iterable[str]) -> str:
    """Separated by commas, and quoted as in CSV."""
    return ", ".join(
        '"{}"'.format(name.replace('"', '""')) if "," in name or '"' in name else name
        for name in names
    )


def form_values(memory: Memory) -> dict[str, str]:
    until = memory.valid_until
    return {
        "title": " ".join((memory.title or "").splitlines()),  # An <input> drops line breaks.
        "content": with_line_feeds(memory.content),
        "kind": memory.kind,
        "weight": memory.weight,
        "enforcement": str(memory.enforcement or ""),
        "validUntil": until.replace(tzinfo=None).isoformat(timespec="minutes") if until else "",
        "tags": listed(memory.tags),
        "entities": listed(entity.name for entity in memory.listed_entities),
    }


def changed_fields(before: Memory, after: Memory) -> list[tuple[str, str, str]]:
    """All that an edit changes besides the text: each name, with its old and its new value."""
    old, new = _details(before), _details(after)
    return [(name, old[name], new[name]) for name in old if old[name] != new[name]]


def state_of(memory: Memory, now: datetime) -> str:
    """Its status, unless that would pass off as recalled what no agent gets."""
    if memory.status is not Status.ACTIVE or memory.is_valid_at(now):
        return memory.status
    return "EXPIRED" if memory.is_expired(now) else "NOT_YET_VALID"


def distinct_names(principals: Iterable[Principal]) -> dict[str, str]:
    """By id. A name that several have gets the end of each one's id."""
    names = {principal.id: principal.name for principal in principals}
    bearers = Counter(map(str.casefold, names.values()))
    return {
        id: f"{name} (…{id[-6:]})" if bearers[name.casefold()] > 1 else name
        for id, name in names.items()
    }


def detail_lines(details: Details | None) -> list[str]:
    """What an audit record says besides its action."""
    values, lines = dict(details or {}), []
    if action := values.pop(HELD, None):
        target = values.pop("heldFor", None)
        wish = f"{str(action).lower()} {target}" if target else "add a memory"
        lines.append(f"It only proposed to {wish}.")
    if cause := values.pop("cause", None):
        lines.append(_CAUSES.get(str(cause), label(str(cause))))
    for key, value in values.items():
        name, _, side = key.partition(".")
        if side == "from":
            lines.append(f"{label(name)}: {_shown(value)} → {_shown(values[f'{name}.to'])}")
        elif not side:
            lines.append(label(name) if value is True else f"{label(name)}: {_shown(value)}")
    return lines


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list):
        return ", ".join(map(_shown, value)) or "none"
    return f"{value:g}" if isinstance(value, float) else str(value).replace("_", " ").lower()


def _details(memory: Memory) -> dict[str, str]:
    details = form_values(memory) | {
        "source": memory.source,
        "collection": memory.collection,
        "metadata": as_json(memory.metadata),
        "scope": memory.scope.key.removesuffix(":"),
        "externalId": memory.external_id or "",
        "occurredAt": utc(memory.occurred_at),
        "validFrom": utc(memory.valid_from),
    }
    return {name: value for name, value in details.items() if name not in ("title", "content")}


def utc(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else ""


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def ago(elapsed: timedelta) -> str:
    return humanize.naturaltime(elapsed, months=False)  # Or 17 days would be "a month".


def held_for(reason: str) -> tuple[str, str | None]:
    """Why a proposal waits, without the id that the reason may name, and that id."""
    named = _NAMED_MEMORY.search(reason)
    return _NAMED_MEMORY.sub("a rule or fact", reason), named["id"] if named else None
