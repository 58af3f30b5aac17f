"""Plays a coding app: sends a hook the payloads that the app documents, and reads its answers."""

import io
import json
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from engram.__main__ import main

_NAMES = {
    "claude-code": ("SessionStart", "UserPromptSubmit", None, "SessionEnd"),
    "codex": ("SessionStart", "UserPromptSubmit", None, "SessionEnd"),
    "cursor": ("sessionStart", "beforeSubmitPrompt", "preCompact", "sessionEnd"),
    "gemini-cli": ("SessionStart", "BeforeAgent", "PreCompress", "SessionEnd"),
    "vscode": ("SessionStart", "UserPromptSubmit", "PreCompact", None),
}
WITH_HOOKS = list(_NAMES)


class Told(NamedTuple):
    model: str = ""
    user: str = ""


class CodingApp:
    def __init__(self, name, *options, session="3f2a-77"):
        self.name, self.options, self.session = name, options, session
        self._start, self._prompt, self._compaction, self._end = _NAMES[name]

    def start(self, source="startup"):
        return self.send(self._start, source=source)

    def prompt(self, text):
        return self.send(self._prompt, prompt=text)

    def compact(self):
        if self._compaction is None:
            return self.start("compact")
        return self.send(self._compaction, trigger="auto")

    def end(self, transcript):
        return self.send(self._end, reason="other", transcript_path=str(transcript))

    def payload(self, event, **fields):
        folder = str(Path.cwd())
        if self.name == "cursor":
            common = {"conversation_id": self.session, "generation_id": "g1", "model": "auto"}
            common |= {"hook_event_name": event, "workspace_roots": [folder], "user_email": None}
        elif self.name == "vscode":
            common = {"sessionId": self.session, "hookEventName": event, "cwd": folder}
        else:
            common = {"session_id": self.session, "hook_event_name": event, "cwd": folder}
        return json.dumps(common | {"transcript_path": None} | fields).encode()

    def send(self, event, **fields):
        printed = run_hook(self.payload(event, **fields), self.name, *self.options)
        if not printed:
            return Told()
        answer = json.loads(printed)
        if self.name == "cursor":
            assert answer["continue"] is True
            model, _, user = answer["additional_context"].partition("Tell the user: ")
            return Told(model, user)
        assert answer.keys() <= {"hookSpecificOutput", "systemMessage"}
        specific = answer.get("hookSpecificOutput", {"hookEventName": event})
        assert specific["hookEventName"] == event
        return Told(specific.get("additionalContext", ""), answer.get("systemMessage", ""))


def run_hook(payload, *arguments):
    out, stdin = io.StringIO(), io.TextIOWrapper(io.BytesIO(payload))
    with (
        patch.multiple("sys", argv=["engram", "hook", *arguments], stdin=stdin),
        redirect_stdout(out),
    ):
        main()
    return out.getvalue()
