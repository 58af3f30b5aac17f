from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.learning.relative_time import Period, resolve

# A Tuesday in Los Angeles, when it is already 1 April in UTC.
SAID_AT = datetime.fromisoformat("2026-03-31T22:30-07:00")


@pytest.mark.parametrize(
    ("words", "start", "label"),
    [
        ("last month", "2026-02-01", "2026-02"),
        (" Tomorrow ", "2026-04-01", "2026-04-01"),
        ("tomorrow at 3pm", "2026-04-01T15:00", "2026-04-01 15:00"),
        ("12:30 a.m. tomorrow", "2026-04-01T00:30", "2026-04-01 00:30"),
        ("yesterday, 09:15", "2026-03-30T09:15", "2026-03-30 09:15"),
        ("this morning", "2026-03-31", "2026-03-31"),
        ("the day after tomorrow", "2026-04-02", "2026-04-02"),
        ("last Tuesday", "2026-03-24", "2026-03-24"),
        ("next Monday", "2026-04-06", "2026-04-06"),
        ("next week", "2026-04-06", "week of 2026-04-06"),
        ("last quarter", "2025-10-01", "Q4 2025"),
        ("two years ago", "2024-01-01", "2024"),
        ("in 10 days", "2026-04-10", "2026-04-10"),
        ("a month from now", "2026-04-01", "2026-04"),
        ("2025-07", "2025-07-01", "2025-07"),
        ("2025-07-04T16:00Z", "2025-07-04T09:00", "2025-07-04T16:00Z"),
    ],
)
def test_words_resolve_in_the_speakers_time_zone(words, start, label):
    expected = datetime.fromisoformat(start).replace(tzinfo=SAID_AT.tzinfo)
    assert resolve(words, SAID_AT) == Period(expected, label)


@pytest.mark.parametrize(
    "words", ["", "soon", "on Friday", "2026-02-30", "today at 25:00", "in 99999999999 years"]
)
def test_unclear_words_and_impossible_dates_are_not_guessed(words):
    assert resolve(words, SAID_AT) is None


@settings(derandomize=True, deadline=None)
@given(
    st.datetimes(timezones=st.just(UTC)).filter(lambda at: 10 < at.year < 9990),
    st.sampled_from(["week", "month", "quarter", "year"]),
)
def test_periods_follow_one_another(said_at, unit):
    last, this, following = (resolve(f"{w} {unit}", said_at) for w in ("last", "this", "next"))
    assert last.start < this.start <= said_at < following.start
    assert resolve(f"next {unit}", last.start) == this
