"""The two clients."""

from copy import copy
from typing import Self

from engram.client.agent import AgentMemory, AsyncAgentMemory
from engram.client.connection import locate
from engram.client.end_users import Narrowing
from engram.client.function_calling import ApiWithTools
from engram.client.transport.calls import Blocking, finish
from engram.client.transport.http import Http, McpEndpoint

RETRIES = 3
TIMEOUT_SECONDS = 300  # Learning may wait for a slow model three times.


class _Client(ApiWithTools):
    _http: Http

    def user(self, user: str) -> Self:
        """This client, narrowed to one end user: it reads what is shared and what is theirs, and
        all that it writes is theirs. It costs no request, and needs no closing."""
        narrowed = copy(self)
        vars(narrowed).pop("_twin", None)  # A blocking client's twin holds the wide transport.
        narrowed._transport = narrowed._http = self._http.narrowed_to(user)
        narrowed._narrowing = Narrowing(user=user)
        return narrowed

    def mcp_endpoint(self) -> McpEndpoint:
        """What an MCP client needs to use the tools with this client's key and end user."""
        return self._http.mcp_endpoint()

    async def _close(self) -> None:
        if self._http.user is None:  # A narrowed client only borrows its connections.
            await self._http.aclose()


class Engram(_Client, Blocking):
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
        self._http = self._transport_class()(locate(url, key), retries, timeout)
        super().__init__(self._http)

    def _transport_class(self) -> type[Http]:
        from engram.client.transport.pooled import (
            BlockingHttp,  # Here, so that httpx2 loads only if needed.
        )

        return BlockingHttp

    def agent(self, name: str) -> AgentMemory:
        """One agent's own entries and facts."""
        return AgentMemory(self._http, name)

    def close(self) -> None:
        finish(self._close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()


class Unpooled(Engram):
    """For a command, which would spend longer loading httpx2 than on its few requests."""

    def _transport_class(self) -> type[Http]:
        return Http


class AsyncEngram(_Client):
    """`Engram` for asyncio: await its calls, and iterate with `async for`."""

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        retries: int = RETRIES,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        from engram.client.transport.pooled import AsyncHttp

        self._http = AsyncHttp(locate(url, key), retries, timeout)
        super().__init__(self._http)

    def agent(self, name: str) -> AsyncAgentMemory:
        """One agent's own entries and facts."""
        return AsyncAgentMemory(self._http, name)

    async def aclose(self) -> None:
        await self._close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *raised: object) -> None:
        await self.aclose()
