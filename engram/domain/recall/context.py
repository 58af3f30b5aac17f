"""Memories as text for a prompt: one line each, within a budget of tokens."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from engram.domain.access.permissions import PrincipalKind
from engram.domain.dates import brief
from engram.domain.memories.confidence import confidence_at
from engram.domain.memories.memory import Memory, MemoryClass, Weight
from engram.domain.quoting import quoted
from engram.domain.review.policy import Policy
from engram.domain.review.promotion import is_binding

_TOKEN = re.compile(rb"[A-Za-z]{1,4}|[\x80-\xff]{1,2}|[^ ]| {2}")


class Section(StrEnum):
    """The headings of a context, in the order in which they are shown."""

    BINDING = "Rules that always apply"
    PROFILE = "The user"
    SESSION = "This conversation"
    RULES = "Rules"
    FACTS = "Facts"
    OBSERVATIONS = "Observations"


SECTION_OF = {
    MemoryClass.RULE: Section.RULES,
    MemoryClass.FACT: Section.FACTS,
    MemoryClass.OBSERVATION: Section.OBSERVATIONS,
}


@dataclass(frozen=True)
class Line:
    section: Section
    text: str
    memory: Memory | None = None


@dataclass(frozen=True)
class PromptContext:
    text: str
    tokens: int
    memories: list[Memory]
    omitted: int
    omitted_rules: int
    low_confidence: bool


def always_applies(memory: Memory) -> bool:
    return is_binding(memory) or (bool(memory.enforcement) and memory.weight is Weight.CRITICAL)


def count_tokens(text: str) -> int:
    """A cautious estimate, since each model has a tokenizer of its own."""
    return len(_TOKEN.findall(text.encode()))


def line_for(section: Section, memory: Memory, now: datetime, policy: Policy) -> Line:
    """The brackets hold only what Engram vouches for. All that a caller wrote is quoted."""
    labels = [
        memory.id,
        memory.memory_class,
        _origin(memory),
        f"enforcement {memory.enforcement}" if memory.enforcement else None,
        "critical" if memory.weight is Weight.CRITICAL else None,
        f"confidence {confidence_at(memory, now, policy):.0f}",
        brief(memory.occurred_at) if memory.occurred_at else None,
    ]
    said = ": ".join(filter(None, (memory.speaker, memory.title, memory.content)))
    return Line(section, f"- [{', '.join(filter(None, labels))}] {quoted(said)}", memory)


def assemble(lines: Iterable[Line], budget: int, *, low_confidence: bool) -> PromptContext:
    """Take each line that still fits, in the order given. No memory is cut short."""
    sections: dict[Section, list[Line]] = {section: [] for section in Section}
    left_out = []
    for line in lines:
        heading = "" if sections[line.section] else _heading(line.section)
        cost = count_tokens(f"{heading}{line.text}\n")
        if cost <= budget:
            budget -= cost
            sections[line.section].append(line)
        else:
            left_out.append(line)
    text = "".join(
        _heading(section) + "".join(f"{line.text}\n" for line in taken)
        for section, taken in sections.items()
        if taken
    )
    return PromptContext(
        text=text,
        tokens=count_tokens(text),
        memories=[line.memory for taken in sections.values() for line in taken if line.memory],
        omitted=len(left_out),
        omitted_rules=sum(line.section is Section.BINDING for line in left_out),
        low_confidence=low_confidence,
    )


def _heading(section: Section) -> str:
    return f"## {section}\n"


def _origin(memory: Memory) -> str:
    if memory.memory_class is MemoryClass.FACT:
        return "confirmed"
    if memory.derived_from:
        return "by a model"
    return "by an agent" if memory.created_by.kind is PrincipalKind.AGENT else "by a person"
