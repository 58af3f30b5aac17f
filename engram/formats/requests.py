"""The body of `POST /api/import`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from engram.domain import limits
from engram.domain.memories.drafts import Tags
from engram.domain.memories.memory import Scope
from engram.domain.memories.origin import Place
from engram.domain.values import Enforcement, Id, Input, Reason
from engram.formats.reading import Survey
from engram.formats.records import Found, Item, Problem, Remark

BATCH_RECORDS = 1000
BATCH_BYTES = 900_000
_NUMBERS = range(1, 2**31)


class ImportOptions(Input):
    """The class and the scope are for records that name none. The tags are added to their own."""

    propose: bool = False
    dry_run: bool = False
    memory_class: Literal["OBSERVATION", "RULE"] | None = None
    scope: Scope | None = None
    tags: Tags = ()
    rules: bool = False
    """Make rules of the directives."""
    enforcement: Enforcement | None = None
    """For what these options make a rule."""
    confirmed: bool = False
    """A person has read the texts that become or change rules. Otherwise they wait for review."""

    @property
    def allows_restore(self) -> bool:
        """A restore changes nothing of what it brings."""
        return not (self.propose or self.memory_class or self.scope or self.tags or self.rules)

    @model_validator(mode="after")
    def _enforces_rules(self) -> Self:
        if self.enforcement and not (self.rules or self.memory_class == "RULE"):
            raise ValueError("An enforcement is only for an import that makes rules.")
        return self


class Unread(Input):
    """A folder, a file or one of its sheets that is still there, but was not read in full."""

    source: Reason
    sheet: Reason | None = None


class Sync(Input):
    """Says that the records are all that a source holds."""

    source: Annotated[Reason, Field(min_length=1)]
    unread: tuple[Unread, ...] = ()


class ImportBatch(ImportOptions):
    sync: Sync | None = None
    records: Sequence[Any]

    @field_validator("records")
    @classmethod
    def _is_bounded(cls, records: Sequence[Any], info: ValidationInfo) -> Sequence[Any]:
        most = limits.SYNC_RECORDS if info.data.get("sync") else limits.BATCH
        if len(records) > most:
            raise ValueError(f"at most {most} in one request")
        return records


class RecordOrigin(Input):
    """A record's `origin`: what its reader knew besides its fields."""

    place: Place
    source: Reason | None = None
    earlier: Annotated[tuple[Id, ...], Field(max_length=limits.SYNC_RECORDS)] = ()
    is_directive: bool = False

    @field_validator("place")
    @classmethod
    def _is_storable(cls, place: Place) -> Place:
        if len(str(place).encode()) > limits.REASON_CHARS:
            raise ValueError(f"must be at most {limits.REASON_CHARS} bytes")
        # A database's row id may be any number, and GraphQL's have 32 bits.
        odd = [name for name, at in place if isinstance(at, int) and at not in _NUMBERS]
        return place.replace(**dict.fromkeys(odd))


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


def records_of(batch: Iterable[Item], survey: Survey) -> list[dict[str, Any]]:
    return [_record(item, survey) for item in batch if isinstance(item, Found)]


def _record(item: Found, survey: Survey) -> dict[str, Any]:
    origin = item.model_dump(mode="json", by_alias=True, exclude={"record"}, exclude_defaults=True)
    return item.record.model_dump(mode="json", by_alias=True, exclude_unset=True) | {
        "record": item.record.record,
        "origin": origin | {"source": survey.source_of(item.place.file)},
    }


def unread_in(items: Iterable[Item], survey: Survey) -> list[Unread]:
    left_out = ((name, None) for name in survey.left_out)
    return [
        Unread(source=source, sheet=sheet)
        for name, sheet in dict.fromkeys([*left_out, *_unread_parts(items)])
        if (source := survey.source_of(name))
    ]


def _unread_parts(items: Iterable[Item]) -> Iterator[tuple[str, str | None]]:
    for item in items:
        if isinstance(item, Problem):
            yield item.place.file, None
        elif isinstance(item, Remark) and item.place.sheet and not item.place.line:
            yield item.place.file, item.place.sheet
