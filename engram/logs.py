"""The server's log: one JSON object to a line, and never a memory's text or a key."""

import json
import logging
import traceback
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, datetime

_DISCREET_LOGGERS = ("engram", "uvicorn")


@dataclass
class RequestInfo:
    """What is known about the request being served. Every line logged meanwhile carries it."""

    request_id: str | None = None
    workspace_id: str | None = None
    key_id: str | None = None
    error: str | None = None
    operations: set[str] = field(default_factory=set)


current_request: ContextVar[RequestInfo] = ContextVar("trail")


def request_info() -> RequestInfo:
    """Outside a request, what is noted on it goes nowhere."""
    return current_request.get(RequestInfo())


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("engram").setLevel(level.upper())
    logging.captureWarnings(True)


class JsonFormatter(logging.Formatter):
    """Libraries and exceptions quote their input, so it says only where those spoke."""

    def format(self, record: logging.LogRecord) -> str:
        is_discreet = record.name.partition(".")[0] in _DISCREET_LOGGERS
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage() if is_discreet else f"{record.pathname}:{record.lineno}",
            **getattr(record, "details", {}),
            **{name: value for name, value in vars(request_info()).items() if value},
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["exception"] = type(error).__qualname__
            line["traceback"] = [
                f"{frame.filename}:{frame.lineno} in {frame.name}"
                for frame in traceback.extract_tb(error.__traceback__)
            ]
        return json.dumps(line, default=sorted)
