"""Refuses writes while the private Neo4j's disk still has room, because a full one stops it."""

import shutil

from engram.domain.errors import DiskFull
from engram.service.settings import Settings
from engram.store.settings import PrivateDatabaseSettings

_MEGABYTE = 10**6
_USUAL_RESERVE = 256 * _MEGABYTE
_LAST_RESERVE = 2 * _MEGABYTE


def require_room(settings: Settings, *, urgent: bool = False) -> None:
    """What is small and can't wait, such as revoking a key, may use the reserve."""
    if not isinstance(settings.database, PrivateDatabaseSettings):
        return
    total, _, free = shutil.disk_usage(settings.database.folder)
    chosen = settings.server.disk_reserve_mb
    reserve = min(_USUAL_RESERVE, total // 5) if chosen is None else chosen * _MEGABYTE
    if free < (min(reserve, _LAST_RESERVE) if urgent else reserve):
        raise DiskFull(
            f"The server's disk has {free // _MEGABYTE:,} MB free, and writes need "
            f"{reserve // _MEGABYTE:,} MB. This was not stored. Try again once there is room."
        )


def has_room(settings: Settings) -> bool:
    try:
        require_room(settings)
    except DiskFull:
        return False
    return True
