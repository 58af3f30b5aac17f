"""The server's address and the key to send it."""

from dataclasses import dataclass, field
from pathlib import Path

from engram.client.transport.locating import DEFAULT_URL, Unreachable, find_server, is_loopback

__all__ = ["DEFAULT_URL", "Connection", "Unreachable", "locate"]


@dataclass(frozen=True)
class Connection:
    url: str
    key: str = field(repr=False)

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"}

    @property
    def is_loopback(self) -> bool:
        """A proxy could not reach such a server, and would be sent the key."""
        return is_loopback(self.url)


def locate(
    url: str | None = None,
    key: str | None = None,
    data_dir: Path | None = None,
    *,
    as_owner: bool = False,
) -> Connection:
    """What was given, or else the environment's, or else the local server's credentials.

    A program gets the local agent's key, so that its writes are reviewed as an agent's.
    """
    return Connection(*find_server(url, key, data_dir, as_owner=as_owner))
