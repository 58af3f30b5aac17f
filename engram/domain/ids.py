"""Opaque, prefixed ids."""

import re
import secrets
import time

_ID = re.compile(r"[a-z]{3}_[0-9a-f]{24}")
_SHORT_ID = re.compile(r"m[0-9a-f]{7}")


def new_id(prefix: str) -> str:
    """Later ids sort after earlier ones, which orders the memories of one batch."""
    return f"{prefix}_{time.time_ns():016x}{secrets.token_hex(4)}"


def new_salt() -> str:
    return secrets.token_hex(16)


def is_id(value: object) -> bool:
    return isinstance(value, str) and _ID.fullmatch(value) is not None


def short_id(memory_id: str) -> str:
    """For a model to read and repeat. It is the id's random end, so two seldom share one."""
    return f"m{memory_id[-7:]}"


def is_short_id(value: str) -> bool:
    return _SHORT_ID.fullmatch(value) is not None


def ending_of(short_id: str) -> str:
    return short_id.removeprefix("m")
