"""Another app's file, which is changed only once every change is known to work."""

import codecs
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from difflib import unified_diff
from pathlib import Path
from typing import TypeVar

from engram.domain.errors import SetupError

T = TypeVar("T")


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._saved = self._read()
        try:
            self._before = self._text = self._saved.decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeError:
            raise SetupError(f"{path} is not in UTF-8, so nothing was changed.") from None

    def parsed(self, parse: Callable[[str], T]) -> T:
        try:
            return parse(self._text)
        except (ValueError, TypeError, AttributeError) as error:
            problem = f"{self.path} can't be read ({error}), so nothing was changed."
            raise SetupError(problem) from None

    def change(self, edit: Callable[[str], str]) -> None:
        text = self.parsed(edit)
        self._text = (
            text if _holds_something(text) or _holds_something(self._before) else self._before
        )

    @property
    def is_changed(self) -> bool:
        return self._text != self._before

    def difference(self) -> Iterator[str]:
        """Without the lines around it, which may hold other servers' keys."""
        after = self._text if _holds_something(self._text) else ""
        lines = unified_diff(self._before.splitlines(), after.splitlines(), n=0, lineterm="")
        return (line for line in list(lines)[2:] if not line.startswith("@@"))

    def save(self) -> None:
        """It keeps its line endings, byte-order mark and permissions, and any link to it."""
        if self._read() != self._saved:
            raise SetupError(f"{self.path} has just been changed by another program. Try again.")
        if not _holds_something(self._text) and not self.path.is_symlink():
            self.path.unlink()
            return
        mark = codecs.BOM_UTF8 if self._saved.startswith(codecs.BOM_UTF8) else b""
        text = self._text.replace("\n", "\r\n") if b"\r\n" in self._saved else self._text
        target = self.path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=target.parent, delete=False) as draft:
            draft.write(mark + text.encode())
            draft.flush()
            os.fsync(draft.fileno())
        if target.exists():
            shutil.copymode(target, draft.name)
        Path(draft.name).replace(target)

    def _read(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""


def _holds_something(text: str) -> bool:
    return "".join(text.split()) not in ("", "{}")
