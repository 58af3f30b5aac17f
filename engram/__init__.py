"""Memory for AI agents that a team can trust."""

from importlib import import_module
from typing import TYPE_CHECKING

from engram.domain.errors import EngramError

__all__ = ["AsyncEngram", "Engram", "EngramError"]

if TYPE_CHECKING:
    from engram.client.clients import AsyncEngram, Engram
else:

    def __getattr__(name):
        """The clients load on first use, since a hook has no time for them."""
        if name not in __all__:
            raise AttributeError(f"module 'engram' has no attribute {name!r}")
        return getattr(import_module("engram.client.clients"), name)

    def __dir__():
        return sorted({*globals(), *__all__})
