"""Turns "last month" or "tomorrow at 3pm" into a time, given when it was said."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from dateutil.parser import isoparse
from dateutil.relativedelta import relativedelta

UNITS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
_DAYS = {
    "day before yesterday": -2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "tonight": 0,
    "tomorrow": 1,
    "day after tomorrow": 2,
}
_DIRECTIONS = {"last": -1, "this": 0, "next": 1}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
COUNTS = {"a": 1} | {word: number for number, word in enumerate(_NUMBERS, 1)}
_CLOCK = re.compile(r"\b(?:at )?(?:(\d\d?)(?::(\d\d))? ?([ap])\.?m\b\.?|(\d\d?):(\d\d)\b)")
_FILLER = frozenset({"the", "on"})


@dataclass(frozen=True)
class Period:
    """When something happens, no more exactly than it was told."""

    start: datetime
    label: str
    """Such as `2026-03` for a month. Unlike "last month", it stays true."""


def resolve(words: str, said_at: datetime) -> Period | None:
    """The period that English words or an ISO 8601 date mean, in the speaker's time zone.

    Weeks start on Monday. Words that are unknown, or that could look either way ("on Friday"),
    give None.
    """
    try:
        return _iso(words.strip(), said_at) or _relative(words.lower(), said_at)
    except (ValueError, OverflowError):  # No such date or time of day.
        return None


def _iso(words: str, said_at: datetime) -> Period | None:
    if not re.fullmatch(r"[12]\d{3}(-\d\d(-\d\d([T ]\d.*)?)?)?", words):
        return None
    start = isoparse(words)
    return Period(start.replace(tzinfo=start.tzinfo or said_at.tzinfo), words)


def _relative(words: str, said_at: datetime) -> Period | None:
    today = datetime.combine(said_at.date(), time(), said_at.tzinfo)
    phrase = [word for word in re.split(r"[\s,]+", _CLOCK.sub("", words)) if word]
    found = _shift([word for word in phrase if word not in _FILLER], today)
    if found is None:
        return None
    day, unit = found
    if unit == "day" and (clock := _CLOCK.search(words)):
        start = datetime.combine(day.date(), _time_of_day(clock), day.tzinfo)
        return Period(start, f"{start:%Y-%m-%d %H:%M}")
    return _period_around(day, unit)


def _shift(phrase: list[str], today: datetime) -> tuple[datetime, str] | None:
    """A day within the period that a phrase names, and that period's unit."""
    match phrase:
        case [*day] if " ".join(day) in _DAYS:
            return today + timedelta(_DAYS[" ".join(day)]), "day"
        case [day, "morning" | "afternoon" | "evening" | "night"]:
            return _shift(["today" if day == "this" else day], today)
        case ["last" | "this" | "next" as which, unit] if unit in UNITS:
            return today + UNITS[unit] * _DIRECTIONS[which], unit
        case ["last", weekday] if weekday in WEEKDAYS:
            return today - timedelta((today.weekday() - WEEKDAYS.index(weekday)) % 7 or 7), "day"
        case ["next", weekday] if weekday in WEEKDAYS:
            return today + timedelta((WEEKDAYS.index(weekday) - today.weekday()) % 7 or 7), "day"
        case [count, units, "ago"] | ["in", count, units] | [count, units, "from", "now"]:
            unit = units.removesuffix("s")
            number = int(count) if count.isdecimal() else COUNTS.get(count)
            if unit in UNITS and number is not None:
                return today + UNITS[unit] * (-number if phrase[-1] == "ago" else number), unit
    return None


def _time_of_day(clock: re.Match[str]) -> time:
    hour, minute = int(clock[1] or clock[4]), int(clock[2] or clock[5] or 0)
    if clock[3]:
        hour = hour % 12 + (12 if clock[3] == "p" else 0)
    return time(hour, minute)


def _period_around(day: datetime, unit: str) -> Period:
    match unit:
        case "week":
            monday = day - timedelta(day.weekday())
            return Period(monday, f"week of {monday:%Y-%m-%d}")
        case "month":
            return Period(day.replace(day=1), f"{day:%Y-%m}")
        case "quarter":
            quarter = (day.month + 2) // 3
            return Period(day.replace(month=quarter * 3 - 2, day=1), f"Q{quarter} {day.year}")
        case "year":
            return Period(day.replace(month=1, day=1), str(day.year))
    return Period(day, f"{day:%Y-%m-%d}")
