"""Where an imported memory stands in its file."""

from typing import Annotated

from pydantic import BeforeValidator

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
