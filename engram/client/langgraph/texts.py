"""Fits a chat message to what the server accepts, so that no pasted text fails a graph."""

import re

from engram.domain import limits

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(message: str) -> str:
    return _UNSTORABLE.sub(" ", message)


def as_query(message: str) -> str:
    """It is empty if the message is blank."""
    return storable(message).strip()[: limits.CONTENT_CHARS]
