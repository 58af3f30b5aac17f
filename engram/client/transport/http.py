"""Carries GraphQL requests over HTTP, and repeats those that may be repeated."""

import time
import urllib.request
from copy import copy
from functools import cached_property
from http.client import HTTPException
from typing import Self, TypedDict
from urllib.error import HTTPError, URLError
from urllib.parse import quote

from engram.client.connection import Connection, Unreachable
from engram.client.transport.locating import HOW_TO_START
from engram.client.transport.wire import Json, Request, answer_in, data_in
from engram.domain.errors import EngramError, Forbidden, InvalidInput, OutcomeUnknown, RateLimited

FIRST_PAUSE_SECONDS = 0.2
LONGEST_PAUSE_SECONDS = 30
USER_HEADER = "Engram-User"


class McpEndpoint(TypedDict):
    url: str
    headers: dict[str, str]


class NotSent(Unreachable):
    """No connection was made, so the request can't have had any effect."""


def not_sent(url: str, cause: object) -> NotSent:
    return NotSent(f"No server answers at {url} ({cause}). {HOW_TO_START}")


def no_answer(url: str, cause: Exception) -> Unreachable:
    return Unreachable(f"The request to {url} got no answer ({type(cause).__name__}).")


class Http:
    """Blocks, and connects anew for each request."""

    def __init__(self, connection: Connection, retries: int, timeout: float) -> None:
        self._url = f"{connection.url}/graphql"
        self._mcp_url = f"{connection.url}/mcp"
        self._headers = connection.headers | {"Content-Type": "application/json"}
        self._is_loopback = connection.is_loopback
        self._retries = retries
        self._timeout = timeout
        self.user: str | None = None

    def narrowed_to(self, user: str) -> Self:
        """It shares this transport's connections."""
        if not isinstance(user, str) or not user.strip():
            raise InvalidInput("user: must be a text that is not empty", field="user")
        if self.user not in (None, user):
            raise Forbidden("This client acts for another user.", field="user")
        narrowed = copy(self)
        narrowed.user = user
        narrowed._headers = self._headers | {USER_HEADER: quote(user, errors="surrogatepass")}
        return narrowed

    def mcp_endpoint(self) -> McpEndpoint:
        headers = {name: it for name, it in self._headers.items() if name != "Content-Type"}
        return {"url": self._mcp_url, "headers": headers}

    async def __call__(self, request: Request) -> Json:
        for attempt in range(self._retries):
            try:
                return await self._send(request)
            except EngramError as error:
                pause = getattr(error, "retry_after", FIRST_PAUSE_SECONDS * 2**attempt)
                never_ran = isinstance(error, NotSent | RateLimited)
                may_pass = error.retryable or isinstance(error, OutcomeUnknown)
                is_safe = never_ran or (may_pass and request.repeatable)
                if not is_safe or pause > LONGEST_PAUSE_SECONDS:
                    raise
                await self._sleep(pause)
        return await self._send(request)

    async def aclose(self) -> None:
        """Nothing is kept open."""

    async def _send(self, request: Request) -> Json:
        return data_in(answer_in(*await self._post(request.body())))

    async def _post(self, body: bytes) -> tuple[int, bytes]:
        return _post_once(self._opener, self._url, self._headers, body, self._timeout)

    async def _sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    @cached_property
    def _opener(self) -> urllib.request.OpenerDirector:
        proxies = {} if self._is_loopback else urllib.request.getproxies()
        return urllib.request.build_opener(urllib.request.ProxyHandler(proxies))


def _post_once(
    opener: urllib.request.OpenerDirector,
    url: str,
    headers: dict[str, str],
    body: bytes,
    timeout: float,
) -> tuple[int, bytes]:
    request = urllib.request.Request(url, body)
    for name, value in headers.items():
        request.add_unredirected_header(name, value)  # A redirect must not take the key along.
    try:
        with opener.open(request, timeout=timeout) as response:
            return response.status, response.read()
    except HTTPError as refusal:
        with refusal:
            return refusal.code, refusal.read()
    except URLError as error:
        raise not_sent(url, error.reason) from error
    except (OSError, HTTPException) as error:
        raise no_answer(url, error) from error
