"""Tells OAuth clients, such as MCP's, where to get an access token (RFC 9728)."""

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from engram.api.authentication import RESOURCE_PATHS, own_url, runtime_of
from engram.providers.identity import SCOPES

METADATA_PATH = "/.well-known/oauth-protected-resource"


async def metadata(request: Request) -> JSONResponse:
    if not (provider := runtime_of(request).identity_provider):
        raise HTTPException(404)
    return JSONResponse(
        {
            "resource": own_url(request) + request.url.path.removeprefix(METADATA_PATH),
            "resource_name": "Engram",
            "authorization_servers": [provider.settings.issuer],
            "scopes_supported": SCOPES,
            "bearer_methods_supported": ["header"],
        }
    )


class Challenge:
    """Has every 401 point to the metadata."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_challenge(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] == 401:
                path = scope["path"] if scope["path"] in RESOURCE_PATHS else ""
                address = own_url(HTTPConnection(scope)) + METADATA_PATH + path
                challenge = f'Bearer resource_metadata="{address}"'
                MutableHeaders(scope=message)["WWW-Authenticate"] = challenge
            await send(message)

        await self._app(scope, receive, send_with_challenge)


routes = [Route(METADATA_PATH + path, metadata) for path in RESOURCE_PATHS]
