"""The Markdown export: a page for people, which also imports as the same memories."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from engram.domain.dates import brief
from engram.domain.errors import InvalidInput
from engram.domain.memories.memory import Memory, Scope
from engram.domain.values import canonical_json
from engram.formats import json_text
from engram.formats.knl import first_words, label_of
from engram.formats.records import ImportedMemory, Item
from engram.formats.source import SourceFile, attempt

_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~]|^[-+=]|(?<=\d)[.)](?=\s|$)")
_COLLAPSED_SPACE = re.compile(r"[^\S ]|\A | \Z|(?<= ) ")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&#(\d{1,4}|[1-4]\d{4});")
_EXPORT = re.compile(
    r"\s*# Memories of .*(\s*\Z|\s+## .*\s+(?:>.*\n)++\s*- Standing: (OBSERVATION|RULE|FACT), )"
)
_DETAIL = re.compile(r"- (?P<name>[A-Z][a-z ]+): (?P<value>.*)")
_STANDING = re.compile(r"(\w+), (.+), (\w+) weight(?:, enforcement (\d+))?")
_THE_USER = "the user"
_TIMES = {"Occurred": "occurred_at", "Valid from": "valid_from", "Valid until": "valid_until"}


def heading_of(workspace_name: str) -> str:
    return f"# Memories of {_escaped(workspace_name)}\n"


def section_of(memory: Memory) -> str:
    """No text of the memory's is taken as markup, so none can pose as another memory."""
    labels = [memory.memory_class, memory.kind, f"{memory.weight.lower()} weight"]
    if memory.enforcement:
        labels.append(f"enforcement {memory.enforcement}")
    times: dict[str, datetime | None] = {name: getattr(memory, it) for name, it in _TIMES.items()}
    is_by_user = memory.by_user and memory.user
    details = {
        "Standing": ", ".join(labels),
        "Scope": _described(memory.scope),
        "Within": _described(memory.within) if is_by_user else None,
        "Said by": _THE_USER if is_by_user else None,
        "Collection": memory.collection if memory.collection != "semantic" else None,
        "Speaker": memory.speaker,
        **{name: brief(time) for name, time in times.items() if time},
        "Metadata": canonical_json(memory.metadata) if memory.metadata else None,
        "Written": f"{memory.created_at:%Y-%m-%d} by {memory.created_by.name}",
    }
    lists = {"About": [entity.name for entity in memory.listed_entities], "Tags": memory.tags}
    lines = [
        f"\n## {_escaped(label_of(memory))}\n",
        *(f"> {_escaped(line)}  " for line in memory.content.split("\n")),
        "",
        *(f"- {name}: {_escaped(value)}" for name, value in details.items() if value),
        *(f"- {name}: {_listed(names)}" for name, names in lists.items() if names),
        f"- Id: `{memory.id}`\n",
    ]
    return "\n".join(lines)


def is_export(text: str) -> bool:
    return bool(_EXPORT.match(text))


def read_export(source: SourceFile, text: str) -> Iterator[Item]:
    line = 1
    for number, section in enumerate(re.split(r"^(?=## )", text, flags=re.MULTILINE)):
        if number:
            yield attempt(source.at(line), _memory, source, section)
        line += section.count("\n")


def _memory(source: SourceFile, section: str) -> ImportedMemory:
    heading, *lines = filter(None, (line.strip(" ") for line in section.split("\n")))
    quoted, details = [], {}
    for line in lines:
        if line.startswith(">"):
            quoted.append(_unescaped(line[1:].removeprefix(" ")))
        elif detail := _DETAIL.fullmatch(line):
            details[detail["name"]] = detail["value"]
        else:
            raise InvalidInput("In an exported page, each line of a memory's text begins with >.")
    content, label = "\n".join(quoted), _unescaped(heading[3:])
    is_title = content.strip() and label.split() != first_words(content).split()
    fields = {"content": content, "title": label if is_title else None}
    return ImportedMemory.parse(fields | _fields(source, details))


def _fields(source: SourceFile, details: dict[str, str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    others: dict[str, Any] = {}
    for name, typed in details.items():
        value = _unescaped(typed)
        match name:
            case "Standing" if standing := _STANDING.fullmatch(value):
                memory_class, kind, weight, enforcement = standing.groups()
                fields |= {"memory_class": memory_class, "kind": kind, "weight": weight.upper()}
                fields["enforcement"] = enforcement
            case "Scope" | "Within":
                type, _, scope_name = value.partition(" ")
                fields[name.lower()] = {"type": type.upper(), "name": scope_name}
            case "Said by" if value == _THE_USER:
                fields["by_user"] = True
            case "Collection":
                fields["collection"] = value
            case "Speaker":
                fields["title"] = value
            case "About":
                fields["entities"] = [{"name": _unescaped(it)} for it in typed.split(", ")]
            case "Tags":
                fields["tags"] = [_unescaped(it) for it in typed.split(", ")]
            case "Metadata":
                others |= json_text.as_object(json_text.parse(value), name)
            case "Written":
                fields["created_at"] = source.time(value.partition(" by ")[0], name)
            case "Id":
                fields["external_id"] = value.strip("`")
            case _ if name in _TIMES:
                fields[_TIMES[name]] = source.time(value, name)
            case _:
                others[name] = value
    return {**fields, "metadata": others}


def _described(scope: Scope | None) -> str | None:
    return f"{scope.type.lower()} {scope.name}" if scope and scope.name else None


def _listed(names: Iterable[str]) -> str:
    return ", ".join(_escaped(name).replace(",", "&#44;") for name in names)


def _escaped(text: str) -> str:
    return _COLLAPSED_SPACE.sub(lambda space: f"&#{ord(space[0])};", _MARKUP.sub(r"\\\g<0>", text))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: found[1] or chr(int(found[2])), text)
