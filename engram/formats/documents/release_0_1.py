"""How release 0.1.0 split Markdown, so that what it stored can be found. This must not change."""

import hashlib
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from engram.domain import limits
from engram.domain.errors import InvalidInput
from engram.formats.records import Found, ImportedMemory, Item, distinction_under

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w-]+:).*?\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_WORDS = ("text", "code_inline", "softbreak")
_LISTS = ("bullet_list", "ordered_list")
_CODE = ("fence", "code_block")
_COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)


@dataclass
class _Note:
    line: int
    headings: list[str]
    lead_in: str
    content: str


def with_earlier_notes(items: list[Item], text: str) -> Iterator[Item]:
    """Each earlier note goes to the one that now begins on its line, or else last before it."""
    starts = sorted(
        (item.place.line or 0, -index)
        for index, item in enumerate(items)
        if isinstance(item, Found)
    )
    earlier = defaultdict(list)
    for line, fingerprint in _fingerprints(text) if starts else ():
        _, negated_index = starts[max(bisect_right(starts, (line, 0)) - 1, 0)]
        earlier[-negated_index].append(fingerprint)
    for index, item in enumerate(items):
        yield item.replace(earlier=tuple(earlier[index])) if index in earlier else item


def _fingerprints(text: str) -> Iterator[tuple[int, str]]:
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    for note in _notes(SyntaxTreeNode(MarkdownIt().enable("table").parse(text))):
        content = note.lead_in + note.content
        distinction = distinction_under(note.headings) if note.headings else None
        with suppress(InvalidInput):
            record = ImportedMemory.parse({"content": content, "distinction": distinction})
            yield note.line, hashlib.sha256(record.fingerprint.encode()).hexdigest()[:32]


def _notes(document: SyntaxTreeNode) -> list[_Note]:
    notes: list[_Note] = []
    headings: dict[str, str] = {}
    takes_code = False
    for lead_in, node in _blocks(document):
        if node.map is None:
            continue
        if node.type == "heading":
            headings = {level: text for level, text in headings.items() if level < node.tag}
            if title := _plain(node)[: limits.TITLE_CHARS]:
                headings[node.tag] = title
            takes_code = False
        elif content := _content_of(node):
            if node.type in _CODE and lead_in:
                content = f"\n\n{content}"
            if node.type in _CODE and takes_code and not lead_in:
                notes[-1].content += f"\n\n{content}"
            else:
                notes.append(_Note(node.map[0] + 1, [*headings.values()], lead_in, content))
            takes_code = node.type == "paragraph"
    return notes


def _blocks(parent: SyntaxTreeNode, inherited: str = "") -> Iterator[tuple[str, SyntaxTreeNode]]:
    """Each with its lead-in, such as "Never: ", without which an item could mean its opposite."""
    lead_in = inherited
    children = [node for node in parent.children if any(map(_has_text, node.walk()))]
    for node, following in zip_longest(children, children[1:]):
        if node.type in _LISTS:
            for item in node.children:
                yield from _blocks(item, lead_in)
        elif following and following.type in _LISTS and _ends_in_colon(node):
            # Every item copies it, and at this length they are refused anyway.
            lead_in = f"{inherited}{_content_of(node)} "[: limits.CONTENT_CHARS]
        else:
            lead_in = ""
            if node.type == "blockquote":
                yield from _blocks(node, inherited)
            else:
                yield from ((inherited, part) for part in node.walk())
        inherited = ""


def _has_text(node: SyntaxTreeNode) -> bool:
    return node.type == "heading" or bool(_content_of(node))


def _ends_in_colon(node: SyntaxTreeNode) -> bool:
    return node.type == "paragraph" and _plain(node).endswith((":", "："))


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
