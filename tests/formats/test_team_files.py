from datetime import UTC, datetime

import pytest

from engram.domain.errors import InvalidInput
from engram.domain.memory import Scope
from engram.formats.choices import DateOrder, Format
from engram.formats.times import read_time

CLEAN = 'content,created_at,confidence,weight\n"Café, at 3",2026-01-15,92.5,HIGH\n'


def test_csv_columns_become_fields_or_metadata(read, samples):
    rule, tug, _ = read(samples / "team/memories.csv").records
    assert (rule.memory_class, rule.enforcement, rule.confidence) == ("RULE", 80, 92.5)
    assert (rule.tags, rule.external_id) == (("release", "ops"), "n-1")
    assert rule.scope == Scope(type="PRODUCT", name="tidewater")
    assert rule.metadata == {"owner": "Inês"}
    assert tug.content == 'The tug is called "Petrel".'


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Team notes, January\n\n" + CLEAN + ",,,\n\n",
        "sep=;\nContent;Created At;CONFIDENCE;Weight;\nCafé, at 3;15.01.2026;92,5;high;\n",
        "createdAt\tcontent\tweight\tconfidence\nJan 15, 2026\t Café, at 3 \tHigh\t92.5%",
        '"content", "created_at", confidence, weight\n"Café, at 3", 1/15/2026, 92.5, high',
    ],
)
def test_a_csv_as_people_save_it_reads_like_a_clean_one(read_text, saved):
    result = read_text("a.csv", saved)
    assert (result.records, result.problems) == (read_text("a.csv", CLEAN).records, [])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"One, two,2026-01-15,50", "4 cells and the header 3"),
        (b'"Never closed,2026-01-15,50', "not closed"),
        (b"A,01/02/2026,50", "--date-order"),
        (b"A,2026-01-15,0.85", "fraction or a percentage"),
        (b",2026-01-15,50", "content: must not be empty"),
        (b"Caf\xe9,,", "--encoding"),
        (b'"' + b"long\n" * 1_000 + b"x" * 200_000 + b'",,', "at most 20000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_is_placed_and_explained_and_spares_the_rest(read_text, row, cause):
    result = read_text("a.csv", b'content,created_at,confidence\n"Two\nlines"\n%b\n"Last"' % row)
    assert result.contents == ["Two\nlines", "Last"]
    [(line, message)] = result.problems
    assert line == 4
    assert cause in message


def test_another_encoding_is_named_by_the_caller(read_text):
    saved = CLEAN.encode("utf-16")
    assert "--encoding" in read_text("a.csv", saved).problems[0][1]
    assert read_text("a.csv", saved, encoding="utf-16").contents == ["Café, at 3"]


def test_a_table_needs_a_content_column(read_text):
    assert "content column" in read_text("a.csv", "text\nHello").problems[0][1]


def test_a_source_that_is_none_of_engrams_is_metadata(read_text):
    known, link = read_text("a.csv", "content,source\nA,user provided\nB,wiki/Tides").records
    assert (known.source, link.metadata) == ("USER_PROVIDED", {"source": "wiki/Tides"})


def test_json_lines(read, samples):
    rule, person = read(samples / "team/memories.jsonl").records
    assert (rule.external_id, rule.enforcement) == ("1", 80)
    assert rule.created_at == datetime(2026, 1, 15, 9, 30, tzinfo=UTC)
    assert (person.entities[0].type, person.metadata) == ("person", {"team": "ops"})


def test_a_json_list_reads_like_json_lines(read_text):
    result = read_text("a.json", '[\n {\n  "content": "A"\n },\n {"title": "B"}\n]')
    assert (result.contents, result.problems) == (["A"], [(5, "content: must not be empty")])


@pytest.mark.parametrize(
    "line", ["{", "3", '{"content": "A", "tags": {"a": 1}}', '{"a":' * 100_000], ids=len
)
def test_a_bad_json_line_spares_the_rest(read_text, line):
    result = read_text("a.jsonl", f'{line}\n\n{{"content": "B"}}', Format.JSONL)
    assert (result.contents, [line for line, _ in result.problems]) == (["B"], [1])


def test_a_report_can_be_printed_whatever_it_quotes(read_text):
    [problem] = read_text("a.jsonl", r'{"content": "A", "\ud800": 1, "\ud800 ": 2}').items
    assert "is given twice" in problem.model_dump_json()


def test_a_fingerprint_follows_the_record_and_not_its_place(read_text):
    one, two = read_text("a.csv", "id,content\n1,A\n1,B").records
    (moved,) = read_text("b.jsonl", '{"content": "B", "id": 1}').records
    assert one.fingerprint != two.fingerprint == moved.fingerprint


def test_markdown_gives_one_memory_per_bullet_paragraph_or_table_row(read, samples):
    items = read(samples / "team/AGENTS.md").items
    assert [(item.place.line, item.record.title, item.record.content) for item in items] == [
        (7, "Harbour handbook", "Tide tables come from the port authority's café feed."),
        (14, "Testing", "Run `make test` before a commit."),
        (15, "Testing", "Use the recorded tides."),
        (16, "Testing", "Start the simulator:\n\n```sh\nmake sim\n```"),
        (24, "Testing", "Service: gauge; Port: 8041"),
    ]


@pytest.mark.parametrize(
    ("text", "order", "expected"),
    [
        ("2026-02-01T10:00:00+01:00", None, "2026-02-01T09:00"),
        ("1 Feb 2026 10:00 GMT+1", None, "2026-02-01T09:00"),
        ("2026/02/01", None, "2026-02-01T00:00"),
        ("01.02.2026", None, "2026-02-01T00:00"),
        ("01/02/2026", DateOrder.DAY_FIRST, "2026-02-01T00:00"),
        ("01/02/2026", DateOrder.MONTH_FIRST, "2026-01-02T00:00"),
        (1_769_904_000, None, "2026-02-01T00:00"),
        (1_769_904_000_000, None, "2026-02-01T00:00"),
    ],
)
def test_times(text, order, expected):
    assert read_time(text, "at", order) == datetime.fromisoformat(f"{expected}Z")


@pytest.mark.parametrize("text", ["01/02/2026", "March 2026", "1 Feb 2026 10:00 CST", "46106"])
def test_a_time_is_never_guessed(text):
    with pytest.raises(InvalidInput):
        read_time(text, "at")
