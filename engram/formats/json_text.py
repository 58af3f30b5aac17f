"""JSON and JSON Lines, with the line on which each object starts."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from engram.domain.errors import InvalidInput
from engram.domain.memories.origin import Place
from engram.formats.records import Problem, Remark
from engram.formats.source import SourceFile

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\n]')
_KEY_OR_BRACE = re.compile(
    r'"(?P<text>(?:[^"\\]++|\\.)*+)"?(?P<colon>\s*:)?|(?P<listed>\[\s*)?\{|\}'
)

Placed = tuple[Place, dict[str, Any]]


class _Located(dict[str, Any]):
    line: int


def parse(text: str | bytes, **hooks: Any) -> Any:
    try:
        return json.loads(text, **hooks)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in error.doc else ""
        raise InvalidInput(f"Not valid JSON ({line}column {error.colno}): {error.msg}.") from None
    except (ValueError, RecursionError):
        raise InvalidInput("Not valid JSON: it isn't text, or is too long or too deep.") from None


def parse_document(text: str) -> Any:
    """Parse so that `line_of` can place the objects."""
    lines = _opening_lines(text)

    def locate(members: list[tuple[str, Any]]) -> _Located:
        located = _Located(members)
        located.line = next(lines)
        return located

    return parse(text, object_pairs_hook=locate)


def _opening_lines(text: str) -> Iterator[int]:
    """In the order in which objects close, which is the order in which `json` hands them over."""
    line, opened = 1, []
    for token in _TOKEN.finditer(text):
        if token[0] == "\n":
            line += 1
        elif token[0] == "{":
            opened.append(line)
        elif token[0] == "}":
            yield opened.pop()


def first_keys(text: str) -> tuple[set[str], set[str]]:
    """Those of the first object, which may be cut off, and of the first item in its lists."""
    own: set[str] = set()
    listed: set[str] = set()
    opened: list[set[str]] = []
    for token in _KEY_OR_BRACE.finditer(text):
        if token["text"] is None and token[0] != "}":
            is_item = token["listed"] and len(opened) == 1
            opened.append(listed if is_item else set() if opened else own)
        elif token[0] == "}":
            del opened[-1:]
        if not opened:
            break
        if token["colon"]:
            opened[-1].add(token["text"])
    return own, listed


def line_of(value: object) -> int | None:
    return value.line if isinstance(value, _Located) else None


def as_object(value: object, what: str = "A record") -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InvalidInput(f"{what} must be a JSON object.")
    return value


def as_list(value: object, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise InvalidInput(f"{what} must be a JSON list.")
    return value


def as_text(value: Any) -> Any:
    """Ids are often numbers in other systems."""
    is_whole = type(value) is int or (type(value) is float and value.is_integer())
    return str(int(value)) if is_whole else str(value) if type(value) is float else value


def objects(source: SourceFile) -> Iterator[Placed | Problem]:
    """The object on each line that isn't blank, those of one list, or the file's one object."""
    if _is_one_value(source.head().strip()):
        document = parse_document(source.whole_text())
        yield from members(source, source.at(), document if type(document) is list else [document])
        return
    with source.open() as stream:
        for number, line in enumerate(stream, 1):
            try:
                if text := line.strip():
                    yield source.at(number), as_object(parse(text))
            except InvalidInput as error:
                yield Problem(place=source.at(number), message=error.message)


def _is_one_value(head: str) -> bool:
    """As opposed to lines, even if the first of those is broken."""
    first, *later = re.split("[\r\n]+", head)
    is_open = bool(later) and first.startswith("{") and first.rstrip().endswith(("{", "[", ","))
    return first.startswith("[") or (is_open and not any(line.startswith("{") for line in later))


def members(
    source: SourceFile, parent: Place, entries: Iterable[Any]
) -> Iterator[Placed | Problem]:
    for entry in entries:
        place = source.at(line_of(entry) or parent.line)
        try:
            yield place, as_object(entry)
        except InvalidInput as error:
            yield Problem(place=place, message=error.message)


def left_out(place: Place, fields: dict[str, Any], taken: Collection[str]) -> Iterator[Remark]:
    """Says so if an object has fields that no memory can hold."""
    if names := [
        n for n, value in fields.items() if n not in taken and value not in (None, [], {})
    ]:
        yield Remark(place=place, message=f"These fields were left out: {', '.join(names)}.")
