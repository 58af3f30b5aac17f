"""Serves MCP over streamable HTTP. It keeps no sessions, so any process can take any request."""

import json
from collections.abc import Collection, Mapping
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request as HttpRequest
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from engram.api.authentication import caller_of
from engram.api.bodies import body_of, require_bounded_json
from engram.api.graphql.request_context import Context
from engram.api.graphql.schema import schema
from engram.client.api import Api
from engram.client.mcp import create_server
from engram.client.tools.tool import ToolOptions
from engram.client.transport.http import USER_HEADER
from engram.client.transport.wire import Json, Request, data_in
from engram.domain import limits
from engram.domain.errors import Forbidden, InvalidInput
from engram.service.gate import Caller

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Endpoint:
    def __init__(self, cors_origins: Collection[str]) -> None:
        self._origins = cors_origins
        server = create_server(lambda request: (request.state.api, request.state.options))
        self._manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        self.route = Route("/mcp", self)

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HttpRequest(scope, receive)
        self._require_known_origin(connection)
        connection.state.api = Api(partial(_execute, await caller_of(connection)))
        asked: Mapping[str, Any] = connection.query_params
        if "user" in asked:  # Ignoring it would leave the caller wide.
            raise InvalidInput(f"user: send it in the header {USER_HEADER}", field="user")
        connection.state.options = ToolOptions(asked.get("tools", "all"), asked.get("product"))
        body = await body_of(connection, limits.MCP_BODY_BYTES)
        require_bounded_json(body, limits.MCP_JSON_MARKS)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        await self._manager.handle_request(scope, receive_again, send)

    def _require_known_origin(self, request: HttpRequest) -> None:
        """Only browsers send one. After DNS rebinding it equals the Host, so that proves nothing
        unless it names this machine."""
        origin, url = request.headers.get("origin"), request.url
        is_own = origin == f"{url.scheme}://{url.netloc}" and url.hostname in _LOOPBACK
        if not (origin is None or is_own or origin in self._origins or "*" in self._origins):
            raise Forbidden("ENGRAM_CORS_ORIGINS doesn't list this request's Origin.")


async def _execute(caller: Caller, request: Request) -> Json:
    """The client's transport, with no network in between."""
    variables = json.loads(request.body())["variables"]
    result = await schema.execute(request.document, variables, Context(caller))
    errors = [error.formatted for error in result.errors or ()]
    return data_in({"data": result.data, "errors": errors})
