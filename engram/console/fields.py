"""What a browser sent in a form or a query string."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from typing import Any

from starlette.datastructures import ImmutableMultiDict

from engram.console import error_messages
from engram.domain.errors import EngramError
from engram.domain.values import parser_for

_DATE = parser_for("date", date)
_PROSE = ("title", "content", "reason", "description")


@dataclass(frozen=True)
class Fields:
    """Values are text, typed `Any` because the operation that gets them parses them."""

    sent: ImmutableMultiDict[str, Any] = field(default_factory=ImmutableMultiDict)

    def __getitem__(self, name: str) -> Any:
        return with_line_feeds(str(self.sent.get(name, "")))

    def all(self, name: str) -> list[Any]:
        return [str(value) for value in self.sent.getlist(name) if value]

    def filled(self, *names: str) -> dict[str, Any]:
        return {name: self[name] for name in names if self[name]}

    def is_as_shown(self, name: str) -> bool:
        """Whether a field still has the value with which `forms.shown` says that it began."""
        return f"shown.{name}" in self.sent and self[name] == self[f"shown.{name}"]

    def is_toggled(self, name: str, option: str = "on") -> bool:
        """Whether a box that `forms.shown` recorded has been ticked or unticked."""
        return (option in self.all(name)) != (option in self.all(f"ticked.{name}"))

    def typed_texts(self) -> list[str]:
        """What a person would hate to type again."""
        return [self[name] for name in _PROSE if self[name] and not self.is_as_shown(name)]

    def days(self) -> tuple[datetime | None, datetime | None]:
        """From the start of the day `from` to the end of the day `to`."""
        return self._on_day("from", time.min), self._on_day("to", time.max)

    def _on_day(self, name: str, at: time) -> datetime | None:
        return datetime.combine(_DATE(self[name]), at, UTC) if self[name] else None


@dataclass(frozen=True)
class Form:
    """One form of a page. After it has failed, it shows what was typed instead of `initial`.

    A field that was left as shown follows `initial`, which someone else may have changed since.
    """

    action: str
    key: str = ""
    """Tells apart the forms of a list."""
    initial: Mapping[str, Any] = field(default_factory=dict)
    typed: Fields | None = None
    error: EngramError | None = None

    def id(self, name: str) -> str:
        return "-".join(filter(None, (self.action, self.key, name)))

    def value(self, name: str) -> Any:
        if self.typed and not self.typed.is_as_shown(name):
            return self.typed[name]
        value = self.initial.get(name)
        return "" if value is None else value

    def is_checked(self, name: str, option: str = "") -> bool:
        is_tracked = self.typed and f"ticked.{name}" in self.typed.sent
        if self.typed and (not is_tracked or self.typed.is_toggled(name, option or "on")):
            return (option or "on") in self.typed.all(name)
        return option in self.initial.get(name, ()) if option else bool(self.initial.get(name))

    def problem(self, name: str) -> str | None:
        if self.error and (self.error.field or "").partition(".")[0] == name:
            return error_messages.problem(self.error)
        return None


def with_line_feeds(text: str) -> str:
    """Browsers send every line break as CRLF."""
    return text.replace("\r\n", "\n").replace("\r", "\n")
