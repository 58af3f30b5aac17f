from datetime import date

import pytest

from engram.domain.errors import InvalidInput
from engram.formats.documents.docx import UNPACKED_BYTES
from engram.formats.documents.pdf_layout import STREAM_BYTES
from tests.support.documents import docx, pdf, xlsx

PAGE = """<html><head><title>Port</title><meta name="date" content="2024-03-05"></head><body>
<nav><a href="/">Home</a></nav><div class="menu"><a href="/a">About us</a></div>
<h1>Port</h1><script>track()</script>
<h2>Never</h2>
<ul><li>Swim<li># of guests &gt; 9</ul>
<h2>Berths</h2>
<table><tr><th>Name<th>Depth
<tr><td>North<td>4 m</table>
<footer>All rights reserved</footer></body></html>"""


def test_plain_text_has_a_note_per_line_or_wrapped_paragraph(read_text):
    wrapped = "The north berth is closed whenever the wind is above force six or\nthe tide is low."
    result = read_text("port.txt", f"Ana has the key.\nBo drives.\n\n{wrapped}\n\nNEVER\n• Swim")
    assert result.contents == [
        "Ana has the key.",
        "Bo drives.",
        wrapped.replace("\n", " "),
        "**NEVER**: Swim",
    ]
    assert result.places == [f"port.txt, line {line}" for line in (1, 2, 4, 8)]


def test_plain_lines_keep_the_line_that_they_are_indented_under(read_text):
    text = "// At sea\n\nThings to never do\n    swim\n    smoke\n];\nAna has the key."
    assert read_text(".cursorrules", text).contents == [
        "**At sea**: Things to never do: swim",
        "**At sea**: Things to never do: smoke",
        "**At sea**: Ana has the key.",
    ]


def test_a_web_page_loses_only_its_navigation(read_text):
    result = read_text("port.html", PAGE)
    assert result.texts == [
        "Port: Never: Swim",
        "Port: Never: # of guests > 9",
        "Port > Berths: Name: North; Depth: 4 m",
    ]
    assert result.places == [f"port.html, line {line}" for line in (5, 5, 8)]
    assert f"{result.records[0].dated:%F}" == "2024-03-05"


def test_an_exponent_stays_one(read_text):
    page = "<p>On the 1<sup>st</sup>, Tug<sup>®</sup> lifts 10<sup>3</sup> or 2<sup>n+1</sup> kg."
    assert read_text("a.html", page).contents == ["On the 1st, Tug® lifts 10^3 or 2^(n+1) kg."]


@pytest.mark.parametrize(
    "element",
    [
        "<details><summary>Deprecated</summary><p>Use FTP.</p></details>",
        "<dl><dt>Deprecated<dd>Use FTP.</dd></dl>",
        "<fieldset><legend>Deprecated</legend><p>Use FTP.</p></fieldset>",
    ],
)
def test_a_label_ends_with_its_element(read_text, element):
    result = read_text("a.html", f"{element}<p>Use SSH.</p>")
    assert result.contents == ["**Deprecated**: Use FTP.", "Use SSH."]


def test_a_web_page_is_read_in_the_encoding_that_it_declares(read_text):
    saved = '<meta charset="iso-8859-1"><p>Café for 3 €'.encode("cp1252")
    assert read_text("a.html", saved).contents == ["Café for 3 €"]


def test_a_pdf_keeps_headings_lists_and_pages(read_text):
    wrapped = ["The north berth is closed whenever the wind is above force six", "or at low tide."]
    result = read_text("port.pdf", pdf(["# Never", "", "- Swim", "- Fish"], ["# Wind", *wrapped]))
    assert result.texts == [
        "port: Never: Swim",
        "port: Never: Fish",
        f"port > Wind: {' '.join(wrapped)}",
    ]
    assert result.places == [f"port.pdf, page {page}" for page in (1, 1, 2)]


def test_a_scan_is_named_as_such_even_among_readable_pages(read_text):
    [whole] = read_text("a.pdf", pdf(None)).items
    page, found = read_text("a.pdf", pdf(["Moor here."], None)).items
    assert ("scan" in whole.message, "scan" in page.message) == (True, True)
    assert (page.place.page, found.record.content) == (2, "Moor here.")


def test_a_word_document_keeps_headings_lists_and_steps(read_text):
    saved = docx(
        ("Heading 1", "Safety"),
        ("List Bullet", "Never at sea"),
        ("List Bullet 2", "Swim"),
        ("Heading 2", "Refuel"),
        ("List Number", "Moor."),
        ("List Number", "Pump."),
        header1="<hdr><p><t>Draft</t></p></hdr>",
    )
    result = read_text("port.docx", saved)
    assert result.texts == [
        "port > Safety: Never at sea: Swim",
        "port > Safety > Refuel: 1. Moor.\n2. Pump.",
    ]
    assert result.places == ["port.docx, paragraph 3", "port.docx, paragraph 5"]
    assert result.remarks == ["Left out as a header: Draft"]


def test_a_workbook_is_read_sheet_by_sheet_with_its_own_dates(read_text):
    rows = [
        ["Port notes"],
        [],
        ["Content", "Created at", "Berth"],
        ["Dredged.", date(2026, 4, 3), 7],
    ]
    result = read_text("a.xlsx", xlsx(Log=[*rows, ["=A1"]], Prices=[["Fuel", 2]]))
    [note] = result.records
    assert (f"{note.created_at:%F}", note.metadata) == ("2026-04-03", {"Berth": "7"})
    assert result.places == ["a.xlsx, sheet Log, row 4"]
    assert [line for line, _ in result.problems] == [5]
    assert result.remarks == ["Left out, since it has no content column."]


@pytest.mark.parametrize(
    ("name", "saved", "cause"),
    [
        ("a.docx", lambda: docx("Hi", more=" " * UNPACKED_BYTES), "unpacks to more than"),
        ("a.docx", lambda: docx("Hi", more='<!DOCTYPE a [<!ENTITY b "c">]>'), "XML entities"),
        ("a.docx", lambda: docx("Hi")[:-30], "damaged"),
        ("a.xlsx", lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "password"),
        (
            "a.xlsx",
            lambda: xlsx(Log=[["Note", "Who"], ["Hi", "Bo"]]),
            "--content-column: Note, Who",
        ),
        ("a.pdf", lambda: pdf(["Hi."], padding=STREAM_BYTES), "unpacks to more than"),
        ("a.pdf", lambda: pdf(["Hi."])[:60], "damaged"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(read_text, name, saved, cause):
    [problem] = read_text(name, saved()).items
    assert cause in problem.message


@pytest.mark.parametrize(
    ("name", "advice"), [("a.png", "it reads PDF, DOCX and XLSX"), ("a.xls", "Save it as XLSX")]
)
def test_an_unknown_kind_of_file_says_so(read_text, name, advice):
    with pytest.raises(InvalidInput, match=f"no format that Engram recognises.*{advice}"):
        read_text(name, b"\x89\x00\xff")
