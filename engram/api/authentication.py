"""Finds the caller of an HTTP request, and holds it to its rate limit."""

from collections.abc import Awaitable, Mapping

from starlette.requests import HTTPConnection

from engram import logs
from engram.domain.errors import Unauthenticated
from engram.service.gate import Caller, authenticate
from engram.service.runtime import Runtime


def runtime_of(connection: HTTPConnection) -> Runtime:
    runtime: Runtime = connection.app.state.runtime
    return runtime


def key_in(headers: Mapping[str, str]) -> str | None:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else headers.get("x-api-key")


async def caller_of(connection: HTTPConnection) -> Caller:
    attempt = authenticate(runtime_of(connection), key_in(connection.headers))
    return await admit(connection, attempt)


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
