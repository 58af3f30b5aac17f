"""Serves the schema over HTTP and WebSockets."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from cross_web import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.subscriptions import GRAPHQL_TRANSPORT_WS_PROTOCOL

from engram.api.authentication import caller_of
from engram.api.bodies import json_in
from engram.api.failures import headers_for, public
from engram.api.graphql import graphiql
from engram.api.graphql.request_context import Context, Socket
from engram.api.graphql.schema import as_graphql_error, schema
from engram.domain import limits
from engram.domain.errors import (
    DatabaseUnavailable,
    DiskFull,
    EngramError,
    InvalidInput,
    RateLimited,
    Unauthenticated,
    WorkspaceBusy,
)

# Proxies and retrying clients act on these without reading the body. OUTCOME_UNKNOWN is not among
# them, since they would send that write again.
_HTTP_STATUS = {
    error.code.value: error.http_status
    for error in (Unauthenticated, RateLimited, DatabaseUnavailable, DiskFull, WorkspaceBusy)
}


class HttpView(GraphQL[Context, None]):
    async def run(self, request: Request) -> Response:  # type: ignore[override]
        try:
            return await super().run(request)
        except HTTPException as error:
            return _refusal(InvalidInput(error.reason))
        except EngramError as error:
            return _refusal(error)
        except ClientDisconnect:
            return _refusal(InvalidInput("The request was cut off."))

    async def get_context(self, request: Request | WebSocket, response: object) -> Context:
        try:
            return Context(await caller_of(request))
        except Unauthenticated as error:
            # Without a key one can ask for the schema, which takes only a short request.
            length = request.headers.get("content-length")
            if length is None or int(length) > limits.ANONYMOUS_BODY_BYTES:
                raise
            return Context(error)
        except Exception as error:
            raise public(error) from None

    def decode_json(self, data: str | bytes) -> object:
        decoded = json_in(data.encode() if isinstance(data, str) else data)
        if not isinstance(decoded, dict):
            raise InvalidInput('The request must be one JSON object, such as {"query": "..."}.')
        return decoded

    def create_response(self, response_data: Any, sub_response: Response) -> Response:
        for error in response_data.get("errors", ()):
            extensions = error["extensions"]
            sub_response.status_code = _HTTP_STATUS.get(extensions["code"], 200)
            if "retryAfter" in extensions:
                sub_response.headers["Retry-After"] = str(extensions["retryAfter"])
        return super().create_response(response_data, sub_response)


class SocketView(GraphQL[Socket, None]):
    async def get_context(self, request: Request | WebSocket, response: object) -> Socket:
        return Socket(request)

    async def on_ws_connect(self, context: Socket) -> dict[str, object]:
        try:
            await context.sign_in()
        except Unauthenticated as error:
            public(error)
            raise ConnectionRejectionError from None
        except EngramError:
            pass  # Its operations will meet this too, and can say when to try again.
        return {}


def routes(cors_origins: Sequence[str]) -> list[BaseRoute]:
    sockets = SocketView(
        schema,
        subscription_protocols=[GRAPHQL_TRANSPORT_WS_PROTOCOL],
        connection_init_wait_timeout=timedelta(seconds=10),
        max_subscriptions_per_connection=limits.SOCKET_OPERATIONS,
        allowed_origins=cors_origins,
    )
    return [
        Route("/graphql", HttpView(schema, subscription_protocols=()), methods=["POST"]),
        WebSocketRoute("/graphql", sockets),
        *graphiql.routes,
    ]


def _refusal(error: EngramError) -> Response:
    body = {"data": None, "errors": [as_graphql_error(error).formatted]}
    return JSONResponse(body, error.http_status, headers_for(error))
