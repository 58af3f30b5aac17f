from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.recall.question import MAX_GRAMS, MAX_TERMS, Question

NOW = datetime(2026, 3, 11, 12, tzinfo=UTC)


def read(text):
    return Question.read(text, NOW)


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("What happened in INC-2041?", {"inc_2041"}),
        ("ERR_CONN_RESET in 5.8.11", {"err_conn_reset", "5_8_11"}),
        ("order 882134 and commit a1b2c3", {"882134", "a1b2c3"}),
        ("who edits settings.py", {"settings_py"}),
        ("the on-call and/or 3rd shift at 10am in 2023, a 30-day 5K", set()),
    ],
)
def test_codes(text, codes):
    assert read(text).codes == codes


def test_a_long_query_keeps_its_code():
    question = read(" ".join(a + b + "x" for a in "bcdfghjklm" for b in "bcdfghjklm") + " OPS-1")
    assert len(question.terms) == MAX_TERMS + MAX_GRAMS
    assert question.codes == {"ops_1"}


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("on 7 July, 2023", "2023-07-07", "2023-07-08"),
        ("on December 1,2023", "2023-12-01", "2023-12-02"),
        ("the 3rd of Feb", "2026-02-03", "2026-02-04"),
        ("around May 2023", "2023-05-01", "2023-06-01"),
        ("in June", "2025-06-01", "2025-07-01"),
        ("during 2024", "2024-01-01", "2025-01-01"),
        ("at 2025-12-31T10:00", "2025-12-31", "2026-01-01"),
        ("what broke yesterday?", "2026-03-10", "2026-03-11"),
        ("last week", "2026-03-02", "2026-03-09"),
        ("two months ago", "2026-01-01", "2026-02-01"),
        ("What did we discuss on Thursday?", "2026-03-05", "2026-03-06"),
        ("What was decided Wednesday?", "2026-03-11", "2026-03-12"),
        ("notes of Monday's standup", "2026-03-09", "2026-03-10"),
        ("What is planned for Friday?", "2026-03-13", "2026-03-14"),
        ("What did we decide on Thu?", "2026-03-05", "2026-03-06"),
        ("last Tues", "2026-03-10", "2026-03-11"),
        ("two Fridays ago", "2026-02-27", "2026-02-28"),
        ("the Wednesday before last", "2026-02-25", "2026-02-26"),
        ("the week before last", "2026-02-23", "2026-03-02"),
        ("the month before last", "2026-01-01", "2026-02-01"),
        ("last Wednesday", "2026-03-04", "2026-03-05"),
        ("this past Monday", "2026-03-09", "2026-03-10"),
        ("next Monday", "2026-03-16", "2026-03-17"),
        ("Monday last week", "2026-03-02", "2026-03-03"),
        ("What broke over the weekend?", "2026-03-07", "2026-03-09"),
        ("last weekend", "2026-03-07", "2026-03-09"),
        ("What did we ship today?", "2026-03-11", "2026-03-12"),
        ("this morning", "2026-03-11", "2026-03-12"),
        ("last night", "2026-03-10", "2026-03-11"),
        ("the day before yesterday", "2026-03-09", "2026-03-10"),
        ("tomorrow", "2026-03-12", "2026-03-13"),
        ("earlier this week", "2026-03-09", "2026-03-16"),
        ("the previous month", "2026-02-01", "2026-03-01"),
        ("in the past 3 days", "2026-03-08", "2026-03-11"),
        ("the last two weeks", "2026-02-25", "2026-03-11"),
        ("over the past month", "2026-02-11", "2026-03-11"),
        ("a few days ago", "2026-03-06", "2026-03-11"),
        ("since Monday", "2026-03-09", "2026-03-11"),
        ("since January", "2026-01-01", "2026-03-11"),
        ("since last week", "2026-03-02", "2026-03-11"),
        ("between May and July 2024", "2024-05-01", "2024-08-01"),
        ("from 2 March to 5 March", "2026-03-02", "2026-03-06"),
        ("last quarter", "2025-10-01", "2026-01-01"),
        ("in Q3", "2025-07-01", "2025-10-01"),
        ("Q1 2024", "2024-01-01", "2024-04-01"),
        ("the second quarter of last year", "2025-04-01", "2025-07-01"),
        ("the first half of 2025", "2025-01-01", "2025-07-01"),
        ("last summer", "2025-06-01", "2025-09-01"),
        ("last March", "2025-03-01", "2025-04-01"),
        ("next June", "2026-06-01", "2026-07-01"),
        ("mid-February", "2026-02-01", "2026-03-01"),
        ("January last year", "2025-01-01", "2025-02-01"),
        ("in week 9", "2026-02-23", "2026-03-02"),
        ("What happened on the 14th?", "2026-02-14", "2026-02-15"),
        ("14.02.2026", "2026-02-14", "2026-02-15"),
        ("2/14/2026", "2026-02-14", "2026-02-15"),
        ("2026/02/14", "2026-02-14", "2026-02-15"),
    ],
)
def test_named_spans(text, start, end):
    assert [moment.date().isoformat() for moment in read(text).span] == [start, end]


@pytest.mark.parametrize(
    "text",
    [
        *("May I deploy?", "INC-2014-03", "on 31 February 2023", "who owns it today?"),
        *("in marketing", "Can I deploy on Friday?", "What did we freeze on Fridays?"),
        *("on 03/04/2026", "the last day of the month", "Who sits on the 3rd floor?"),
        *("Who owns it and may deploy?", "this may break"),
        *("Does Spring Boot fall back?", "the second half of the file", "Is the h1 bold?"),
    ],
)
def test_no_span(text):
    assert read(text).span is None


def test_possible_names_neither_begin_nor_end_in_mid_phrase():
    names = set(read("Who is at the Bank of Ulm?").possible_names)
    assert names == {"bank", "ulm", "bank of ulm", "the bank", "the bank of ulm"}


def test_an_ordinary_word_names_nobody():
    assert "mark" not in read("How do I mark a ticket?").possible_names
    assert "mark" in read("What does Mark own?").possible_names


def test_asking_when():
    assert read("When did Ana move?").asks_when
    assert read("In which month was the launch?").asks_when
    assert not read("When a pod dies, what do I check?").asks_when


@pytest.mark.parametrize(
    ("text", "speakers", "rest"),
    [
        ("What is Ana's job?", {"Ana"}, "What is job?"),
        ("did ana meet Priya at lunch?", {"Ana", "Priya Raman"}, "did meet at lunch?"),
        ("Will the banana keep?", set(), "Will the banana keep?"),
        ("Where does Will live?", {"Will"}, "Where does live?"),
        ("Who is Ana?", {"Ana"}, "Who is Ana?"),
    ],
)
def test_speakers_leave_the_text_unless_nothing_else_is_asked(text, speakers, rest):
    question = read(text).about_speakers(["Ana", "Priya Raman", "Will", "(?"])
    assert (question.speakers, question.text) == (speakers, rest)


WORDS = st.sampled_from(
    [
        "in",
        "may",
        "31",
        "0",
        "2023",
        "-",
        "99999999999 years ago",
        "Ana",
        "since",
        "last",
        "past",
        "week",
        "friday",
        "q4",
        "days",
        "between",
        "and",
        "29 feb",
    ]
)


@settings(derandomize=True)
@given(st.lists(WORDS | st.text()).map(" ".join))
def test_any_text_can_be_read(text):
    question = read(text).about_speakers(["Ana"])
    assert question.codes <= question.terms.keys()
    assert question.span is None or question.span.start < question.span.end
