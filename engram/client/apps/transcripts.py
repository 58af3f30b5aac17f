"""Reads what the user and the assistant said from an app's record of a session.

No app promises its format, so whatever is not plainly a message is passed over: tool calls and
their output, thinking, and what the app or a hook added.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

_SPEAKERS = {"user": "User", "assistant": "Assistant", "gemini": "Assistant"}
_TEXT_PARTS = (None, "text", "input_text", "output_text")
_NOT_SPOKEN = ("isMeta", "isSidechain", "isCompactSummary")
_OWN_WORDS = re.compile(r"</?user_query>")
_ADDED = re.compile(
    r"<([a-z]+[_-][a-z_-]+)>.*?</\1>|\A# AGENTS\.md instructions.*", flags=re.DOTALL
)


class Message(NamedTuple):
    speaker: str
    text: str


def messages_in(transcript: str) -> Iterator[Message]:
    for record in _records(transcript):
        message = record.get("message") or record.get("payload") or record
        if not isinstance(message, dict) or any(map(record.get, _NOT_SPOKEN)):
            continue
        role = message.get("role") or record.get("role") or record.get("type")
        text = _ADDED.sub("", _OWN_WORDS.sub("", _text(message.get("content")))).strip()
        if text and (speaker := _SPEAKERS.get(str(role))):
            yield Message(speaker, text)


def _records(transcript: str) -> Iterator[dict[str, Any]]:
    """Gemini CLI may keep one document, and the others a line for each record."""
    for text in (transcript, *transcript.split("\n")):
        with suppress(ValueError):
            if isinstance(record := json.loads(text), dict):
                yield from (it for it in record.get("messages", [record]) if isinstance(it, dict))
                if text is transcript:
                    return


def _text(content: object) -> str:
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    parts = (it for it in content if isinstance(it, dict) and it.get("type") in _TEXT_PARTS)
    return "\n".join(_text(part.get("text")) for part in parts if not part.get("thought"))
