"""Carries GraphQL requests over HTTP, and repeats those that may be repeated."""

import time
from abc import ABC, abstractmethod

import httpx2

from engram.client.connection import HOW_TO_START, Connection, Unreachable
from engram.client.wire import Json, Request, answer_in, data_in
from engram.domain.errors import EngramError, RateLimited

FIRST_PAUSE_SECONDS = 0.2
LONGEST_PAUSE_SECONDS = 30


class _Http(ABC):
    def __init__(self, connection: Connection, retries: int) -> None:
        self._url = f"{connection.url}/graphql"
        self._headers = connection.headers | {"Content-Type": "application/json"}
        self._retries = retries

    async def __call__(self, request: Request) -> Json:
        for attempt in range(self._retries):
            try:
                return await self._send(request)
            except EngramError as error:
                pause = getattr(error, "retry_after", FIRST_PAUSE_SECONDS * 2**attempt)
                is_safe = _never_ran(error) or (error.retryable and request.repeatable)
                if not is_safe or pause > LONGEST_PAUSE_SECONDS:
                    raise
                await self._sleep(pause)
        return await self._send(request)

    async def _send(self, request: Request) -> Json:
        try:
            response = await self._post(request.body())
        except httpx2.ConnectError as error:
            raise Unreachable(f"No server answers at {self._url}. {HOW_TO_START}") from error
        except httpx2.TransportError as error:
            raise Unreachable(f"{self._url} gave no answer: {type(error).__name__}.") from error
        return data_in(answer_in(response.status_code, response.content))

    @abstractmethod
    async def _post(self, body: bytes) -> httpx2.Response: ...

    @abstractmethod
    async def _sleep(self, seconds: float) -> None: ...


class BlockingHttp(_Http):
    """Its coroutines block and never suspend, so they need no event loop."""

    def __init__(self, connection: Connection, retries: int, timeout: float) -> None:
        super().__init__(connection, retries)
        self.http = httpx2.Client(timeout=timeout)

    async def _post(self, body: bytes) -> httpx2.Response:
        return self.http.post(self._url, content=body, headers=self._headers)

    async def _sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251


class AsyncHttp(_Http):
    def __init__(self, connection: Connection, retries: int, timeout: float) -> None:
        super().__init__(connection, retries)
        self.http = httpx2.AsyncClient(timeout=timeout)

    async def _post(self, body: bytes) -> httpx2.Response:
        return await self.http.post(self._url, content=body, headers=self._headers)

    async def _sleep(self, seconds: float) -> None:
        import asyncio  # Here, because the command line starts sooner without it.

        await asyncio.sleep(seconds)


def _never_ran(error: EngramError) -> bool:
    return isinstance(error, RateLimited) or isinstance(error.__cause__, httpx2.ConnectError)
