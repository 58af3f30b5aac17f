"""Reads a time as people and programs spell it, and never guesses."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser

from engram.domain.errors import InvalidInput
from engram.formats.choices import DateOrder

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EPOCH_NUMBER = re.compile(r"\d{9,10}(\.\d+)?|\d{12,13}")
_DATE_DIGITS = re.compile(r"(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)?")
_YEAR_LAST = re.compile(r"(?<![\d:/.-])(\d\d?)[/. -]+(\d\d?)[/. -]+\d{4}")
# With hyphens and only digits, a short year may as well come first.
_SHORT_YEAR = re.compile(r"\A(\d\d?([/.])\d\d?\2|\d\d?[ -][A-Za-z]{3,9}[ -])(\d\d)(?![\d/.:])")
_YEAR = re.compile(r"\d{4}")
_DOTTED = re.compile(r"\d\d?\.\d\d?\.")
# dateutil takes GMT+1 to be an hour behind, as POSIX does. People mean an hour ahead.
_ZONE_BEFORE_OFFSET = re.compile(r"(GMT|UTC)(?=[+-]\d)")


class AmbiguousDate(InvalidInput):
    """Such as 03/04/2026."""


def from_epoch_milliseconds(milliseconds: float) -> datetime:
    try:
        return _EPOCH + timedelta(milliseconds=milliseconds)
    except (OverflowError, ValueError):
        raise InvalidInput(f"{milliseconds} is not a time in epoch milliseconds.") from None


def in_milliseconds(epoch: float) -> float:
    """Nine or ten digits are seconds. As milliseconds, they would all lie in early 1970."""
    return epoch * 1000 if 10**8 <= epoch < 10**10 else epoch


def to_epoch_milliseconds(time: datetime) -> int:
    return (time - _EPOCH) // timedelta(milliseconds=1)


def read_time(value: object, field: str, order: DateOrder | None = None) -> datetime | None:
    """Return ``value`` in UTC, or None if it is blank. A time with no offset is in UTC."""
    text = "" if value is None else str(value).strip().removeprefix("[[").removesuffix("]]")
    if not text:
        return None
    if _EPOCH_NUMBER.fullmatch(text):
        epoch_time = from_epoch_milliseconds(in_milliseconds(float(text)))
        if _could_be_a_date(text, epoch_time):
            message = f"{text} could be a date or an epoch number. Write it like 2026-01-31T09:00Z."
            raise InvalidInput(message, field=field)
        return epoch_time
    if order and order_shown_by(text) not in (None, order):  # dateutil would swap them silently.
        raise InvalidInput(f"{text[:60]!r} is not a {order} date.", field=field)
    try:
        readings = {
            time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
            for time in _readings(_with_whole_year(text), order)
        }
    except (ValueError, ArithmeticError):
        message = f"{text[:60]!r} is not a date. Write it like 2026-01-31 or 2026-01-31T09:00Z."
        raise InvalidInput(message, field=field) from None
    if len(readings) > 1:
        raise AmbiguousDate(f"{text!r} could have its day or its month first.", field=field)
    return readings.pop()


def _could_be_a_date(digits: str, epoch_time: datetime) -> bool:
    """As YYYYMMDDHHMM, or as YYYYMMDDHH."""
    parts = _DATE_DIGITS.fullmatch(digits)
    if parts is None:
        return False
    year, month, day, hour, minute = map(int, parts.groups("0"))
    # Real epoch seconds often spell an hour of a year such as 1712.
    if parts[5] is None and (year // 100 != 20 or epoch_time < datetime.now(UTC)):
        return False
    try:
        datetime(year, month, day, hour, minute, tzinfo=UTC)
    except ValueError:
        return False
    return True


def order_shown_by(text: str) -> DateOrder | None:
    """15/01/2026 can only have its day first."""
    date = _YEAR_LAST.search(_with_whole_year(text.strip()))
    if date is None or (int(date[1]) > 12) == (int(date[2]) > 12):
        return None
    return DateOrder.DAY_FIRST if int(date[1]) > 12 else DateOrder.MONTH_FIRST


def _with_whole_year(text: str) -> str:
    """69 to 99 are in the last century, as for `strptime`."""
    return _SHORT_YEAR.sub(lambda date: f"{date[1]}{19 if date[3] >= '69' else 20}{date[3]}", text)


def _readings(text: str, order: DateOrder | None) -> list[datetime]:
    with suppress(ValueError):
        return [datetime.fromisoformat(text)]
    if not _YEAR.search(text):
        raise ValueError("no year")
    if _YEAR.match(text):
        order = DateOrder.MONTH_FIRST
    elif order is None and _DOTTED.match(text):
        order = DateOrder.DAY_FIRST
    return [_parse(text, each) for each in ([order] if order else DateOrder)]


def _parse(text: str, order: DateOrder) -> datetime:
    # dateutil fills what is missing from a default, so two defaults expose a partial date.
    first, second = (
        parser.parse(
            _ZONE_BEFORE_OFFSET.sub("", text),
            default=default,
            dayfirst=order is DateOrder.DAY_FIRST,
            tzinfos=_offset,
        )
        for default in (_EPOCH, _EPOCH.replace(1972, 3, 2))
    )
    if first != second:
        raise ValueError("partial date")
    return first


def _offset(name: str | None, seconds: int | None) -> int:
    if name and seconds is None:
        raise ValueError("a zone's abbreviation can mean several offsets")
    return seconds or 0
