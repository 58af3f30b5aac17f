"""A file being imported, and the means by which a bad record becomes a `Problem`."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import ParamSpec, TextIO

from engram.domain.errors import InvalidInput, LimitExceeded, UserError
from engram.formats.choices import DateOrder
from engram.formats.records import Found, Imported, Item, Place, Problem
from engram.formats.times import read_time

UTF_8 = "utf-8"
RECORD_CHARS = 1_000_000
DOCUMENT_BYTES = 200_000_000

_HEAD_CHARS = 65_536
_UNDECODED = re.compile("[\udc80-\udcff]")
_Arguments = ParamSpec("_Arguments")


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = UTF_8
    date_order: DateOrder | None = None
    koog_key: str | None = field(default=None, repr=False)
    passphrase: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding)
        except LookupError:
            raise InvalidInput(f"There is no encoding {self.encoding}.", field="encoding") from None


@dataclass(frozen=True)
class SourceFile:
    path: Path
    name: str
    """What reports call it."""
    options: ReadOptions = field(default_factory=ReadOptions)

    def at(self, line: int | None = None, table: str | None = None) -> Place:
        return Place(file=self.name, table=table, line=line)

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        """Bytes that don't decode are marked, so that they spoil only their own record."""
        encoding = self.options.encoding
        with self.path.open(encoding=encoding, errors="surrogateescape", newline="") as stream:
            if stream.read(1) != "\N{BYTE ORDER MARK}":
                stream.seek(0)
            yield stream

    def head(self) -> str:
        with suppress(UnicodeError), self.open() as stream:
            return stream.read(_HEAD_CHARS)
        raise InvalidInput(f"This is not {self.options.encoding} text.")

    def whole_text(self) -> str:
        """For the formats that can't be read piece by piece."""
        if self.path.stat().st_size > DOCUMENT_BYTES:
            raise LimitExceeded(f"The file is larger than {DOCUMENT_BYTES:,} bytes. Split it.")
        with self.open() as stream:
            return re.sub("\r\n?", "\n", decoded(stream.read()))

    def time(self, value: object, field: str) -> datetime | None:
        return read_time(value, field, self.options.date_order)


def decoded(text: str) -> str:
    if _UNDECODED.search(text):
        raise InvalidInput("This is not UTF-8 text. Save it as UTF-8, or pass --encoding.")
    return text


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
