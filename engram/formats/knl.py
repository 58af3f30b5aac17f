"""KNL, the block format of `@agentic-eng/memory`."""

import re
import textwrap
from collections.abc import Iterator
from typing import TextIO

from engram.domain.errors import InvalidInput
from engram.domain.memories.memory import Memory, ScopeType
from engram.formats.records import ImportedMemory, Item
from engram.formats.source import RECORD_CHARS, SourceFile, attempt
from engram.formats.times import from_epoch_milliseconds, to_epoch_milliseconds

_TEXT = r'(?:[^"\\]++|\\[\s\S])*+'
_BLOCK = re.compile(
    rf"""
    <<< [ \t]*+ (?P<line_end>\r\n|\r|\n) \s*+
    KNL\[DATA\]\[[\d.]++\]::: \s*+
    ID\[(?P<id>[^\r\n]*)\]::: \s*+
    NS\[(?P<namespace>[^\r\n]*)\]::: \s*+
    LABEL\["(?P<label>{_TEXT})"\]::: \s*+
    (?: TAGS\[(?P<tags>[^\r\n]*)\]::: \s*+ )?
    ITEM\["(?P<content>{_TEXT})"\] \s*+ (?: \[DESC:"(?P<description>{_TEXT})"\] \s*+ )?
    >>>
    """,
    re.VERBOSE,
)
_SPACE = re.compile(r"\s+")
_UP_TO_NEXT_BLOCK = re.compile(r".+?(?=<<<[ \t]*+[\r\n]|\Z)", re.DOTALL)
_ID_END = re.compile(r":(?P<agent>[^:]*):(?P<time>-?\d{1,15}):v[\d.]+\Z")
_LABEL_CHARS = 60


def read(source: SourceFile) -> Iterator[Item]:
    with source.open() as stream:
        for line, piece in _pieces(stream):
            yield attempt(source.at(line), _memory, piece)


def _pieces(stream: TextIO) -> Iterator[tuple[int, re.Match[str]]]:
    """Each block, and each stretch of other text, with its line. Markers in quotes are text."""
    window, start, line = "", 0, 1
    while True:
        if len(window) - start < RECORD_CHARS and (more := stream.read(RECORD_CHARS)):
            window, start = window[start:] + more, 0
        piece = (
            _SPACE.match(window, start)
            or _BLOCK.match(window, start)
            or _UP_TO_NEXT_BLOCK.match(window, start)
        )
        if piece is None:
            return
        if piece.re is not _SPACE:
            yield line, piece
        start = piece.end()
        line += piece[0].count("\n")


def _memory(block: re.Match[str]) -> ImportedMemory:
    if block.re is not _BLOCK:
        raise InvalidInput(
            "This is not a whole KNL block: <<<, KNL, ID, NS, LABEL, optional TAGS, ITEM, >>>."
        )
    origin = _ID_END.search(block["id"])
    if origin is None:
        raise InvalidInput("The ID doesn't end in :AGENT:MILLISECONDS:v1.0.")
    label, content, description = (
        # An editor that changed the file's line ends changed those inside the texts too.
        re.sub(r'\\([\\"])', r"\1", block[part] or "").replace(block["line_end"], "\n")
        for part in ("label", "content", "description")
    )
    fields = {
        "content": content,
        "title": label if label.strip() else None,
        "tags": [tag for tag in (block["tags"] or "").split(",") if tag.strip()],
        "external_id": block["id"],
        "created_at": from_epoch_milliseconds(int(origin["time"])),
    }
    if description.strip() and description != label:
        fields["metadata"] = {"description": description}
    if block["namespace"].strip():
        fields["collection"] = block["namespace"]
    if origin["agent"]:
        fields["scope"] = {"type": ScopeType.AGENT, "name": origin["agent"]}
    return ImportedMemory.parse(fields)


def block_of(memory: Memory) -> str:
    label = _quoted(label_of(memory))  # The original reader drops a block with an empty label.
    time = to_epoch_milliseconds(memory.created_at)
    tags = f"TAGS[{','.join(memory.tags)}]:::\n" if memory.tags else ""
    return (
        "<<<\nKNL[DATA][1.0]:::\n"
        f"ID[knl:data:{memory.collection}:{_agent_of(memory)}:{time}:v1.0]:::\n"
        f"NS[{memory.collection}]:::\n"
        f"LABEL[{label}]:::\n{tags}"
        f"ITEM[{_quoted(memory.content)}] [DESC:{label}]\n>>>\n"
    )


def label_of(memory: Memory) -> str:
    return memory.title or first_words(memory.content)


def first_words(content: str) -> str:
    return textwrap.wrap(content.strip()[: 2 * _LABEL_CHARS], _LABEL_CHARS)[0]


def file_name_of(memory: Memory) -> str:
    return f"{_agent_of(memory) or 'workspace'}.memory.knl"


def _agent_of(memory: Memory) -> str:
    """Empty for other scopes. As in JavaScript, an emoji counts as two characters."""
    name = memory.scope.name if memory.scope.type is ScopeType.AGENT else None
    return re.sub("[^A-Za-z0-9_-]", lambda odd: "__" if odd[0] > "\uffff" else "_", name or "")


def _quoted(text: str) -> str:
    return '"' + re.sub(r'([\\"])', r"\\\1", text) + '"'
