"""Markdown: notes such as AGENTS.md to read, and a page for people to write."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from engram.domain import limits
from engram.domain.memory import Memory, Source
from engram.formats.knl import label_of
from engram.formats.records import ImportedMemory, Item
from engram.formats.source import SourceFile, attempt

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w-]+:).*?\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_WORDS = ("text", "code_inline", "softbreak")
_COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~]|^[-+=]|(?<=\d)[.)](?=\s|$)")


@dataclass
class _Note:
    line: int
    title: str | None
    content: str


def read(source: SourceFile) -> Iterator[Item]:
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), source.whole_text())
    for note in _notes(SyntaxTreeNode(MarkdownIt().enable("table").parse(text))):
        fields = {"content": note.content, "title": note.title, "source": Source.DOCUMENT}
        yield attempt(source.at(note.line), ImportedMemory.parse, fields)


def _notes(document: SyntaxTreeNode) -> list[_Note]:
    notes: list[_Note] = []
    title, takes_code = None, False
    for node in document.walk():
        if node.is_root or node.map is None:
            continue
        if node.type == "heading":
            title, takes_code = _plain(node)[: limits.TITLE_CHARS] or None, False
        elif content := _content_of(node):
            if takes_code and node.type in ("fence", "code_block"):
                notes[-1].content += f"\n\n{content}"
            else:
                notes.append(_Note(node.map[0] + 1, title, content))
            takes_code = node.type == "paragraph"
    return notes


def _content_of(node: SyntaxTreeNode) -> str:
    match node.type:
        case "paragraph":
            return re.sub(r"[ \t]*\n[ \t]*", " ", node.children[0].content)
        case "fence" | "code_block" if node.content.strip():
            fence = node.markup or "```"
            return f"{fence}{node.info.strip()}\n{node.content.rstrip()}\n{fence}"
        case "html_block":
            return _COMMENT.sub("", node.content).strip()
        case "tr" if node.parent and (head := node.parent.previous_sibling):
            cells = zip(head.children[0].children, node.children, strict=True)
            return "; ".join(
                f"{_plain(column)}: {text}"
                for column, cell in cells
                if (text := cell.children[0].content)
            )
    return ""


def _plain(node: SyntaxTreeNode) -> str:
    return "".join(
        " " if part.type == "softbreak" else part.content
        for part in node.walk()
        if part.type in _WORDS
    ).strip()


def heading_of(workspace_name: str) -> str:
    return f"# Memories of {_escaped(workspace_name)}\n"


def section_of(memory: Memory) -> str:
    """No text of the memory's is taken as markup, so none can pose as another memory."""
    standing = [memory.memory_class, memory.kind, f"{memory.weight.lower()} weight"]
    if memory.enforcement:
        standing.append(f"enforcement {memory.enforcement}")
    details = {
        "Standing": ", ".join(standing),
        "Scope": memory.scope.name and f"{memory.scope.type.lower()} {memory.scope.name}",
        "About": ", ".join(entity.name for entity in memory.listed_entities),
        "Tags": ", ".join(memory.tags),
        "Valid until": memory.valid_until and f"{memory.valid_until:%Y-%m-%d}",
        "Written": f"{memory.created_at:%Y-%m-%d} by {memory.created_by.name}",
    }
    lines = [
        f"\n## {_escaped(label_of(memory))}\n",
        *(f"> {_escaped(line)}  " for line in memory.content.strip().splitlines()),
        "",
        *(f"- {name}: {_escaped(value)}" for name, value in details.items() if value),
        f"- Id: `{memory.id}`\n",
    ]
    return "\n".join(lines)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
