"""Finds the server's address and the key to send it. A hook uses this, so it imports little."""

import os
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from engram.credentials import Credentials, default_data_dir
from engram.domain.errors import EngramError, ErrorCode, InvalidInput, Unauthenticated

DEFAULT_URL = "http://127.0.0.1:8765"
HOW_TO_START = "Start one with `engram serve`, or name another with ENGRAM_URL and ENGRAM_KEY."


class Unreachable(EngramError):
    """No Engram server answered."""

    code = ErrorCode.UNREACHABLE
    retryable = True


class Server(NamedTuple):
    url: str
    key: str


def find_server(
    url: str | None, key: str | None, data_dir: Path | None, *, as_owner: bool = False
) -> Server:
    url = url or os.environ.get("ENGRAM_URL")
    key = key or os.environ.get("ENGRAM_KEY")
    local = None if url and key else Credentials.read(data_dir or default_data_dir())
    address = _address(url or (local.url if local else DEFAULT_URL))
    if key:
        return Server(address, _sendable(key))
    # The local keys go to the local server alone.
    if local and _address(local.url) == address.replace("//localhost:", "//127.0.0.1:"):
        return Server(local.url, local.owner_key if as_owner else local.agent_key)
    if url:
        raise Unauthenticated(f"There is no key for {address}. Give one, or set ENGRAM_KEY.")
    raise Unreachable(f"No Engram server has run with this data folder. {HOW_TO_START}")


def is_loopback(url: str) -> bool:
    host = (urlsplit(url).hostname or "").removesuffix(".")
    try:
        address = ip_address(host.removeprefix("::ffff:"))
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def key_in(file: Path | None) -> str | None:
    """An app's settings name a file, so that the key is neither committed nor on a command line."""
    try:
        key = file.read_text(encoding="utf-8-sig", errors="replace").strip() if file else None
    except OSError as error:
        raise Unauthenticated(f"The key file {file} can't be read: {error.strerror}.") from None
    if key == "":
        raise Unauthenticated(f"The key file {file} is empty.")
    return key


def _address(url: str) -> str:
    address = url.strip().rstrip("/").removesuffix("/graphql")
    try:
        parts = urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return address
    except ValueError:
        pass
    raise InvalidInput(f"url: must be an address such as {DEFAULT_URL}", field="url")


def _sendable(key: str) -> str:
    if not (key := key.strip()).isascii() or not key.isprintable():
        raise Unauthenticated("The key has characters that no key has.")
    return key
