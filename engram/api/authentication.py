"""Finds the caller of an HTTP request."""

from starlette.requests import HTTPConnection

from engram.service.gate import Caller, authenticate
from engram.service.runtime import Runtime


def runtime_of(connection: HTTPConnection) -> Runtime:
    runtime: Runtime = connection.app.state.runtime
    return runtime


def bearer_token(authorization: str) -> str | None:
    scheme, _, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


async def caller_of(connection: HTTPConnection) -> Caller:
    headers = connection.headers
    secret = bearer_token(headers.get("authorization", "")) or headers.get("x-api-key")
    return await authenticate(runtime_of(connection), secret)
