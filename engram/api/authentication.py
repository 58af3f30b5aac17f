"""Finds the caller of an HTTP request, and holds it to its rate limit."""

from collections.abc import Awaitable, Iterable, Mapping
from urllib.parse import unquote_to_bytes

from starlette.requests import HTTPConnection

from engram import logs
from engram.client.transport.http import USER_HEADER
from engram.domain.access.end_users import UserId
from engram.domain.errors import InvalidInput, Unauthenticated
from engram.domain.values import parser_for
from engram.service.gate import Caller, authenticate
from engram.service.runtime import Runtime

_user_id = parser_for("user", UserId)


def runtime_of(connection: HTTPConnection) -> Runtime:
    runtime: Runtime = connection.app.state.runtime
    return runtime


def key_in(headers: Mapping[str, str]) -> str | None:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else headers.get("x-api-key")


async def caller_of(connection: HTTPConnection) -> Caller:
    attempt = authenticate(runtime_of(connection), key_in(connection.headers))
    return narrowed(await admit(connection, attempt), users_in(connection))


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
