"""What an import or a restore did."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import ClassVar, Self

from engram.domain.memories.memory import MemoryClass
from engram.domain.memories.origin import Place, Printable
from engram.domain.values import Record
from engram.formats.records import Item, Problem, Remark


class Counts(Record):
    STORED: ClassVar = ("memories", "entities", "relations", "key_values")

    memories: int = 0
    """Relations are counted apart, although each is a memory too."""
    entities: int = 0
    relations: int = 0
    key_values: int = 0
    superseded: int = 0
    updated: int = 0
    archived: int = 0
    proposed: int = 0
    """New memories and relations, and changes to older ones, that wait for review."""
    unconfirmed: int = 0
    """Those that their file called a FACT."""
    redacted: int = 0
    skipped: int = 0
    """Records that the workspace already had, or had a newer value for."""
    retired: int = 0
    """Of the skipped, those whose memory was archived, replaced or rejected."""
    differing: int = 0
    """Of the skipped, those whose memory is not as the file has it now."""
    directives: int = 0
    """Instructions to agents that are only observations."""

    @property
    def total(self) -> int:
        return sum(getattr(self, name) for name in self.STORED)

    def __add__(self, other: "Counts") -> Self:
        return self.replace(**{name: getattr(self, name) + count for name, count in other})


class Action(StrEnum):
    ADD = "ADD"
    REPLACE = "REPLACE"
    UPDATE = "UPDATE"
    ARCHIVE = "ARCHIVE"
    SKIP = "SKIP"
    KEEP = "KEEP"
    """A memory stays, although its text has left the file."""


class Outcome(Record):
    """What became of one text."""

    action: Action
    place: Place | None
    text: str
    """As an agent reads it."""
    memory_class: MemoryClass
    date: datetime | None = None
    """The record's own."""
    previous: str | None = None
    reason: str | None = None
    proposed: bool = False
    needs_confirmation: bool = False
    """It is, changes or archives a rule, and waits for review unless the importer confirms it."""

    @property
    def labels(self) -> list[str]:
        labels = (
            self.place and str(self.place),
            self.date and f"dated {self.date:%Y-%m-%d}",
            self.memory_class is not MemoryClass.OBSERVATION and self.memory_class.lower(),
            self.proposed and "waits for review",
        )
        return [label for label in labels if label]


class RecordError(Record):
    index: int
    message: Printable


class BatchResult(Record):
    counts: Counts
    errors: tuple[RecordError, ...] = ()
    outcomes: tuple[Outcome, ...] = ()


class Report(Counts):
    dry_run: bool = False
    restored: bool = False
    errors: tuple[Problem, ...] = ()
    notes: tuple[Printable, ...] = ()
    outcomes: tuple[Outcome, ...] = ()

    def after(self, batch: Sequence[Item], result: BatchResult) -> Self:
        """Take in a batch, and the server's answer for its `records_of`."""
        refused = {error.index: error.message for error in result.errors}
        problems, remarks, sent = [], [], 0
        for item in batch:
            if isinstance(item, Problem):
                problems.append(item)
                continue
            if isinstance(item, Remark):
                remarks.append(str(item))
                continue
            if sent in refused:
                problems.append(Problem(place=item.place, message=refused[sent]))
            sent += 1
        return (self + result.counts).replace(
            errors=(*self.errors, *problems),
            notes=(*self.notes, *remarks),
            outcomes=(*self.outcomes, *result.outcomes),
        )

    def summary(self) -> str:
        verb = "restore" if self.restored else "import"
        done = f"Would {verb}" if self.dry_run else f"{verb.removesuffix('e').capitalize()}ed"
        others = {
            "Superseded": self.superseded,
            "Updated": self.updated,
            "Archived": self.archived,
            "Waiting for review": self.proposed,
            "No longer FACT, until an admin confirms them": self.unconfirmed,
            "With a secret taken out": self.redacted,
            "Already there": self.skipped - self.retired - self.differing,
            "Skipped, since they were archived, replaced or rejected": self.retired,
            "Skipped, although they differ now": self.differing,
            "Errors": len(self.errors),
        }
        extras = (f" {note}: {count:,}." for note, count in others.items() if count)
        return f"{done} {described(self)}.{''.join(extras)}"


def described(counts: Counts) -> str:
    nouns = [
        (counts.memories, "memory", "memories"),
        (counts.entities, "entity", "entities"),
        (counts.relations, "relation", "relations"),
        (counts.key_values, "key-value entry", "key-value entries"),
    ]
    *first, last = (f"{count:,} {one if count == 1 else many}" for count, one, many in nouns)
    return f"{', '.join(first)} and {last}"
