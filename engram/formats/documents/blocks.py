"""Parses Markdown into the blocks that the splitter tells apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from textwrap import indent

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.tree import SyntaxTreeNode

BOLD = re.compile(r"[^\w*]{0,4}(\*\*|__)(?:(?!\1).)+\1[^\w*]{0,4}")
_COLON_AT_END = re.compile(r"[:：][*_ ]{0,3}\Z")
_ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)])\s")
_TAG = re.compile(r"<(?P<closes>/)?(?P<name>[A-Za-z][\w-]*)(?P<attributes>\s[^<>]*)?(?<!/)>")
_HTML = frozenset(
    """a article aside b blockquote body br center code dd details div dl dt em figure footer h1 h2
    h3 h4 h5 h6 head header hr html i img li main nav ol p picture pre script section source span
    strong style sub summary sup table tbody td th thead tr ul video""".split()  # noqa: SIM905
)
_COMMENT = re.compile(r"(`[^`]*`)|<!--.*?(?:-->|\Z)", re.DOTALL)
_NAVIGATION = re.compile(
    r"(?:\s|\[!\[[^\[\]]*\]\([^()]*\)\]\([^()]*\)|!\[\]\([^()]*\)|\[[^\[\]]*\]\(#[^()]*\))*"
)
_ESCAPED_MARK = re.compile(r"\A\\(?=[#><`~=_*-])")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_WRAPPED_CHARS = 60


class Kind(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    CODE = auto()
    BULLETS = auto()
    STEPS = auto()
    ITEM = auto()
    TABLE = auto()
    QUOTE = auto()
    BREAK = auto()
    OPENING_TAG = auto()
    CLOSING_TAG = auto()


@dataclass
class Block:
    kind: Kind
    lines: range
    """Counted from 0."""
    text: str = ""
    """An item's is its marker."""
    children: list["Block"] = field(default_factory=list)
    level: int = 0

    def whole(self) -> str:
        """With all that is in it, as Markdown."""
        parts = [child.whole() for child in self.children]
        if self.kind is Kind.ITEM:
            margin = " " * (len(self.text) + 1)
            return f"{self.text} " + indent("\n".join(parts), margin).lstrip()
        return "\n".join(parts) or self.text

    def walk(self) -> Iterator["Block"]:
        yield self
        for child in self.children:
            yield from child.walk()


def parse(lines: list[str]) -> list[Block]:
    return list(_blocks(SyntaxTreeNode(_PARSER.parse("\n".join(lines))), lines))


def ends_in_colon(text: str) -> bool:
    return bool(_COLON_AT_END.search(text[-4:]))


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].strip()


def _label_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Ends a paragraph before a label. Markdown would add a "Don't:" to the bullet above it."""
    if not silent:
        return False
    text = _line(state, start)
    before_list = start + 1 < end and _ITEM.match(_line(state, start + 1))
    if text[:1].islower() or state.is_code_block(start):
        return False
    if state.sCount[start] < state.blkIndent:
        return bool(before_list or ends_in_colon(text) or BOLD.fullmatch(text))
    return bool(before_list and BOLD.fullmatch(text))


def _tag_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Instructions for models often stand between lines such as <never> and </never>."""
    tag = _TAG.fullmatch(_line(state, start))
    if tag is None or tag["name"].lower() in _HTML or state.is_code_block(start):
        return False
    if not silent:
        state.line = start + 1
        token = state.push("tag", "", 0)
        token.content, token.map = tag[0], [start, start + 1]
    return True


def _parser() -> MarkdownIt:
    # Without these two rules, a paragraph's text stays as it was typed, and so does a footnote.
    parser = MarkdownIt(options_update={"maxNesting": 100}).disable(["inline", "reference"])
    parser.block.ruler.before("html_block", "tag", _tag_line, {"alt": ["paragraph", "blockquote"]})
    parser.block.ruler.before("paragraph", "label", _label_line, {"alt": ["paragraph"]})
    return parser.enable("table")


_PARSER = _parser()
_INLINE_PARSER = MarkdownIt()


