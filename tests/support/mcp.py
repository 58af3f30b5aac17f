"""Talks to Engram with the MCP SDK's own client, from tests that aren't async."""

import re
import sys
from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.api import Refused


class Session:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def __call__(self, tool, /, **arguments):
        """Return the tool's text, or raise `Refused`."""
        result = self._portal.call(self._client.call_tool, tool, arguments)
        [content] = result.content
        if result.is_error:
            raise Refused(*re.fullmatch(r"(?s)Error (\w+): (.*)", content.text).groups())
        return content.text


@contextmanager
def _session(connecting):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connecting) as client:
        yield Session(portal, client)


def over_http(api, mode="auto", query=""):
    url = f"{api.url}/mcp?{query}"

    @asynccontextmanager
    async def connecting():
        async with (
            httpx2.AsyncClient(headers=api.headers, timeout=120) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            yield client

    return _session(connecting())


def over_stdio(env, command=sys.executable, args=("-m", "engram", "mcp")):
    return _session(Client(StdioServerParameters(command=command, args=list(args), env=env)))
