"""A file being imported, and the means by which a bad record becomes a `Problem`."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import ParamSpec, TextIO

from bs4.dammit import EncodingDetector

from engram.domain.errors import InvalidInput, LimitExceeded, UserError
from engram.domain.memories.origin import Place
from engram.formats.choices import DateOrder, Format
from engram.formats.records import Found, Imported, Item, Problem
from engram.formats.times import AmbiguousDate, read_time

RECORD_CHARS = 1_000_000
DOCUMENT_BYTES = 200_000_000

_HEAD_CHARS = 65_536
_UNDECODED = re.compile("[\udc80-\udcff]")
_Arguments = ParamSpec("_Arguments")


@dataclass(frozen=True)
class Advice:
    """How the user makes each choice. These are the command's words."""

    encoding: str = "pass --encoding"
    date_order: str = "pass --date-order"
    content_column: str = "name it with --content-column"
    format: str = f"Name one with --format: {', '.join(Format)}"


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    date_order: DateOrder | None = None
    content_column: str | None = None
    koog_key: str | None = field(default=None, repr=False)
    passphrase: str | None = field(default=None, repr=False)
    advice: Advice = field(default_factory=Advice)

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InvalidInput(f"There is no encoding {self.encoding}.", field="encoding") from None


@dataclass(frozen=True)
class SourceFile:
    path: Path
    name: str
    """What reports call it: its path from the folder that is imported."""
    options: ReadOptions = field(default_factory=ReadOptions)

    def at(self, line: int | None = None, table: str | None = None) -> Place:
        return Place(file=self.name, table=table, line=line)

    def start(self) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(_HEAD_CHARS)

    @cached_property
    def encoding(self) -> str:
        _, marked = EncodingDetector.strip_byte_order_mark(self.start())
        return marked or self.options.encoding or "UTF-8"

    def head(self) -> str:
        """Enough to recognise a format by, even in the wrong encoding."""
        return self.start().decode(self.encoding, "replace").removeprefix("\N{BYTE ORDER MARK}")

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """Refuses the whole file if any of it doesn't decode: the rest may be misread too."""
        with self.path.open(encoding=self.encoding, errors="surrogateescape", newline="") as stream:
            if not _is_text(stream):
                advice = f"Save it as UTF-8, or {self.options.advice.encoding}."
                raise InvalidInput(f"This is not {self.encoding} text. {advice}")
            stream.seek(0)
            if stream.read(1) != "\N{BYTE ORDER MARK}":
                stream.seek(0)
            yield stream

    def require_small(self) -> None:
        """For the formats that can't be read piece by piece."""
        if self.path.stat().st_size > DOCUMENT_BYTES:
            raise LimitExceeded(f"The file is larger than {DOCUMENT_BYTES:,} bytes. Split it.")

    def whole_text(self) -> str:
        self.require_small()
        with self.open() as stream:
            return re.sub("\r\n?", "\n", stream.read())

    def time(
        self, value: object, field: str, usual_order: Callable[[], DateOrder | None] = lambda: None
    ) -> datetime | None:
        """`usual_order` is asked only about a date that can be read both ways."""
        try:
            return read_time(value, field, self.options.date_order)
        except AmbiguousDate as error:
            if order := usual_order():
                return read_time(value, field, order)
            advice = f"Write it like 2026-01-31, or {self.options.advice.date_order}."
            raise AmbiguousDate(f"{error.message} {advice}", field=field) from None


def _is_text(stream: TextIO) -> bool:
    try:
        start = stream.read(100)
        rest = iter(partial(stream.read, RECORD_CHARS), "")
        return not ("\0" in start or _UNDECODED.search(start) or any(map(_UNDECODED.search, rest)))
    except UnicodeError:
        return False


@contextmanager
def explaining_damage(kind: str) -> Iterator[None]:
    """The libraries for binary formats raise all sorts of errors over a damaged file."""
    try:
        yield
    except (UserError, PermissionError):
        raise
    except Exception:
        raise InvalidInput(f"It can't be read as {kind}. It is damaged, or is none.") from None


def attempt(
    place: Place,
    build: Callable[_Arguments, Imported],
    *args: _Arguments.args,
    **kwargs: _Arguments.kwargs,
) -> Item:
    try:
        return Found(place=place, record=build(*args, **kwargs))
    except UserError as error:
        return Problem(place=place, message=error.message)


def guarded(place: Place, items: Iterator[Item]) -> Iterator[Item]:
    """Turn an error that ends `items` into their last item."""
    try:
        yield from items
    except UserError as error:
        yield Problem(place=place, message=error.message)
