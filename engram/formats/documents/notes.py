"""Reads a document as memories: a note's title is the document's name and the headings above it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, Self

from engram.domain import limits
from engram.domain.memories.memory import Source
from engram.domain.values import canonical_json
from engram.formats import markdown
from engram.formats.documents import directives, front_matter
from engram.formats.documents.document import Document
from engram.formats.documents.release_0_1 import with_earlier_notes
from engram.formats.documents.splitter import Note, split
from engram.formats.own_fields import changes_on_saving, own_dates, squeezed
from engram.formats.records import Found, ImportedMemory, Item, Remark, distinction_under
from engram.formats.source import SourceFile, attempt

_SEPARATOR = " > "
# Such a name says nothing: the file is about its folder.
_NAMELESS = re.compile(
    r"(?:agents?|claude|gemini|copilot-instructions|readme|_?index|skill|notes)(?:\.\w+){1,2}"
    r"|\.\w+rules",
    re.IGNORECASE,
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# Fields that say whether a document holds, or for which files. An agent sees no metadata.
_STANDING = {"status", "supersededby", "deprecated", "archived", "draft"}
_REACH = {"globs", "applyto", "paths"}
_SAYS_NOTHING = {"", "false", "no", "null", "[]", "*", "**", "**/*"}
_WITHDRAWN = re.compile("supersede|deprecat|archiv|draft|reject|obsolete|propos", re.IGNORECASE)
# Without such a heading a note says its opposite, and some programs show only the content.
_REVERSING = re.compile(
    r"\b(?:never|not|don['’]?ts?|avoid|forbidden|prohibited|banned|anti-?patterns?|bad|wrong"
    r"|incorrect|invalid|no longer|out of scope|non-?goals?|superseded|deprecated|obsolete"
    r"|rejected)\b|[❌🚫⛔]",
    re.IGNORECASE,
)


def read_markdown(source: SourceFile) -> Iterator[Item]:
    text = source.whole_text()
    if markdown.is_export(text):
        items = markdown.read_export(source, text)
    else:
        fields, body = front_matter.take(text)
        lines = body.split("\n")
        places = [source.at(number) for number in range(1, len(lines) + 1)]
        items = memories_of(source, Document(lines, places, fields, is_record=True))
    return with_earlier_notes(list(items), text)


def memories_of(source: SourceFile, document: Document) -> Iterator[Item]:
    yield from document.findings
    about = _About.of(source, document)
    yield from (Remark(place=source.at(), message=message) for message in about.remarks)
    notes, empty_headings = split(document.lines)
    if not notes and document.is_record and (summary := _summary(about.shared["metadata"])):
        headings = tuple(heading.text for heading in empty_headings[:1])
        notes, empty_headings = [Note(range(1), summary, headings=headings)], empty_headings[1:]
    for heading in empty_headings:
        message = f"Left out, as a heading with nothing under it: {heading.text}"
        yield Remark(place=document.places[heading.lines.start], message=message)
    if not notes and not empty_headings:
        yield Remark(place=source.at(), message="It holds no text to import.")
    for note in notes:
        item = attempt(document.places[note.lines.start], about.memory, note)
        is_order = about.gives_orders and directives.is_directive(note.headings, note.content)
        yield item.replace(is_directive=True) if is_order and isinstance(item, Found) else item


@dataclass(frozen=True)
class _About:
    """What all notes of a document share."""

    names: list[str]
    """Its folders below the one that is imported, its file's name and its title."""
    conditions: str
    gives_orders: bool
    shared: dict[str, Any]
    remarks: list[str]

    @classmethod
    def of(cls, source: SourceFile, document: Document) -> Self:
        path = PurePosixPath(source.at().file)
        metadata = {n: v for n, v in document.fields.items() if v not in ("", [], {}, None)}
        names = [folder for folder in path.parts[:-1] if not folder.startswith(".")]
        names += [] if _NAMELESS.fullmatch(path.name) else [path.stem]
        if name := _key(metadata, "title"):
            names.append(_flat(metadata.pop(name)))
        tags = _take_tags(metadata)
        dates, remarks = own_dates(metadata, source.time)
        if not dates and (day := _DAY.search(path.stem)):  # A daily note.
            dates = own_dates({"date": day[0]}, source.time).fields
        standing = _conditions(metadata, _STANDING)
        is_withdrawn = bool(_WITHDRAWN.search(" ".join(standing)))
        if is_withdrawn:
            remarks.append(f"Its notes are imported, and each says: {'; '.join(standing)}.")
        always = str(metadata.get("alwaysApply")).lower() == "true"
        reach = _conditions(metadata, _REACH)
        if path.suffix == ".mdc" and not reach:  # Cursor then applies it when this fits.
            reach = _conditions(metadata, {"description"})
        is_instructions = any(map(directives.instructs_agents, (path, source.path.absolute())))
        shared = {"source": Source.DOCUMENT, "dated": document.created_at, **dates}
        return cls(
            names,
            "; ".join(standing + ([] if always else reach)),
            is_instructions and not is_withdrawn,
            {**shared, "metadata": metadata, **({"tags": tags} if tags else {})},
            remarks,
        )

    def memory(self, note: Note) -> ImportedMemory:
        path = _without_repeats(self.names, note.headings)
        distinction = distinction_under(path) if path else None
        if self.conditions:
            path[-1:] = [f"{''.join(path[-1:])} ({self.conditions})".strip()]
        fitting = next((n for n, part in enumerate(path) if _REVERSING.search(part)), len(path))
        while len(_SEPARATOR.join(path[:fitting])) > limits.TITLE_CHARS:
            fitting -= 1
        overflow = [part[: limits.REASON_CHARS] for part in path[fitting:]]
        fields = {
            "title": _SEPARATOR.join(path[:fitting]) or None,
            "content": Note(note.lines, note.text, (*overflow, *note.lead_ins)).content,
            "distinction": distinction,
        }
        return ImportedMemory.parse(self.shared | fields)


def _without_repeats(names: list[str], headings: tuple[str, ...]) -> list[str]:
    """A file's name, its title and its first heading often say the same."""
    path: list[str] = []
    for name in filter(None, [*names, *headings[:1]]):
        if path and _spelling(path[-1]) == _spelling(name):
            path.pop()
        path.append(name)
    return [*path, *headings[1:]]


def _spelling(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _key(fields: dict[str, Any], *wanted: str) -> str | None:
    return next((name for name in fields if squeezed(name) in wanted), None)


def _take_tags(metadata: dict[str, Any]) -> list[str]:
    """If they can't be a memory's tags, they stay metadata."""
    if (name := _key(metadata, "tags", "tag")) is None:
        return []
    typed = re.split(r",|\s(?=#)", _flat(metadata[name]))
    tags = list(filter(None, (tag.strip(" #[]\"'") for tag in typed)))
    if len(tags) > limits.TAGS or any(len(tag) > limits.NAME_CHARS for tag in tags):
        return []
    del metadata[name]
    return tags


def _conditions(metadata: dict[str, Any], wanted: set[str]) -> list[str]:
    return [
        f"{name}: {_flat(value)}"
        for name, value in metadata.items()
        if squeezed(name) in wanted and _flat(value).lower() not in _SAYS_NOTHING
    ]


def _summary(metadata: dict[str, Any]) -> str:
    """The text of a note that has only fields, as a table's row would be written."""
    fields = ((name, value) for name, value in metadata.items() if not changes_on_saving(name))
    return "; ".join(f"{name}: {_flat(value)}" for name, value in fields)


def _flat(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_flat, value))
    return " ".join(value.split()) if isinstance(value, str) else canonical_json(value)
