"""Finds the span of time that a question names, such as "in May 2023" or "on Thursday".

It reads English and ISO 8601, in UTC. A period without a year is the latest that has begun.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from engram.domain.learning.relative_time import COUNTS, UNITS, WEEKDAYS, resolve

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)

_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
_WEEKDAY_NAMES = {name[:3]: name for name in WEEKDAYS}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_ORDINALS = ("first", "second", "third", "fourth")
_VAGUE_COUNTS = {"a couple of": 3, "a couple": 3, "couple of": 3, "a few": 5, "few": 5}
_COUNTS = COUNTS | _VAGUE_COUNTS | {"several": 7, "an": 1}
_LENGTHS = UNITS | {"hour": relativedelta(hours=1), "fortnight": relativedelta(weeks=2)}

_MONTH = rf"(?P<month>{'|'.join([*MONTHS, 'sept', *_MONTH_NUMBERS])})\b\.?"
_DAY = r"(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_OF_YEAR = rf"(?:,? ?(?:of )?{_YEAR}| (?:of )?(?P<which_year>last|this|next) year)"
_WHICH = r"(?P<which>last|this past|past|previous|this|next|coming)"
_COUNT = rf"(?P<count>\d+|{'|'.join(_COUNTS)})"
_UNIT = rf"(?P<unit>{'|'.join(_LENGTHS)})"
_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)})\b"
_SEASON = rf"(?P<season>{'|'.join(_SEASONS)})\b"
_BEFORE_LAST = rf"before last\b(?! (?:{'|'.join([*UNITS, *WEEKDAYS])}))"
# A month or a year alone needs one of these before it: "may" is a verb too.
_DURING = r"(?:(?:in|during|of|for|since|from|until|early|late|around) |mid[ -])"

_ASKS_PAST = re.compile(r"\b(?:did|was|were|had|happened|said|went|broke|(?:what|who) \w+ed)\b")
_ASKS_FUTURE = re.compile(r"\b(?:will|going to|planned|scheduled|due|what is|what's|have)\b")
# "Sat" and "sun" are other words too, so a short name needs its preposition.
_SHORT_WEEKDAY = re.compile(
    r"\b(on|last|this|next|since) (mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)\b(?![-'’])"
)
_RANGE = re.compile(r"\b(?:between (.{1,40}?) and|from (.{1,40}?) (?:to|until|through)) (.{1,40})")


class Span(NamedTuple):
    """From `start`, up to but without `end`."""

    start: datetime
    end: datetime


def span_named_in(text: str, now: datetime) -> Span | None:
    text = " ".join(text.lower().split())
    text = _SHORT_WEEKDAY.sub(lambda short: f"{short[1]} {_WEEKDAY_NAMES[short[2][:3]]}", text)
    if ends := _RANGE.search(text):
        last = _first_period(f"in {ends[3]}", now)
        first = last and _first_period(f"in {ends[1] or ends[2]}", last[0].start)
        if first and last and first[0].start < last[0].end:
            return Span(first[0].start, last[0].end)
    if (found := _first_period(text, now)) is None:
        return None
    span, position = found
    is_open = text.startswith("since", position) or text[:position].endswith(
        ("since ", "since the ")
    )
    return Span(span.start, max(span.end, now)) if is_open else span


def _first_period(text: str, now: datetime) -> tuple[Span, int] | None:
    for form, read in _FORMS:
        if named := form.search(text):
            with suppress(ValueError, OverflowError):  # No such date.
                span = read(named, now)
                return (span, named.start()) if span else None
            return None
    return None


def _date(named: re.Match[str], now: datetime) -> Span:
    parts = named.groupdict()
    name, day = parts.get("month") or "1", int(parts.get("day") or 1)
    month = int(name) if name.isdecimal() else _MONTH_NUMBERS[name[:3]]
    unit = next(unit for unit in ("day", "month", "year") if parts.get(unit))
    return _within_a_year(named, now, month, day, UNITS[unit])


def _numeric_date(named: re.Match[str], now: datetime) -> Span | None:
    """With dots the day comes first. 03/04/2026 could be either, and is no help."""
    day, month = int(named["first"]), int(named["second"])
    if named["separator"] == "/" and day <= len(MONTHS):
        if month <= len(MONTHS) and month != day:
            return None
        day, month = month, day
    return _within_a_year(named, now, month, day, UNITS["day"])


def _part_of_year(named: re.Match[str], now: datetime) -> Span:
    months = 6 if named["part"] in ("h", "half") else 3
    number = named["number"]
    index = int(number) - 1 if number.isdecimal() else _ORDINALS.index(number)
    return _within_a_year(named, now, index * months + 1, 1, relativedelta(months=months))


def _season(named: re.Match[str], now: datetime) -> Span:
    """As in the northern hemisphere."""
    return _within_a_year(named, now, _SEASONS[named["season"]], 1, relativedelta(months=3))


def _within_a_year(
    named: re.Match[str], now: datetime, month: int, day: int, length: relativedelta
) -> Span:
    parts = named.groupdict()
    which = parts.get("which")
    if parts.get("year"):
        year = int(parts["year"])
    elif parts.get("which_year"):
        year = now.year + {"last": -1, "this": 0, "next": 1}[parts["which_year"]]
    else:
        year = now.year - ((month, day) > (now.month, now.day))
        has_ended = datetime(year, month, 1, tzinfo=UTC) + length <= now
        if which in ("next", "coming") or (which == "this" and has_ended and year < now.year):
            year += 1
        elif which not in (None, "this") and not has_ended:
            year -= 1
    start = datetime(year, month, day, tzinfo=UTC)
    return Span(start, start + length)


def _day_of_month(named: re.Match[str], now: datetime) -> Span:
    day = int(named["day"])
    start = (_today(now) - relativedelta(months=day > now.day)).replace(day=day)
    return Span(start, start + UNITS["day"])


def _week_number(named: re.Match[str], now: datetime) -> Span:
    week, (year, this_week, _) = int(named["week"]), now.isocalendar()
    year = int(named["year"] or year - (week > this_week))
    start = datetime.fromisocalendar(year, week, 1).replace(tzinfo=UTC)
    return Span(start, start + UNITS["week"])


def _until_now(named: re.Match[str], now: datetime) -> Span:
    """The past three days, or a few weeks ago, which is too vague to end earlier."""
    count = named["count"] or "1"
    length = _LENGTHS[named["unit"]] * (int(count) if count.isdecimal() else _COUNTS[count])
    return Span(now - length, now + timedelta(minutes=1))


def _weekday(named: re.Match[str], now: datetime) -> Span | None:
    """A question such as "Can I deploy on Friday?" names no particular Friday."""
    parts, today = named.groupdict(), _today(now)
    first, days = (5, 2) if parts["weekday"] == "weekend" else (WEEKDAYS.index(parts["weekday"]), 1)
    back, which = (today.weekday() - first) % 7, parts.get("which")
    if week := parts.get("week"):
        back = today.weekday() - first + {"last": 7, "this": 0, "next": -7}[week]
    elif which in ("next", "coming"):
        back -= 7
    elif which not in (None, "this"):
        back += 7 * (back < days)
    elif not (_ASKS_PAST.search(named.string) or re.search(r"['’]s|since|from", named[0])):
        if not (which or _ASKS_FUTURE.search(named.string)):
            return None
        back -= 7 * (back >= days)
    start = today - timedelta(back)
    return Span(start, start + timedelta(days))


def _weekdays_ago(named: re.Match[str], now: datetime) -> Span:
    """Two Fridays ago is the Friday before last."""
    count, today = named.groupdict().get("count") or "2", _today(now)
    weeks = (int(count) if count.isdecimal() else _COUNTS[count]) - 1
    back = (today.weekday() - WEEKDAYS.index(named["weekday"])) % 7 or 7
    start = today - timedelta(days=back, weeks=weeks)
    return Span(start, start + UNITS["day"])


def _relative(named: re.Match[str], now: datetime) -> Span | None:
    words = re.sub(r"(?:the )?previous", "last", named[0])
    words = re.sub(r"(\w+) before last", r"2 \1s ago", words)
    unit = named.groupdict().get("unit") or "day"
    period = resolve(words, now.astimezone(UTC))
    return Span(period.start, period.start + _LENGTHS[unit]) if period else None


def _earlier_today(named: re.Match[str], now: datetime) -> Span | None:
    """A question such as "Who owns it today?" asks what holds, and not what happened."""
    happened = named[0] != "today" or _ASKS_PAST.search(named.string)
    return Span(_today(now), _today(now) + UNITS["day"]) if happened else None


def _today(now: datetime) -> datetime:
    return datetime.combine(now.astimezone(UTC), time.min, UTC)


_Reader = Callable[[re.Match[str], datetime], Span | None]


def _forms() -> Iterator[tuple[str, _Reader]]:
    """The most exact form comes first."""
    yield rf"{_YEAR}[-/](?P<month>\d\d)(?:[-/](?P<day>\d\d))?(?!\d)", _date
    yield rf"(?P<first>\d\d?)(?P<separator>[./])(?P<second>\d\d?)[./]{_YEAR}", _numeric_date
    yield rf"{_DAY} ?(?:of )?{_MONTH}{_OF_YEAR}?", _date
    yield rf"{_MONTH} {_DAY}\b{_OF_YEAR}?", _date
    yield rf"{_MONTH}{_OF_YEAR}", _date
    yield rf"(?:{_DURING}|(?!this may){_WHICH} ){_MONTH}", _date
    yield rf"(?:{_WHICH} )?(?P<part>q)(?P<number>[1-4])\b{_OF_YEAR}?", _part_of_year
    yield rf"(?P<part>h)(?P<number>[12])\b{_OF_YEAR}", _part_of_year
    ordinal = rf"(?P<number>{'|'.join(_ORDINALS)})[ -]"
    yield rf"{ordinal}(?P<part>quarter|half(?= of (?:\d|\w+ year))){_OF_YEAR}?", _part_of_year
    yield rf"{_SEASON}{_OF_YEAR}", _season
    yield rf"(?:{_WHICH}|(?:in|over|during|since) the) {_SEASON}", _season
    yield rf"week (?P<week>\d\d?)\b{_OF_YEAR}?", _week_number
    yield rf"{_DURING}{_YEAR}", _date
    yield rf"{_WEEKDAY} (?:of )?(?P<week>last|this|next) week\b", _weekday
    yield rf"{_WHICH} (?P<weekday>weekend|{'|'.join(WEEKDAYS)})\b", _weekday
    yield rf"{_COUNT} (?P<weekday>{'|'.join(WEEKDAYS)})s ago\b", _weekdays_ago
    yield rf"{_WEEKDAY} {_BEFORE_LAST}", _weekdays_ago
    yield rf"(?P<unit>week|month|year) {_BEFORE_LAST}", _relative
    yield rf"(?:past|last) {_COUNT} {_UNIT}s\b(?! of)", _until_now
    yield rf"(?:past|the last) (?P<count>){_UNIT}\b(?! of)", _until_now
    yield rf"(?P<count>{'|'.join([*_VAGUE_COUNTS, 'several'])}) {_UNIT}s (?:ago|back)\b", _until_now
    yield rf"{_COUNT} (?P<unit>hour|fortnight)s? ago\b", _until_now
    yield r"(?:last|previous|this|next) (?P<unit>week|month|quarter|year)\b(?! of)", _relative
    yield rf"\w+ (?P<unit>{'|'.join(UNITS)})s? ago\b", _relative
    yield r"(?:day before yesterday|yesterday|last night|(?:day after )?tomorrow)\b", _relative
    yield rf"(?:since |from )?{_WEEKDAY}(?:['’]s)?", _weekday
    yield r"(?:over|at|on|during) the (?P<weekday>weekend)\b", _weekday
    yield r"on the (?P<day>\d\d?)(?:st|nd|rd|th)(?=\W*$)", _day_of_month
    yield r"(?:this (?:morning|afternoon|evening)|tonight|today['’]s|today)\b", _earlier_today


_FORMS = [(re.compile(rf"(?<![\w.-]){form}"), read) for form, read in _forms()]
