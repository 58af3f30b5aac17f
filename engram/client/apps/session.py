"""What a hook keeps between the events of a session. It holds ids, and no memory's text."""

import json
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

_KEPT_SECONDS = 30 * 24 * 3600


class Session(TypedDict):
    given: list[str] | None
    """The memories that the model has. None until it has been given the rules."""
    folder: str | None
    product: str | None
    knows_of_failure: bool
    learned_turns: int


class Sessions:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "app-sessions"
        self._notice = self._folder / "notice.txt"

    def load(self, id: str) -> Session:
        session = Session(
            given=None, folder=None, product=None, knows_of_failure=False, learned_turns=0
        )
        with suppress(OSError, ValueError):
            session.update(json.loads(self._file_of(id).read_bytes()))
        return session

    def save(self, id: str, session: Session) -> None:
        if id:  # Sessions without one can't be told apart.
            self._write(self._file_of(id), json.dumps(session))

    def delete_old(self) -> None:
        for file in self._folder.glob("*.json"):
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                file.unlink()

    def leave_notice(self, text: str) -> None:
        """For the start of the next session, from work that nobody was watching."""
        self._write(self._notice, text)

    def take_notice(self) -> str:
        if not self._notice.exists():
            return ""
        text = self._notice.read_text(encoding="utf-8")
        self._notice.unlink()
        return text

    def _file_of(self, id: str) -> Path:
        name = re.sub(r"[^\w-]", "_", id, flags=re.ASCII)[-100:]
        return self._folder / f"{name}.json"

    def _write(self, file: Path, text: str) -> None:
        self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        file.write_text(text, encoding="utf-8")
