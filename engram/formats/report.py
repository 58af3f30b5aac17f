"""What an import or a restore did."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, Self

from engram.domain.memories.origin import Printable
from engram.domain.values import Record
from engram.formats.records import Found, Item, Problem, Remark

BATCH_RECORDS = 1000
BATCH_BYTES = 900_000


class Counts(Record):
    STORED: ClassVar = ("memories", "entities", "relations", "key_values")

    memories: int = 0
    """Relations are counted apart, although each is a memory too."""
    entities: int = 0
    relations: int = 0
    key_values: int = 0
    proposed: int = 0
    """Of the memories and relations, those that wait for review."""
    unconfirmed: int = 0
    """Those that their file called a FACT."""
    redacted: int = 0
    skipped: int = 0
    """Records that the workspace already had, or had a newer value for."""

    @property
    def total(self) -> int:
        return sum(getattr(self, name) for name in self.STORED)

    def __add__(self, other: "Counts") -> Self:
        return self.replace(**{name: getattr(self, name) + count for name, count in other})


class RecordError(Record):
    index: int
    message: Printable


class BatchResult(Record):
    counts: Counts
    errors: tuple[RecordError, ...] = ()


class Report(Counts):
    dry_run: bool = False
    restored: bool = False
    errors: tuple[Problem, ...] = ()
    notes: tuple[Printable, ...] = ()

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
            errors=(*self.errors, *problems), notes=(*self.notes, *remarks)
        )

    def summary(self) -> str:
        verb = "restore" if self.restored else "import"
        done = f"Would {verb}" if self.dry_run else f"{verb.removesuffix('e').capitalize()}ed"
        others = {
            "Waiting for review": self.proposed,
            "No longer FACT, until an admin confirms them": self.unconfirmed,
            "With a secret taken out": self.redacted,
            "Already there": self.skipped,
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


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Each is small enough for one request and one transaction."""
    batch: list[Item] = []
    size = 0
    for item in items:
        length = len(item.model_dump_json(exclude_unset=True).encode())
        if batch and (len(batch) == BATCH_RECORDS or size + length > BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += length
    if batch:
        yield batch


def records_of(batch: Iterable[Item]) -> list[dict[str, Any]]:
    """As `POST /api/import` takes them."""
    return [
        item.record.model_dump(mode="json", by_alias=True, exclude_unset=True)
        | {"record": item.record.record}
        for item in batch
        if isinstance(item, Found)
    ]
