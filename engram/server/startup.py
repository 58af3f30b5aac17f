"""Gets a server ready: its runtime, its credentials and the web application."""

import asyncio
import ipaddress
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import uvicorn

from engram.credentials import Credentials
from engram.domain import limits
from engram.server.app import create_app
from engram.server.listener import listen, url_of
from engram.service.access.bootstrap import ensure_credentials
from engram.service.audit.upgrade import record_existing_states
from engram.service.runtime import Clock, Runtime, open_runtime, system_clock
from engram.service.settings import Settings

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


@asynccontextmanager
async def open_server(
    settings: Settings, clock: Clock = system_clock, warmed_up: asyncio.Event | None = None
) -> AsyncIterator[Server]:
    async with open_runtime(settings, clock) as runtime:
        with listen(settings.server) as listener:
            url = url_of(listener)
            await record_existing_states(runtime)
            credentials = await ensure_credentials(runtime, url)
            yield Server(runtime, url, credentials, listener, http_server(runtime, warmed_up))


def http_server(runtime: Runtime, warmed_up: asyncio.Event | None = None) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(runtime, warmed_up),
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=limits.SOCKET_MESSAGE_BYTES,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    return uvicorn.Server(config)
