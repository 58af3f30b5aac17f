"""What a caller is told about an exception."""

import logging

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse

from engram import logs
from engram.domain.errors import EngramError, RateLimited, Unauthenticated

logger = logging.getLogger(__name__)


def public(error: BaseException) -> EngramError:
    """Known errors are safe to show. Any other is logged, and masked."""
    if not isinstance(error, EngramError):
        logger.error("Unexpected %s", type(error).__qualname__, exc_info=error)
        error = EngramError("Engram failed unexpectedly. The server's log says where.")
    logs.request_info().error = error.code
    return error


def headers_for(error: EngramError) -> dict[str, str]:
    if isinstance(error, RateLimited):
        return {"Retry-After": str(error.retry_after)}
    return {"WWW-Authenticate": "Bearer"} if isinstance(error, Unauthenticated) else {}


async def respond(connection: HTTPConnection, error: Exception) -> JSONResponse:
    """The answer of every route that lets an `EngramError` escape."""
    shown = public(error)
    body = {"error": shown.message, "code": shown.code, "field": shown.field}
    return JSONResponse(body, shown.http_status, headers_for(shown))
