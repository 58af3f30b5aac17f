"""Memories as text for a prompt: one line each, within a budget of tokens."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from engram.domain.access.end_users import is_wish
from engram.domain.access.permissions import PrincipalKind
from engram.domain.dates import date_of
from engram.domain.ids import short_id
from engram.domain.knowledge.statements import EVENT_KIND
from engram.domain.memories.confidence import confidence_at
from engram.domain.memories.memory import Memory, MemoryClass, Weight
from engram.domain.quoting import quoted
from engram.domain.recall.compact import DEGRADED, compact_line, confidence_label, outdated_label
from engram.domain.recall.updates.ordering import is_dispute
from engram.domain.review.policy import Policy
from engram.domain.review.promotion import is_binding

RULES_SHARE = 0.5
"""Of what the binding rules leave, this much goes to the other rules before any other memory."""


_TOKEN = re.compile(rb"[A-Za-z]{1,4}|[\x80-\xff]{1,2}|[^ ]| {2}")


class ContextFormat(StrEnum):
    """FULL labels each line with its class, origin and confidence. COMPACT has a short id and a
    date, and leaves out the memories that don't look relevant."""

    FULL = "FULL"
    COMPACT = "COMPACT"


class Section(StrEnum):
    """The headings of a context, in the order in which they are shown."""

    BINDING = "Rules that always apply"
    PROFILE = "The user"
    WISHES = "The user's wishes"
    SESSION = "This conversation"
    RULES = "Rules"
    FACTS = "Facts"
    OBSERVATIONS = "Observations"


@dataclass(frozen=True, eq=False)
class Line:
    section: Section
    text: str
    memory: Memory | None = None
    is_filler: bool = False
    """It was among the closest to the query, but doesn't look relevant."""

    @property
    def is_rule(self) -> bool:
        return self.section in (Section.BINDING, Section.RULES)


@dataclass(frozen=True)
class PromptContext:
    text: str
    tokens: int
    memories: list[Memory]
    omitted: int
    omitted_rules: int
    low_confidence: bool
    degraded: bool = False


def always_applies(memory: Memory) -> bool:
    return is_binding(memory) or (bool(memory.enforcement) and memory.weight is Weight.CRITICAL)


def section_of(memory: Memory) -> Section:
    """A rule that was confirmed as a FACT keeps its enforcement, and is still a rule."""
    if memory.enforcement:
        return Section.BINDING if always_applies(memory) else Section.RULES
    if is_wish(memory):
        return Section.WISHES
    return Section.FACTS if memory.memory_class is MemoryClass.FACT else Section.OBSERVATIONS


def count_tokens(text: str) -> int:
    """A cautious estimate, since each model has a tokenizer of its own."""
    return len(_TOKEN.findall(text.encode()))


def line_text(
    memory: Memory, newer: Memory | None, format: ContextFormat, now: datetime, policy: Policy
) -> str:
    """The labels hold only what Engram vouches for. All that a caller wrote is quoted."""
    is_compact, mark = format is ContextFormat.COMPACT, None
    if newer:
        newer_id = short_id(newer.id) if is_compact else newer.id
        mark = outdated_label(newer_id, is_dispute=is_dispute(memory, newer))
    exactly = memory.kind == EVENT_KIND or not is_compact
    date = date_of(memory.occurred_at, memory.created_at, exactly=exactly)
    confidence = confidence_at(memory, now, policy)
    said = ": ".join(filter(None, (memory.speaker, memory.title, memory.content)))
    if is_compact:
        faded = None if memory.is_settled else confidence_label(confidence)
        # Or "Refunds now take a day" would read as the team's word.
        is_users_word = memory.by_user and not (memory.slot or memory.speaker or is_wish(memory))
        origin = _from_user(memory) if is_users_word and not memory.is_settled else None
        return compact_line(memory.id, date, (faded, mark, origin), said)
    labels = [
        memory.id,
        memory.memory_class,
        _origin(memory),
        f"enforcement {memory.enforcement}" if memory.enforcement else None,
        "critical" if memory.weight is Weight.CRITICAL else None,
        f"confidence {confidence:.0f}",
        date,
        mark,
    ]
    return f"- [{', '.join(filter(None, labels))}] {quoted(said)}"