def _blocks(parent: SyntaxTreeNode, source: list[str]) -> Iterator[Block]:
    """Only those that hold text."""
    for node in parent.children:
        lines = range(*node.map or (0, 0))
        match node.type:
            case "heading":
                text = _plain(node.children[0].content)
                yield Block(Kind.HEADING, lines, text, level=int(node.tag[1]))
            case "paragraph" if text := _paragraph(node.children[0].content):
                yield Block(Kind.PARAGRAPH, lines, text)
            case "fence" | "code_block" if node.content.strip():
                fence = node.markup or "```"
                text = f"{fence}{node.info.strip()}\n{node.content.rstrip()}\n{fence}"
                yield Block(Kind.CODE, lines, text)
            case "bullet_list" if items := _items(node, source):
                yield Block(Kind.BULLETS, lines, children=items)
            case "ordered_list" if items := _items(node, source):
                yield Block(Kind.STEPS, lines, children=items)
            case "blockquote" if quoted := list(_blocks(node, source)):
                yield Block(Kind.QUOTE, lines, children=quoted)
            case "table":
                yield Block(Kind.TABLE, lines, children=_rows(node, source))
            case "hr":
                yield Block(Kind.BREAK, lines)
            case "tag" if tag := _TAG.fullmatch(node.content):
                kind = Kind.CLOSING_TAG if tag["closes"] else Kind.OPENING_TAG
                yield Block(kind, lines, f"{tag['name']}{tag['attributes'] or ''}".strip())
            case "html_block":
                yield from _embedded_html(node.content, lines)


def _items(node: SyntaxTreeNode, source: list[str]) -> list[Block]:
    items = []
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        marker = f"{number}." if node.type == "ordered_list" else "-"
        if children := list(_blocks(item, source)):
            items.append(Block(Kind.ITEM, range(*item.map or (0, 0)), marker, children))
    return items


def _paragraph(typed: str) -> str:
    """Wrapped lines are joined. Comments, badges and tables of contents have no text."""
    text, previous = "", ""
    for line in _COMMENT.sub(lambda found: found[1] or "", typed).split("\n"):
        line = _ESCAPED_MARK.sub("", line.strip())
        is_wrapped = line[:1].islower() or len(previous) > _WRAPPED_CHARS
        text += (" " if is_wrapped else "\n") + line
        previous = line
    is_empty = _NAVIGATION.fullmatch(text) or text.lstrip().startswith("[//]:")
    return "" if is_empty else text.strip()


def _plain(typed: str) -> str:
    [inline] = _INLINE_PARSER.parseInline(_COMMENT.sub(lambda found: found[1] or "", typed))
    words = []
    for token in inline.children or []:
        tag = _TAG.fullmatch(token.content.replace("/>", ">"))
        if not (token.type == "html_inline" and tag and tag["name"].lower() in _HTML):
            words.append(" " if token.type.endswith("break") else token.content)
    return " ".join("".join(words).split())


def _rows(table: SyntaxTreeNode, source: list[str]) -> list[Block]:
    """Each names its columns. A table whose columns have no names is one block."""
    head, *body = (row for part in table.children for row in part.children)
    columns = [_plain(cell.children[0].content) for cell in head.children]
    rows = []
    for row in body:
        lines = range(*row.map or (0, 0))
        cells = [cell.children[0].content for cell in row.children]
        typed = source[lines.start].strip("> ")
        if any(cell.strip() for cell in _CELL_BORDER.split(typed.lstrip("|"))[len(cells) :]):
            text = f"{' | '.join(columns)}\n{typed.strip('| ')}"  # Markdown drops those cells.
        elif any(columns):
            named = zip(columns, cells, strict=True)
            text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell)
        else:
            text = " | ".join(cells) if any(cells) else ""
        if text:
            rows.append(Block(Kind.PARAGRAPH, lines, text))
    if rows and any(columns):
        return rows
    whole = "\n".join(row.text for row in rows) or " | ".join(filter(None, columns))
    return [Block(Kind.PARAGRAPH, range(*table.map or (0, 0)), whole)] if whole else []


def _embedded_html(html: str, lines: range) -> Iterator[Block]:
    if _COMMENT.sub("", html).strip():
        from engram.formats.documents.html import markdown_of

        for block in parse(markdown_of(html)):
            for part in block.walk():
                part.lines = lines
            yield block
    if "</details>" in html:
        yield Block(Kind.BREAK, lines)
