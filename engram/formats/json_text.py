"""JSON and JSON Lines, with the line on which each object starts."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from engram.domain.errors import InvalidInput
from engram.formats.records import Item, Place
from engram.formats.source import SourceFile, decoded, guarded

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\n]')
_KEY_OR_BRACE = re.compile(r'"(?P<text>(?:[^"\\]++|\\.)*+)"?(?P<colon>\s*:)?|[{}]')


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


def first_keys(text: str) -> set[str]:
    """The top-level keys of the first object, which may be cut off or broken."""
    keys: set[str] = set()
    depth = 0
    for token in _KEY_OR_BRACE.finditer(text):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth <= 0:
            break
        if depth == 1 and token["colon"]:
            keys.add(token["text"])
    return keys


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
    return str(value) if type(value) is int else value


def read_lines(
    source: SourceFile, read: Callable[[Place, dict[str, Any]], Iterator[Item]]
) -> Iterator[Item]:
    """Hand `read` the object on each line that isn't blank, or those of one JSON list."""

    def items_of(place: Place, load: Callable[[Any], Any], entry: Any) -> Iterator[Item]:
        yield from read(place, as_object(load(entry)))

    if source.head().lstrip().startswith("["):
        for entry in parse_document(source.whole_text()):
            place = source.at(line_of(entry))
            yield from guarded(place, items_of(place, as_object, entry))
        return
    with source.open() as stream:
        for number, line in enumerate(stream, 1):
            if text := line.strip():
                place = source.at(number)
                yield from guarded(place, items_of(place, _parse_line, text))


def _parse_line(text: str) -> Any:
    return parse(decoded(text))
