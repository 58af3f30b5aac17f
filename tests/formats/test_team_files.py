from datetime import UTC, datetime

import pytest

from engram.domain.errors import InvalidInput
from engram.domain.memories.memory import Scope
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("named", [None, "cp1252"])
def test_a_byte_order_mark_decides_the_encoding(read_text, encoding, named):
    saved = f"\ufeff{CLEAN}".encode(encoding)
    assert read_text("a.csv", saved, encoding=named).contents == ["Café, at 3"]


def test_another_encoding_is_refused_whole_until_it_is_named(read_text):
    saved = "content\nPlain\nCafé for 3 €\n".encode("cp1252")
    [problem] = read_text("a.csv", saved).items
    assert problem.message == "This is not UTF-8 text. Save it as UTF-8, or pass --encoding."
    assert read_text("a.csv", saved, encoding="cp1252").contents == ["Plain", "Café for 3 €"]


@pytest.mark.parametrize(
    ("other", "day"), [("15/01/2026", "2026-04-03"), ("1/15/26", "2026-03-04")]
)
def test_a_date_follows_the_order_that_its_column_shows(read_text, other, day):
    first, last = read_text("a.csv", f"content,created at\nA,03/04/2026\nB,{other}").records
    assert (f"{first.created_at:%F}", f"{last.created_at:%F}") == (day, "2026-01-15")


def test_a_column_that_shows_both_orders_decides_nothing(read_text):
    result = read_text("a.csv", "content,created at\nA,03/04/2026\nB,15/01/2026\nC,01/15/2026")
    assert [line for line, _ in result.problems] == [2]


def test_the_content_column_can_be_named(read_text):
    saved = "Note;Content\nThe gate shuts.;text/plain"
    [record] = read_text("a.csv", saved, content_column="note").records
    assert (record.content, record.metadata) == ("The gate shuts.", {"Content": "text/plain"})
    [(_, message)] = read_text("a.csv", saved, content_column="Text").problems
    assert message == "There is no column 'Text'. The columns are: Note, Content."


@pytest.mark.parametrize("column", ["date", "Date created", "timestamp", "updatedAt"])
def test_a_date_under_another_name_dates_the_memory(read_text, column):
    [record] = read_text("a.csv", f"content,{column}\nA,2024-03-05").records
    assert (f"{record.dated:%F}", record.metadata) == ("2024-03-05", {column: "2024-03-05"})


def test_json_as_other_programs_write_it(read_text):
    saved = '{"version": 2, "memories": [{"id": 1.0, "content": "A", "confidence": "low"}]}'
    remark, found = read_text("a.json", saved).items
    assert remark.message == "These fields were left out: version."
    assert (found.record.external_id, found.record.metadata) == ("1", {"confidence": "low"})


def test_rows_that_say_the_same_of_different_things_are_no_repeats(read_text):
    ana, bo, again = read_text("a.csv", "who,content\nAna,Away\nBo,Away\nAna,Away").records
    assert ana.fingerprint == again.fingerprint != bo.fingerprint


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


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("03/25/2026", DateOrder.DAY_FIRST),
        ("10:00 3-25-2026", DateOrder.DAY_FIRST),
        ("25.03.2026 10:00", DateOrder.MONTH_FIRST),
    ],
)
def test_a_date_that_contradicts_the_chosen_order_is_refused(text, order):
    with pytest.raises(InvalidInput, match=f"not a {order} date"):
        read_time(text, "at", order)


@pytest.mark.parametrize("order", DateOrder)
@pytest.mark.parametrize("text", ["2026/03/25", "2026-03-25", "Mar 25, 2026", "25 March 2026"])
def test_a_date_that_spells_its_order_ignores_the_chosen_one(text, order):
    assert read_time(text, "at", order) == datetime(2026, 3, 25, tzinfo=UTC)


@pytest.mark.parametrize("digits", ["202601150930", "2026011509"])
def test_a_date_in_digits_is_not_taken_for_an_epoch_number(digits):
    with pytest.raises(InvalidInput, match="a date or an epoch number"):
        read_time(digits, "at")


@pytest.mark.parametrize("seconds", [1_712_011_509, 1_912_011_509, 2_000_000_000, 946_684_800])
def test_real_epoch_numbers_are_read(seconds):
    expected = datetime.fromtimestamp(seconds, UTC)
    assert read_time(seconds, "at") == read_time(seconds * 1000, "at") == expected


@pytest.mark.parametrize("cell", ["1", "1.0", '"1"', '"1,00"', "0.9", "1e-5"])
def test_a_confidence_that_could_be_a_fraction_is_refused(read_text, cell):
    [(_, message)] = read_text("a.jsonl", f'{{"content": "A", "confidence": {cell}}}').problems
    assert "fraction or a percentage" in message


def test_a_small_confidence_that_is_no_fraction_is_kept(read_text):
    records = read_text("a.csv", "content,confidence\nA,1%\nB,0.5 %\nC,0\nD,1.5").records
    assert [record.confidence for record in records] == [1, 0.5, 0, 1.5]


def test_a_title_that_names_content_is_not_the_header(read_text):
    result = read_text("a.csv", "Team notes, content\n,,\n" + CLEAN)
    assert (result.records, result.problems) == (read_text("a.csv", CLEAN).records, [])


def test_a_row_that_names_content_is_not_the_header(read_text):
    assert read_text("a.csv", "content,team\nA,content\nB,ops").contents == ["A", "B"]


def test_rows_above_a_better_header_are_reported(read_text):
    result = read_text("a.csv", "content\nA\ncontent,title\nB,b")
    assert result.contents == ["B"]
    assert result.problems == [(2, "It is above the header on line 3, and was not imported.")]
