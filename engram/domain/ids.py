"""Opaque, prefixed ids."""

import re
import secrets
import time

_ID = re.compile(r"[a-z]{3}_[0-9a-f]{24}")


def new_id(prefix: str) -> str:
    """Later ids sort after earlier ones, which orders the memories of one batch."""
    return f"{prefix}_{time.time_ns():016x}{secrets.token_hex(4)}"


def new_salt() -> str:
    return secrets.token_hex(16)


def is_id(value: object) -> bool:
    return isinstance(value, str) and _ID.fullmatch(value) is not None
