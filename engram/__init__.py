"""Memory for AI agents that a team can trust."""

from engram.client.clients import AsyncEngram, Engram
from engram.domain.errors import EngramError

__all__ = ["AsyncEngram", "Engram", "EngramError"]
