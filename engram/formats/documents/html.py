"""A web page as Markdown, without its navigation. Nothing that it links to is fetched."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from bs4.element import NavigableString
from markdownify import MarkdownConverter

from engram.domain.errors import InvalidInput
from engram.domain.memories.origin import Place
from engram.formats.documents.document import Document, literal
from engram.formats.documents.notes import memories_of
from engram.formats.records import Item
from engram.formats.source import SourceFile

_NO_TEXT = (
    "head, title, script, style, template, noscript, svg, iframe, button, select, nav, .headerlink,"
    "[hidden], [aria-hidden=true], [role=navigation], [role=search], [role=contentinfo]"
)
_MENU = re.compile("nav|menu|sidebar|breadcrumb|toc|footer|header|skip|pagina", re.IGNORECASE)
_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_BLOCKS = [*_HEADINGS, "p", "li", "tr", "dt", "dd", "pre", "div", "summary", "caption"]
_ENDED_BY = {
    **{name: {"p"} for name in (*_HEADINGS, "p", "ul", "ol", "dl", "div", "table", "pre")},
    **{name: {"p", "td", "th"} for name in ("td", "th")},
    **{name: {"p", "dt", "dd"} for name in ("dt", "dd")},
    **{name: {"p", "td", "th", "tr", "thead"} for name in ("tbody", "tfoot")},
    "tr": {"p", "td", "th", "tr"},
    "li": {"p", "li"},
}
_META = {
    **{name: name for name in ("date", "author", "description", "keywords")},
    "article:published_time": "published",
    "article:modified_time": "modified",
}
_LABELLED = ["dl", "details", "fieldset"]
_EXPONENT = re.compile(r"(?!(?:st|nd|rd|th)\Z)[-+−]?\w.*", re.IGNORECASE)
_MOST_SPANNED = 100
# Each text carries its block's number through the conversion, between private-use characters.
_NUMBER = re.compile("\ue000(\\d+)\ue001")
_FIRST_TEXT = re.compile("\\A((?:\\s|[-*+>] |\\d+\\. )*)\ue000\\d+\ue001(.*)")


class Page(BeautifulSoup):
    """HTML lets an author leave out </li> and the like, which Python's parser doesn't supply."""

    def __init__(self, html: str) -> None:
        super().__init__(html, "html.parser")

    def handle_starttag(self, name: str, *args: Any, **kwargs: Any) -> Tag | None:
        self.endData()
        while self.currentTag is not None and self.currentTag.name in _ENDED_BY.get(name, ()):
            self.popTag()
        return super().handle_starttag(name, *args, **kwargs)


def read(source: SourceFile) -> Iterator[Item]:
    page = Page(_as_declared(source).whole_text())
    fields = {
        _META[name]: tag["content"]
        for tag in page.select("meta[content]")
        if (name := str(tag.get("name") or tag.get("property")).lower()) in _META
    }
    if page.title:
        fields["title"] = page.title.get_text()
    _drop_navigation(page)
    _end_labels(page)
    document = document_of(page, lambda block: block.sourceline or 1, source.at)
    return memories_of(source, replace(document, fields=fields))


def _as_declared(source: SourceFile) -> SourceFile:
    """In the encoding that the page names, unless the user chose one."""
    declared = EncodingDetector.find_declared_encoding(source.start(), is_html=True)
    with suppress(LookupError, ValueError, InvalidInput):
        name = codecs.lookup(declared or "").name
        if not source.options.encoding and not name.startswith("utf"):
            name = "cp1252" if name in ("iso8859-1", "ascii") else name  # As browsers do.
            return replace(source, options=replace(source.options, encoding=name))
    return source


def markdown_of(html: str) -> list[str]:
    """For the HTML inside a Markdown file."""
    page = Page(html)
    for tag in page.select("script, style"):
        tag.extract()
    return document_of(page, lambda _: 1, lambda _: Place(file="")).lines


def document_of(
    page: Page, number_of: Callable[[Tag], int], place_of: Callable[[int], Place]
) -> Document:
    try:
        _simplify(page)
        _number_texts(page, number_of)
        converter = MarkdownConverter(
            heading_style="atx", bullets="-", escape_asterisks=False, escape_underscores=False
        )
        markdown = converter.convert_soup(page)
    except RecursionError:
        raise InvalidInput("Its elements are nested too deeply to be read.") from None
    document, place = Document(), place_of(1)
    lines = markdown.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if number := _NUMBER.search(following if line.endswith("```") else line):
            place = place_of(int(number[1]))
        if first := _FIRST_TEXT.match(line):
            is_code = bool(document.lines) and document.lines[-1].endswith("```")
            line = first[1] + (first[2] if is_code else literal(first[2]))
        document.add(place, _NUMBER.sub("", line))
    return document


def _drop_navigation(page: Page) -> None:
    for tag in page.select(_NO_TEXT):
        tag.extract()
    for tag in page.find_all(["header", "footer", "aside", "div", "ul", "ol", "a", "table"]):
        is_frame = tag.name in ("header", "footer") and not tag.find_parent(
            ["main", "article", "section"]
        )
        is_named = _MENU.search(f"{tag.name} {tag.get('id', '')} {tag.get('class', '')}")
        is_outside = tag.name == "aside" and page.main and not tag.find_parent("main")
        if is_frame or is_outside or ((is_named or tag.name == "aside") and _is_links(tag)):
            tag.replace_with(*tag.find_all("h1"), "")


def _end_labels(page: Page) -> None:
    """Or a summary such as "Deprecated" would also stand before the text after its element."""
    for tag in page.find_all(_LABELLED):
        following = tag.find_next_sibling()
        is_last = following is None or following.name not in _LABELLED
        if is_last and not tag.find_parent([*_LABELLED, "li", "table"]):
            tag.insert_after(page.new_tag("hr"))


def _is_links(tag: Tag) -> bool:
    links = [tag] if tag.name == "a" else tag.find_all("a")
    linked = sum(len(link.get_text(strip=True)) for link in links)
    return not tag.find_parent(_HEADINGS) and 2 * linked > len(tag.get_text(strip=True))


def _simplify(page: Page) -> None:
    for link in page.find_all("a"):
        address = str(link.get("href", ""))
        if not address.startswith("http") or link.get_text(strip=True) == address:
            link.unwrap()
    for image in page.find_all("img"):
        image.extract()
    for box in page.select("input[type=checkbox]"):
        box.replace_with("[x] " if box.has_attr("checked") else "[ ] ")
    for struck in page.find_all("strike"):
        struck.name = "del"
    for raised in page.find_all("sup"):  # Or ten cubed would read as 103.
        if _EXPONENT.fullmatch(text := raised.get_text(strip=True)):
            raised.string = f"^{text}" if text.lstrip("-+−").isalnum() else f"^({text})"
    for label in page.find_all(["summary", "dt", "caption", "legend"]):
        if label.name == "caption" and label.parent:
            label.parent.insert_before(label)
        text = label.get_text().strip()
        label.name, label.string = "p", f"**{text}**" if text else ""
    for definition in page.find_all("dd"):
        definition.name = "div"
    for inner in page.select(":is(ul, ol) > :is(ul, ol)"):
        if item := inner.find_previous_sibling("li"):
            item.append(inner)
    for table in reversed(page.find_all("table")):
        _simplify_table(page, table)


def _simplify_table(page: Page, table: Tag) -> None:
    rows = [row.find_all(["td", "th"], recursive=False) for row in table.find_all("tr")]
    if table.find([*_HEADINGS, "table"]) or max(map(len, rows), default=0) < 2:  # For layout.
        for part in [table, *table.find_all(["thead", "tbody", "tr", "td", "th"])]:
            if part is table or part.find_parent("table") is None:
                part.name = "div"
        return
    grid = _spread([row for row in rows if row])
    width = max(map(len, grid))
    head = page.new_tag("tr")
    first = next(row for row in rows if row)
    is_marked = all(cell.name == "th" or cell.find(["b", "strong"]) for cell in first if cell.text)
    # Two plain columns are as often names and their values.
    columns = grid.pop(0) if is_marked or width > 2 else []
    table.clear()
    for row, name, texts in [(head, "th", columns), *((None, "td", texts) for texts in grid)]:
        line = next((cell for cell in texts if cell), None)
        row = row or page.new_tag("tr", sourceline=line.sourceline if line else None)
        for cell in [*texts, *[None] * (width - len(texts))]:
            text = " ".join(cell.get_text(" ").split()) if cell else ""
            row.append(page.new_tag(name, string=text.replace("|", r"\|")))
        table.append(row)


def _spread(rows: list[list[Tag]]) -> list[list[Tag | None]]:
    """A merged cell stands in every row that it spans, or the next cells would change columns."""
    grid: list[dict[int, Tag | None]] = [{} for _ in rows]
    for number, cells in enumerate(rows):
        column = 0
        for cell in cells:
            while column in grid[number]:
                column += 1
            for row in grid[number : number + _span(cell, "rowspan")]:
                row.update({column + n: cell for n in range(_span(cell, "colspan"))})
    return [[row.get(column) for column in range(max(row) + 1)] for row in grid]


def _span(cell: Tag, name: str) -> int:
    span = str(cell.get(name, ""))
    return max(1, min(int(span), _MOST_SPANNED)) if re.fullmatch("[0-9]{1,9}", span) else 1


def _number_texts(page: Page, number_of: Callable[[Tag], int]) -> None:
    for text in page.find_all(string=True):
        if type(text) is NavigableString and text.strip():
            block = next((tag for tag in text.parents if tag.name in _BLOCKS), text.parent)
            is_code = any(tag.name == "pre" for tag in text.parents)
            words = str(text) if is_code else re.sub(r"\s+", " ", text)
            start = len(words) - len(words.lstrip())
            number = number_of(block) if block else 1
            text.replace_with(f"{words[:start]}\ue000{number}\ue001{words[start:]}")
