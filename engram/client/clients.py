"""The two clients."""

from typing import Self

from engram.client.api import Api
from engram.client.calls import Blocking
from engram.client.connection import locate

RETRIES = 3
TIMEOUT_SECONDS = 120


class Engram(Api, Blocking):
    """A client of one workspace. Threads may share it.

    Without arguments it uses ENGRAM_URL and ENGRAM_KEY, or else the local server's agent key.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        retries: int = RETRIES,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        from engram.client.transport import BlockingHttp

        self._http = BlockingHttp(locate(url, key), retries, timeout)
        super().__init__(self._http)

    def close(self) -> None:
        self._http.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()


class AsyncEngram(Api):
    """`Engram` for asyncio: await its calls, and iterate with `async for`."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        retries: int = RETRIES,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        from engram.client.transport import AsyncHttp

        self._http = AsyncHttp(locate(url, key), retries, timeout)
        super().__init__(self._http)

    async def aclose(self) -> None:
        await self._http.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *raised: object) -> None:
        await self.aclose()
