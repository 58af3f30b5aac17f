"""A document of any kind, once it is Markdown."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from engram.domain.memories.origin import Place
from engram.formats.records import Problem, Remark

_BLOCK_MARK = re.compile(r"\A(?=[#><]|```|~~~|[-=_*]{3}|=+\Z)")


@dataclass
class Document:
    lines: list[str] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    """Where each line came from."""
    fields: dict[str, Any] = field(default_factory=dict)
    """What it says about itself, such as its title and date."""
    is_record: bool = False
    """Its author typed those fields, so they are worth a memory if there is no other text."""
    created_at: datetime | None = None
    """By the program that saved it."""
    findings: list[Problem | Remark] = field(default_factory=list)

    def add(self, place: Place, *lines: str) -> None:
        self.lines.extend(lines)
        self.places.extend([place] * len(lines))


def literal(line: str) -> str:
    """So that a line which happens to begin with # or > stays text."""
    return _BLOCK_MARK.sub(r"\\", line)


def table_row(cells: list[str]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"


def table_head(columns: list[str]) -> list[str]:
    return ["", table_row(columns), "|" + "---|" * len(columns)]
