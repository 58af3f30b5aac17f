"""Caches for a moment what each key stands for, which saves a burst of requests a query each.

A change of access is acknowledged `KEY_CACHE_TTL` later, and so holds on every server by then.
"""

from datetime import datetime, timedelta

from cachetools import LRUCache

from engram.domain.access.permissions import Actor, hash_secret

KEY_CACHE_TTL = timedelta(milliseconds=250)


class KeyCache:
    def __init__(self) -> None:
        self._actors: LRUCache[str, tuple[Actor, datetime]] = LRUCache(1000)

    def put(self, secret: str, actor: Actor, asked_at: datetime) -> None:
        """It runs from before the database was asked, since the answer may be that old."""
        self._actors[hash_secret(secret)] = (actor, asked_at)

    def get(self, secret: str, now: datetime) -> Actor | None:
        actor, asked_at = self._actors.get(hash_secret(secret), (None, now))
        return actor if asked_at <= now < asked_at + KEY_CACHE_TTL else None
