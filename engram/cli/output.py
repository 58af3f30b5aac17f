"""Prints answers, for people or for programs."""

import io
import re
import sys
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

import msgspec
import typer

SHOWN_ONCE = "Keep the key now. It is not shown again."

# A memory's text must not steer the terminal, reverse a line, or pose as another row.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Answer(NamedTuple):
    data: object
    text: str
    succeeded: bool = True


def write_utf8_to_pipes() -> None:
    """Windows gives a pipe or a file a code page, such as cp1252, that lacks most characters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def show(answer: Answer, as_json: bool) -> None:
    if as_json:
        show_as_json(answer.data)
    else:
        typer.echo(answer.text)
    if not answer.succeeded:
        raise typer.Exit(1)


def show_as_json(data: object, *, err: bool = False) -> None:
    typer.echo(msgspec.json.format(msgspec.json.encode(data)).decode(), err=err)


def cell(value: object) -> str:
    """A value on one line."""
    if isinstance(value, datetime):
        return f"{value.astimezone():%Y-%m-%d %H:%M}"
    return "" if value is None else _UNSAFE.sub("\ufffd", " ".join(str(value).split()))


def lines(text: str) -> str:
    return "\n".join(map(cell, text.splitlines()))


def table(
    headings: Iterable[str], rows: Iterable[Iterable[object]], *, empty: str = "None."
) -> str:
    """One line a row, and nothing cut off, so that it can be searched and copied from."""
    body = list(rows)
    if not body:
        return empty
    heading, *rest = _aligned([[heading.upper() for heading in headings], *body])
    return "\n".join([typer.style(heading, bold=True), *rest])


def details(fields: Mapping[str, object]) -> str:
    return "\n".join(_aligned((name, value) for name, value in fields.items() if cell(value)))


def _aligned(rows: Iterable[Iterable[object]]) -> list[str]:
    cells = [list(map(cell, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