def assemble(
    lines: Sequence[Line], budget: int, *, low_confidence: bool, unread_rules: int = 0
) -> PromptContext:
    """Each section's lines are given best first. No memory is cut short."""
    taken, notice = _choose(lines, budget), ""
    rules = unread_rules + sum(line.is_rule for line in lines)
    if rules > _count_rules(taken):
        room = budget - count_tokens(_notice(rules))
        fewer = _choose(lines, room)
        if room >= 0 and (_count_rules(fewer) or not _count_rules(taken)):
            taken, notice = fewer, _notice(rules - _count_rules(fewer))

    sections = {
        section: _with_turns_in_order([it for it in lines if it.section is section and it in taken])
        for section in Section
    }
    text = "".join(
        _heading(section) + "".join(f"{line.text}\n" for line in shown)
        for section, shown in sections.items()
        if shown
    )
    return PromptContext(
        text=text + notice,
        tokens=count_tokens(text + notice),
        memories=[line.memory for shown in sections.values() for line in shown if line.memory],
        omitted=unread_rules + len(lines) - len(taken),
        omitted_rules=rules - _count_rules(taken),
        low_confidence=low_confidence,
    )


def marked_as_degraded(within: Callable[[int], PromptContext], budget: int) -> PromptContext:
    """`within` assembles it for a budget. The text says so too, unless that displaces a rule."""
    context, room = within(budget), budget - count_tokens(f"{DEGRADED}\n")
    if room >= 0 and (shorter := within(room)).omitted_rules == context.omitted_rules:
        text = f"{DEGRADED}\n{shorter.text}"
        context = replace(shorter, text=text, tokens=count_tokens(text))
    return replace(context, degraded=True)


def _choose(lines: Sequence[Line], budget: int) -> set[Line]:
    taken: set[Line] = set()
    opened: set[Section] = set()

    def fill(wanted: Iterable[Line], room: int) -> int:
        """Take each line that still fits, and return what they cost."""
        left = room
        for line in wanted:
            heading = "" if line.section in opened else _heading(line.section)
            if line not in taken and (cost := count_tokens(f"{heading}{line.text}\n")) <= left:
                left -= cost
                taken.add(line)
                opened.add(line.section)
        return room - left

    rules = [line for line in lines if line.section is Section.RULES]
    budget -= fill((line for line in lines if line.section is Section.BINDING), budget)
    budget -= fill(rules, int(budget * RULES_SHARE))
    budget -= fill((line for line in lines if not (line.is_rule or line.is_filler)), budget)
    budget -= fill(rules, budget)
    fill(lines, budget)
    return taken


def _with_turns_in_order(lines: list[Line]) -> list[Line]:
    """A session's turns stand together, as they were said, where the best of them would."""
    first_of_session: dict[str, int] = {}
    places = {}
    for at, line in enumerate(lines):
        turn = line.memory
        if turn and turn.session and turn.turn_index is not None:
            places[line] = first_of_session.setdefault(turn.session, at), turn.turn_index
        else:
            places[line] = at, 0
    return sorted(lines, key=places.__getitem__)


def _count_rules(lines: Iterable[Line]) -> int:
    return sum(line.is_rule for line in lines)


def _notice(rules: int) -> str:
    return f"({rules} more {'rule' if rules == 1 else 'rules'} did not fit.)\n"


def _heading(section: Section) -> str:
    return f"## {section}\n"


def _origin(memory: Memory) -> str:
    if memory.memory_class is MemoryClass.FACT:
        return "confirmed"
    if memory.derived_from:
        return "by a model"
    if memory.by_user:
        return _from_user(memory)
    return "by an agent" if memory.created_by.kind is PrincipalKind.AGENT else "by a person"


def _from_user(memory: Memory) -> str:
    """Once the team has shared it, its reader may be serving someone else."""
    return "from the user" if memory.user else "from one of the users"
