"""Changes one value in a JSON text, and leaves every other character as it is.

Apps allow comments and trailing commas in their settings, and `json` would refuse or drop them.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import indent
from typing import Any

Key = str | int

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = r"//[^\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf"{_COMMENT}|({_STRING}|[][{{}},:]|[^][{{}},:\s/]+)", re.DOTALL)
_COMMENTS = re.compile(rf"({_STRING})|{_COMMENT}", re.DOTALL)
_TRAILING_COMMAS = re.compile(rf"({_STRING})|,(?=\s*[]}}])", re.DOTALL)


@dataclass
class _Node:
    first: int
    """Where it starts, with its key if it has one."""
    start: int
    end: int
    comma: int | None = None
    members: dict[Key, "_Node"] = field(default_factory=dict)


class JsonDocument:
    def __init__(self, text: str) -> None:
        """Raises `ValueError` for anything but an object."""
        self.text = text if text.strip() else "{}\n"
        if not isinstance(self.get(), dict):
            raise ValueError("it is not an object")

    def get(self, *path: Key) -> Any:
        plain = self.text
        for extra in (_COMMENTS, _TRAILING_COMMAS):  # Blanked, so that an error names its place.
            plain = extra.sub(lambda it: it[1] or re.sub(r"\S", " ", it[0]), plain)
        value: Any = json.loads(plain)
        for key in path:
            if not isinstance(value, list if isinstance(key, int) else dict):
                raise ValueError(f"{'.'.join(map(str, path))} is not where the app expects it")
            members: dict[Any, Any] = dict(enumerate(value)) if isinstance(value, list) else value
            if (value := members.get(key)) is None:
                return None
        return value

    def put(self, *path: Key, value: Any) -> None:
        """Replace a value, or add it last, with whatever holds it."""
        *above, key = path
        if self.get(*path) == value:
            return
        if self.get(*above) is None:
            self.put(*above, value=[value] if isinstance(key, int) else {key: value})
        elif old := self._node(*above).members.get(key):
            self._splice(old.start, old.end, self._written(value, self._margin(old.first)))
        else:
            self._append(self._node(*above), key, value)

    def remove(self, *path: Key) -> None:
        """Remove a value, and whatever held nothing else."""
        *above, key = path
        parent = self._node(*above)
        node = parent.members.pop(key)
        start = len(self.text[: node.first].rstrip())
        end = node.comma + 1 if node.comma else node.end
        before = next(reversed(parent.members.values()), None)
        # What follows on the same line must not slip into a comment that ends the line above.
        is_last_on_line = not self.text[end:].partition("\n")[0].strip()
        is_safe = is_last_on_line or "//" not in self.text[:start].rpartition("\n")[2]
        self._splice(start if is_safe else node.first, end, "")
        if before and before.comma and not node.comma:
            self._splice(before.comma, before.comma + 1, "")
        emptied = self._node(*above)
        if above and not self.text[emptied.start + 1 : emptied.end - 1].strip():
            self.remove(*above)

    def _append(self, parent: _Node, key: Key, value: Any) -> None:
        last, outer = next(reversed(parent.members.values()), None), self._margin(parent.first)
        margin = outer + self._step
        name = "" if isinstance(key, int) else f"{json.dumps(key)}: "
        comma = "," if last and last.comma else ""
        member = f"\n{margin}{name}{self._written(value, margin)}{comma}"
        end = len(self.text[: parent.end - 1].rstrip())
        closing = "" if "\n" in self.text[end : parent.end] or last else f"\n{outer}"
        self._splice(end, end, member + closing)
        if last and not last.comma:
            self._splice(last.end, last.end, ",")

    @property
    def _step(self) -> str:
        indented = re.search(r'^[ \t]+(?=")', self.text, re.MULTILINE)
        return indented[0] if indented else "  "

    def _margin(self, at: int) -> str:
        line = self.text[:at].rpartition("\n")[2]
        return line[: len(line) - len(line.lstrip())]

    def _written(self, value: Any, margin: str) -> str:
        return indent(json.dumps(value, indent=self._step), margin).lstrip()

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]

    def _node(self, *path: Key) -> _Node:
        tokens = (token for token in _TOKEN.finditer(self.text) if token[1])
        node = _parse(next(tokens), tokens)
        for key in path:
            node = node.members[key]
        return node


def _parse(opening: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    """The text is known to be valid."""
    node = _Node(opening.start(), opening.start(), opening.end())
    if opening[1] not in ("{", "["):
        return node
    member = node
    while (token := next(tokens))[1] not in ("}", "]"):
        if token[1] == ",":
            member.comma = token.start()
        elif opening[1] == "[":
            member = node.members[len(node.members)] = _parse(token, tokens)
        else:
            _colon, value = next(tokens), next(tokens)
            member = node.members[json.loads(token[1])] = _parse(value, tokens)
            member.first = token.start()
    node.end = token.end()
    return node
