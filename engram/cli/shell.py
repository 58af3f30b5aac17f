"""Commands for the user to paste into their own shell."""

import re
import shlex
import sys
from collections.abc import Iterable

WINDOWS = sys.platform == "win32"
_PLAIN_ON_WINDOWS = re.compile(r"[\w+=:./\\-]+")


def command_line(words: Iterable[str], *, windows: bool = WINDOWS) -> str:
    if not windows:
        return shlex.join(words)
    # Both cmd and PowerShell read double quotes. `list2cmdline` would leave `&` and `(` bare.
    return " ".join(word if _PLAIN_ON_WINDOWS.fullmatch(word) else f'"{word}"' for word in words)


def set_variable(name: str, value: str, *, windows: bool = WINDOWS) -> str:
    """On Windows it is for PowerShell."""
    if not windows:
        return f"export {name}={shlex.quote(value)}"
    escaped = value.replace("'", "''")
    return f"$env:{name} = '{escaped}'"
