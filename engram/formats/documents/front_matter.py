"""The fields at the top of a Markdown file."""

import json
import re
import tomllib
from contextlib import suppress
from typing import Any

import yaml

from engram.domain.values import JsonObject, parser_for

_FENCED = re.compile(
    r"\s*+(?P<fence>---|\+\+\+)[ \t]*\n(?P<fields>(?:.*\n)*?)(?:(?P=fence)|\.\.\.)[ \t]*(?:\n|\Z)"
)
_FIELD = re.compile(r"""(?P<name>["']?\w[\w ./-]{0,60}["']?)[ \t]*[:=](?P<value>.*)""")
_bounded = parser_for("front matter", JsonObject)


def take(text: str) -> tuple[dict[str, Any], str]:
    """The fields, and the text with empty lines in their place. Some tools add a second block."""
    fields: dict[str, Any] = {}
    end = 0
    while (block := _FENCED.match(text, end)) and (found := _parsed(block)) is not None:
        fields |= {name: value for name, value in found.items() if value or name not in fields}
        end = block.end()
    return _bounded(fields), "\n" * text.count("\n", 0, end) + text[end:]


def _parsed(block: re.Match[str]) -> dict[str, Any] | None:
    """None if it is ordinary text between two rules."""
    text = block["fields"]
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
    if not lines:
        return None if text.strip() else {}
    is_first = block.start() == 0
    if not _FIELD.match(lines[0]) or (text[0] in "\n#" and not (is_first and lines[0].islower())):
        return None
    with suppress(yaml.YAMLError, ValueError, RecursionError):
        if block["fence"] == "+++":
            return dict(json.loads(json.dumps(tomllib.loads(text), default=str)))
        # Every value stays text, or the country NO would be false and the phone 0123 be 83.
        if isinstance(fields := yaml.load(text, yaml.BaseLoader), dict):
            return fields
    return _line_by_line(lines)


def _line_by_line(lines: list[str]) -> dict[str, Any] | None:
    """Cursor writes `globs: *.ts`, and people `title: Tides: a guide`. Neither is YAML."""
    fields: dict[str, Any] = {}
    name = ""
    for line in lines:
        if field := _FIELD.match(line):
            name = field["name"].strip("\"' ")
            fields[name] = field["value"].strip("\"' ")
        elif line[0] in " \t-":
            more = line.strip().removeprefix("- ").strip("\"' ")
            fields[name] = f"{fields[name]}, {more}" if fields[name] else more
        else:
            return None
    return fields
