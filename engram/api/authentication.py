"""Finds the caller of an HTTP request, and holds it to its rate limit."""

from collections.abc import Awaitable, Iterable, Mapping
from urllib.parse import unquote, unquote_to_bytes

from starlette.requests import HTTPConnection

from engram import logs
from engram.client.transport.http import USER_HEADER
from engram.domain.access.accounts import WORKSPACE_HEADER
from engram.domain.access.end_users import UserId
from engram.domain.errors import InvalidInput, Unauthenticated
from engram.domain.values import parser_for
from engram.service.access.access_tokens import authenticate
from engram.service.gate import Caller
from engram.service.runtime import Runtime

RESOURCE_PATHS = ("", "/mcp", "/graphql")
"""After the server's address, each names Engram as the audience of an access token."""

_user_id = parser_for("user", UserId)


def runtime_of(connection: HTTPConnection) -> Runtime:
    runtime: Runtime = connection.app.state.runtime
    return runtime


def key_in(headers: Mapping[str, str]) -> str | None:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else headers.get("x-api-key")


async def caller_of(connection: HTTPConnection) -> Caller:
    return narrowed(await bearer_of(connection, {}), users_in(connection))


async def bearer_of(connection: HTTPConnection, further_headers: Mapping[str, str]) -> Caller:
    """Of a key or an access token. The names of `further_headers` are in lower case."""
    credential = key_in(further_headers) or key_in(connection.headers)
    named = connection.headers.getlist(WORKSPACE_HEADER)
    named += [value for name, value in further_headers.items() if name == WORKSPACE_HEADER.lower()]
    workspace = [*map(unquote, named), *connection.query_params.getlist("workspace")]
    attempt = authenticate(runtime_of(connection), credential, _audiences(connection), workspace)
    return await admit(connection, attempt)


def own_url(connection: HTTPConnection) -> str:
    """Never from `Host`, with which a caller could pass off a token that is meant for another."""
    if public_url := runtime_of(connection).settings.server.public_url:
        return public_url
    host, port = connection.scope["server"]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _audiences(connection: HTTPConnection) -> list[str]:
    settings = runtime_of(connection).settings.identity
    if settings.audience:
        return [settings.audience]
    urls = (own_url(connection) + path for path in (*RESOURCE_PATHS, "/"))
    return [url for url in urls if url != settings.client_id]  # An ID token's audience.


def users_in(connection: HTTPConnection) -> list[bytes]:
    return [value.encode("latin-1") for value in connection.headers.getlist(USER_HEADER)]


def narrowed(caller: Caller, sent: Iterable[object]) -> Caller:
    """Apply each value of the user header. A bad one must not leave the caller wide."""
    for value in sent:
        try:
            user = _user_id(unquote_to_bytes(value).decode() if isinstance(value, bytes) else None)
        except (InvalidInput, UnicodeDecodeError):
            problem = (
                "must be a user's id as percent-encoded UTF-8: 1 to 200 characters, with no white "
                "space except single spaces between words"
            )
            raise InvalidInput(f"{USER_HEADER}: {problem}", field=USER_HEADER) from None
        caller = caller.narrowed_to(user)
    return caller


async def admit(connection: HTTPConnection, attempt: Awaitable[Caller]) -> Caller:
    """Count a sign-in against its key or, if it fails, against its address.

    Every attempt is tried, so that a flood of bad keys can't lock out a good one beside it.
    """
    runtime = runtime_of(connection)
    settings = runtime.settings.server
    try:
        caller = await attempt
    except Unauthenticated:
        address = connection.client.host if connection.client else None
        runtime.failed_sign_ins.count(address, settings.failed_sign_ins_per_minute, runtime.clock())
        raise
    request_info = logs.request_info()
    request_info.workspace_id, request_info.key_id = caller.actor.workspace.id, caller.actor.key_id
    runtime.requests.count(caller.actor.key_id, settings.requests_per_minute, runtime.clock())
    return caller
