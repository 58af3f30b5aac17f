"""Finds the span of time that a question names, such as "in May 2023" or "last week"."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from engram.domain.learning.relative_time import resolve

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)

_LENGTHS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
_MONTH = rf"(?P<month>{'|'.join([*MONTHS, 'sept', *_MONTH_NUMBERS])})\b\.?"
_DAY = r"(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_DURING = r"(?:in|during|of|for)"
# The most exact form comes first. A month or a year alone needs a preposition: "may" is a verb too.
_DATES = [
    re.compile(rf"(?<![\w.-]){form}")
    for form in (
        rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?(?!\d)",
        rf"{_DAY} ?(?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"{_MONTH} {_DAY}\b(?:,? ?{_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"{_DURING} {_MONTH}",
        rf"(?:{_DURING}|spring|summer|autumn|fall|winter) {_YEAR}",
    )
]
# "Today" is missing on purpose: "who owns it today?" asks what holds, not what happened.
_RELATIVE = re.compile(
    r"\b(?:yesterday|last \w+day|(?:last|this) (week|month|year)|\w+ (day|week|month|year)s? ago)\b"
)


class Span(NamedTuple):
    """From `start`, up to but without `end`."""

    start: datetime
    end: datetime


def span_named_in(text: str, now: datetime) -> Span | None:
    """Read an English or ISO 8601 date as UTC. One without a year is the latest that has begun."""
    text = text.lower()
    for form in _DATES:
        if date := form.search(text):
            return _absolute(date.groupdict(), now)
    if (words := _RELATIVE.search(text)) and (period := resolve(words[0], now)):
        return Span(period.start, period.start + _LENGTHS[words[1] or words[2] or "day"])
    return None


def _absolute(date: dict[str, str | None], now: datetime) -> Span | None:
    year, month_name, day = date.get("year"), date.get("month") or "1", int(date.get("day") or 1)
    month = int(month_name) if month_name.isdecimal() else _MONTH_NUMBERS[month_name[:3]]
    latest_year = now.year - ((month, day) > (now.month, now.day))
    try:
        start = datetime(int(year or latest_year), month, day, tzinfo=UTC)
    except ValueError:  # No such date.
        return None
    unit = next(unit for unit in ("day", "month", "year") if date.get(unit))
    return Span(start, start + _LENGTHS[unit])
