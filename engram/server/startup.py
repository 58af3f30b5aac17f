"""Runs a server: its private Neo4j if it needs one, and the web application."""

import errno
import ipaddress
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace

import uvicorn
from pydantic import SecretStr

from engram.credentials import Credentials
from engram.domain import limits
from engram.domain.errors import SetupError
from engram.local_neo4j import LocalNeo4j, ServerAddress
from engram.service.access.bootstrap import ensure_credentials
from engram.service.audit.upgrade import record_existing_states
from engram.service.runtime import Clock, Runtime, open_runtime, system_clock
from engram.service.settings import ServerSettings, Settings
from engram.store.database import PrivateDatabaseSettings

NEO4J_FOLDER = "neo4j"
DRAIN_SECONDS = 20
IDLE_SECONDS = 75
"""Longer than clients and proxies keep an idle connection, so that none sends into a closed one."""


@dataclass(frozen=True)
class Server:
    """Ready to take requests, which queue on its socket until `run` is awaited."""

    runtime: Runtime
    url: str
    credentials: Credentials | None
    listener: socket.socket
    http: uvicorn.Server

    @property
    def is_beyond_loopback(self) -> bool:
        return not ipaddress.ip_address(self.listener.getsockname()[0]).is_loopback

    async def run(self) -> None:
        await self.http.serve([self.listener])


@contextmanager
def with_database(settings: Settings) -> Iterator[Settings]:
    """Settings that name a running Neo4j: the outside one, or else the data folder's own."""
    if settings.database.uri:
        yield settings
        return
    with LocalNeo4j(settings.server.data_dir / NEO4J_FOLDER) as neo4j:
        yield connected_to(neo4j.address, settings)


def connected_to(private: ServerAddress, settings: Settings) -> Settings:
    database = PrivateDatabaseSettings(
        uri=private.uri,
        username=private.username,
        password=SecretStr(private.password),
        database=None,
        folder=settings.server.data_dir / NEO4J_FOLDER,
    )
    return replace(settings, database=database)


@asynccontextmanager
async def open_server(settings: Settings, clock: Clock = system_clock) -> AsyncIterator[Server]:
    async with open_runtime(settings, clock) as runtime:
        with listen(settings.server) as listener:
            url = _url_of(listener)
            await record_existing_states(runtime)
            credentials = await ensure_credentials(runtime, url)
            yield Server(runtime, url, credentials, listener, http_server(runtime))


def http_server(runtime: Runtime) -> uvicorn.Server:
    from engram.server.app import (
        create_app,  # Slow, so `engram serve` imports it while Neo4j starts.
    )

    config = uvicorn.Config(
        create_app(runtime),
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=limits.SOCKET_MESSAGE_BYTES,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    return uvicorn.Server(config)


def listen(settings: ServerSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(
                f"Port {settings.port} is in use. If Engram isn't running there already, "
                "choose another with --port."
            ) from None
        raise SetupError(
            f"Can't listen on {settings.host}, port {settings.port}: {error.strerror}. "
            "Choose another with --port or --host."
        ) from None
    # Connections inherit it. Without it, a small response can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
