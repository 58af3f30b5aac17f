"""The clients' transports, which keep their connections open."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

import httpx2

from engram.client.connection import Connection
from engram.client.transport.http import Http, no_answer, not_sent

# A proxy may close a connection that is idle for five seconds, which a request must not race.
_POOL = httpx2.Limits(max_connections=100, keepalive_expiry=4)


class BlockingHttp(Http):
    def __init__(self, connection: Connection, retries: int, timeout: float) -> None:
        super().__init__(connection, retries, timeout)
        # Given a transport, httpx2 ignores the environment's proxies but not its certificates.
        direct = httpx2.HTTPTransport(limits=_POOL) if connection.is_loopback else None
        self._http = httpx2.Client(timeout=timeout, limits=_POOL, transport=direct)

    async def aclose(self) -> None:
        self._http.close()

    async def _post(self, body: bytes) -> tuple[int, bytes]:
        with _reaching(self._url):
            response = self._http.post(self._url, content=body, headers=self._headers)
        return response.status_code, response.content


class AsyncHttp(Http):
    def __init__(self, connection: Connection, retries: int, timeout: float) -> None:
        super().__init__(connection, retries, timeout)
        direct = httpx2.AsyncHTTPTransport(limits=_POOL) if connection.is_loopback else None
        self._http = httpx2.AsyncClient(timeout=timeout, limits=_POOL, transport=direct)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _post(self, body: bytes) -> tuple[int, bytes]:
        with _reaching(self._url):
            response = await self._http.post(self._url, content=body, headers=self._headers)
        return response.status_code, response.content

    async def _sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


@contextmanager
def _reaching(url: str) -> Iterator[None]:
    try:
        yield
    except httpx2.ConnectError as error:
        raise not_sent(url, error) from error
    except httpx2.TransportError as error:
        raise no_answer(url, error) from error
