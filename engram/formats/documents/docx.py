"""A Word document as Markdown. It has no lines or pages until it is printed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree
from zipfile import ZipFile

import mammoth

from engram.domain.errors import InvalidInput
from engram.domain.memories.origin import Place
from engram.formats import office
from engram.formats.documents.html import Page, document_of
from engram.formats.documents.notes import memories_of
from engram.formats.records import Item, Remark
from engram.formats.source import SourceFile, explaining_damage
from engram.formats.times import read_time

UNPACKED_BYTES = 20_000_000

_STYLES = """
p[style-name='Title'] => p.title:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Bullet 2'] => ul|ol > li > ul > li:fresh
p[style-name='List Bullet 3'] => ul|ol > li > ul|ol > li > ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
p[style-name='List Number 2'] => ul|ol > li > ol > li:fresh
p[style-name^='toc'] => !
"""
_CORE = "docProps/core.xml"
_PROPERTIES = ("title", "subject", "creator", "keywords", "description", "category", "created")
_MARGINAL = re.compile(r"word/(header|footer|comment)[s\d]*\.xml")


def read(source: SourceFile) -> Iterator[Item]:
    with explaining_damage("a Word document"):
        file = office.unpacked(source, UNPACKED_BYTES)
        with ZipFile(file) as archive:
            properties, left_out = _properties(archive), _marginal_texts(archive)
        html = mammoth.convert_to_html(
            file,
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=lambda _: [],
            external_file_access=False,
        ).value
    page = Page(html)
    _inline_notes(page)
    numbers: dict[int, int] = defaultdict(lambda: len(numbers) + 1)
    if title := page.select_one("p.title"):
        numbers[id(title)] = 1
        properties["title"] = title.extract().get_text()
    document = document_of(
        page, lambda block: numbers[id(block)], lambda n: Place(file=source.name, paragraph=n)
    )
    with suppress(InvalidInput):
        document.created_at = read_time(properties.pop("created", None), "created")
    document.fields = properties
    document.findings += (Remark(place=source.at(), message=message) for message in left_out)
    return memories_of(source, document)


def _inline_notes(page: Page) -> None:
    """A footnote often holds the exception to its sentence."""
    notes = {note["id"]: note for note in page.select("li[id^=footnote-], li[id^=endnote-]")}
    for mark in page.select("sup > a[href]"):
        if note := notes.get(str(mark["href"]).removeprefix("#")):
            mark.replace_with(f" ({note.extract().get_text().strip(' ↑')})")


def _properties(archive: ZipFile) -> dict[str, str]:
    elements = ElementTree.fromstring(archive.read(_CORE)) if _CORE in archive.namelist() else ()
    found = {element.tag.rpartition("}")[2]: element.text for element in elements}
    return {name: text for name in _PROPERTIES if (text := found.get(name))}


def _marginal_texts(archive: ZipFile) -> list[str]:
    messages = []
    for part in filter(None, map(_MARGINAL.fullmatch, archive.namelist())):
        for paragraph in ElementTree.fromstring(archive.read(part[0])).iterfind(".//{*}p"):
            text = "".join(run.text or "" for run in paragraph.iterfind(".//{*}t"))
            if text.strip("0123456789 "):
                messages.append(f"Left out as a {part[1]}: {text}")
    return list(dict.fromkeys(messages))
