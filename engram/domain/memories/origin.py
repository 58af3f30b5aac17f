"""Where an imported memory stands in its file, and what that file last said about it."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import BeforeValidator

from engram.domain import limits
from engram.domain.values import Record

Printable = Annotated[str, BeforeValidator(lambda text: text.encode(errors="replace").decode())]
"""A file's name, or a message that quotes a file, may hold bytes that are not text."""


class Place(Record):
    """Where a record stands. In a sheet or a database's table, `line` is the row."""

    file: Printable
    table: str | None = None
    sheet: str | None = None
    line: int | None = None
    page: int | None = None
    paragraph: int | None = None

    def __str__(self) -> str:
        parts = {
            "table": self.table,
            "sheet": self.sheet,
            "row" if self.table or self.sheet else "line": self.line,
            "page": self.page,
            "paragraph": self.paragraph,
        }
        return ", ".join([self.file, *(f"{name} {at}" for name, at in parts.items() if at)])


class Origin(Record):
    """One file that holds a memory's text."""

    place: Place
    source: str | None = None
    """The file's absolute path, or the name that its importer gave. An upload has none."""
    digests: dict[str, str] | None = None
    """Of the record's fields, to tell a change in the file from an edit of the memory. None if
    the memory is what release 0.1.0 made of those lines."""
    removed: bool = False
    """A sync no longer found the text there."""

    def is_within(self, source: str) -> bool:
        """Whether it is that file, or lies in that folder."""
        return self.source is not None and f"{self.source}/".startswith(f"{source.rstrip('/')}/")


def merged(origins: Iterable[Origin], newer: Iterable[Origin]) -> tuple[Origin, ...]:
    """One for each source. Those that no longer hold the text stay only if none does."""
    known = list({origin.source: origin for origin in (*origins, *newer)}.values())
    named = [origin for origin in known if origin.source] or known
    return tuple([origin for origin in named if not origin.removed] or named)[-limits.ORIGINS :]
