"""Serves the schema over HTTP."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.websockets import WebSocket
from strawberry.asgi import GraphQL

from engram.api.authentication import caller_of
from engram.api.failures import public
from engram.api.graphql.context import Context
from engram.api.graphql.schema import schema
from engram.domain.errors import DatabaseUnavailable, RateLimited, Unauthenticated

# Proxies and retrying clients act on these without reading the body.
_HTTP_STATUS = {
    error.code.value: error.http_status
    for error in (Unauthenticated, RateLimited, DatabaseUnavailable)
}


class View(GraphQL[Context, None]):
    async def get_context(
        self, request: Request | WebSocket, response: Response | WebSocket
    ) -> Context:
        try:
            return Context(await caller_of(request))
        except Exception as error:
            return Context(public(error))

    def create_response(self, response_data: Any, sub_response: Response) -> Response:
        for error in response_data.get("errors", ()):
            extensions = error["extensions"]
            sub_response.status_code = _HTTP_STATUS.get(extensions["code"], 200)
            if "retryAfter" in extensions:
                sub_response.headers["Retry-After"] = str(extensions["retryAfter"])
        return super().create_response(response_data, sub_response)


routes = [Route("/graphql", View(schema, allow_queries_via_get=False))]
