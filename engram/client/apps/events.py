"""What each app sends to a hook, and the answer that it expects."""

import json
import re
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from engram.domain.errors import InvalidInput

OUTPUT_BYTES = 9_800
"""Past 10,000, Claude Code, Codex and Cursor show the model only the start of a hook's text."""


class Moment(Enum):
    START = auto()
    PROMPT = auto()
    COMPACTION = auto()
    END = auto()


START, PROMPT, COMPACTION, END = Moment
# Claude Code and Codex start a session again after a compaction. The others only announce one.
EVENTS = {
    "claude-code": {"SessionStart": START, "UserPromptSubmit": PROMPT, "SessionEnd": END},
    "codex": {"SessionStart": START, "UserPromptSubmit": PROMPT, "SessionEnd": END},
    "cursor": {
        "sessionStart": START,
        "beforeSubmitPrompt": PROMPT,
        "preCompact": COMPACTION,
        "sessionEnd": END,
    },
    "gemini-cli": {
        "SessionStart": START,
        "BeforeAgent": PROMPT,
        "PreCompress": COMPACTION,
        "SessionEnd": END,
    },
    "vscode": {"SessionStart": START, "UserPromptSubmit": PROMPT, "PreCompact": COMPACTION},
}


class Event(NamedTuple):
    app: str
    name: str
    session: str
    folder: Path
    prompt: str
    transcript: str
    lost_history: bool

    @property
    def moment(self) -> Moment | None:
        """None for another app's event: Cursor also runs the hooks of Claude Code."""
        return EVENTS[self.app].get(self.name)


def read(app: str, payload: bytes) -> Event:
    try:
        fields = json.loads(payload)
        name = _text(fields, "hook_event_name", "hookEventName")
        [root, *_] = fields.get("workspace_roots") or [_text(fields, "cwd")]
        # Cursor writes C:\code as /c:/code.
        folder = Path(re.sub(r"^/(?=\w:/)", "", root)).absolute()
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InvalidInput("Standard input is not a hook's event in JSON.") from None
    return Event(
        app=app,
        name=name,
        session=_text(fields, "conversation_id", "session_id", "sessionId"),
        folder=folder,
        prompt=_text(fields, "prompt"),
        transcript=_text(fields, "transcript_path"),
        lost_history=EVENTS[app].get(name) is COMPACTION
        or _text(fields, "source") in ("compact", "clear"),
    )


def reply(event: Event, for_model: str, for_user: str) -> str:
    """Empty if there is nothing to say."""
    answer: dict[str, Any] = {}
    if event.app == "cursor":  # It shows a hook's message only for a prompt that is blocked.
        told = f"Tell the user: {for_user}" if for_user else ""
        if text := "\n".join(filter(None, (for_model, told))):
            answer = {"continue": True, "additional_context": text}
    else:
        if for_model:
            context = {"hookEventName": event.name, "additionalContext": for_model}
            answer["hookSpecificOutput"] = context
        if for_user:
            answer["systemMessage"] = for_user
    return json.dumps(answer) if answer else ""


def _text(fields: dict[str, Any], *names: str) -> str:
    """The first that is there. Half of a surrogate pair, as in a cut emoji, becomes a `?`."""
    found = next((it for name in names if (it := fields.get(name)) and isinstance(it, str)), "")
    return found.encode(errors="replace").decode()
