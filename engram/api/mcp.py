"""Serves MCP over streamable HTTP. It keeps no sessions, so any process can take any request."""

import json
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import HTTPConnection
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from engram.api.authentication import caller_of
from engram.api.graphql.request_context import Context
from engram.api.graphql.schema import schema
from engram.client.api import Api
from engram.client.mcp import create_server
from engram.client.tools.tool import ToolOptions
from engram.client.transport.wire import Json, Request, data_in
from engram.service.gate import Caller


class Endpoint:
    """It checks no Host or Origin, because a foreign page has no key, and no cookie counts here."""

    def __init__(self) -> None:
        server = create_server(lambda request: (request.state.api, request.state.options))
        self._manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        self.route = Route("/mcp", self)

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope)
        connection.state.api = Api(partial(_execute, await caller_of(connection)))
        asked: Mapping[str, Any] = connection.query_params
        connection.state.options = ToolOptions(asked.get("tools", "all"), asked.get("product"))
        await self._manager.handle_request(scope, receive, send)


async def _execute(caller: Caller, request: Request) -> Json:
    """The client's transport, with no network in between."""
    variables = json.loads(request.body())["variables"]
    result = await schema.execute(request.document, variables, Context(caller))
    errors = [error.formatted for error in result.errors or ()]
    return data_in({"data": result.data, "errors": errors})
