"""What a record says about itself under names of its own, such as `date created`."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from engram.domain.errors import InvalidInput

_HAPPENED = re.compile("date(time)?|day|when|eventdate|datum|fecha")
_WRITTEN = re.compile(
    "(date|time)?(created|creation|added|published|written|recorded|saved)(at|on|date|time|utc)?"
    "|createtime|timestamp|time|ts|pubdate"
)
_CHANGED = re.compile(
    "(date)?(last)?(updated?|modified|modification|mod|edited|reviewed)(at|on|date|time)?"
)


class OwnDates(NamedTuple):
    fields: dict[str, datetime]
    """As an `ImportedMemory` takes them."""
    doubts: list[str]
    """Why a value that should be a date was not taken for one."""


@lru_cache(maxsize=1024)
def squeezed(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def changes_on_saving(name: str) -> bool:
    """Such a field says nothing new about the notes of its file that stayed the same."""
    return bool(_CHANGED.fullmatch(squeezed(name)))


def own_dates(fields: Mapping[str, Any], read: Callable[[Any, str], datetime | None]) -> OwnDates:
    """The time of a record's last change counts only if it has no other."""
    found: dict[re.Pattern[str], datetime] = {}
    doubts = []
    for kind in (_WRITTEN, _HAPPENED, _CHANGED):
        for name, value in fields.items():
            is_wanted = not found if kind is _CHANGED else kind not in found
            if is_wanted and kind.fullmatch(squeezed(name)):
                try:
                    if time := read(value, name):
                        found[kind] = time
                except InvalidInput as error:
                    doubts.append(f"{name} is kept only as metadata: {error.message}")
    dates = {"dated": next(iter(found.values()), None), "occurred_at": found.get(_HAPPENED)}
    return OwnDates({name: time for name, time in dates.items() if time}, doubts)
