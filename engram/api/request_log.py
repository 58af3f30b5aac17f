"""Gives each request an id, and a line in the log."""

import logging
import re
import secrets
import time

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from engram import logs, metrics

logger = logging.getLogger(__name__)

HEADER = "X-Request-ID"
_PLAIN_ID = re.compile(r"[0-9A-Za-z.-]{1,64}")  # No key is one, since keys hold an underscore.
_PROBES = ("/healthz", "/readyz", "/metrics")


class RequestLog:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        offered = Headers(scope=scope).get(HEADER, "")
        request_id = offered if _PLAIN_ID.fullmatch(offered) else secrets.token_hex(8)
        logs.current_request.set(logs.RequestInfo(request_id))
        started, status = time.perf_counter(), 500

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] in ("http.response.start", "websocket.accept"):
                status = message.get("status", 101)
                MutableHeaders(scope=message)[HEADER] = request_id
            elif message["type"] == "websocket.close" and status != 101:
                status = 403
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        finally:
            _record(scope, status, time.perf_counter() - started)


def _record(scope: Scope, status: int, seconds: float) -> None:
    # The route's pattern, because the path and the query may hold a caller's text.
    route = getattr(scope.get("route"), "path", None)
    details = {
        "method": scope.get("method", "GET"),
        "route": route,
        "status": status,
        "duration_ms": round(seconds * 1000, 1),
    }
    metrics.HTTP_REQUESTS.labels(status).inc()
    level = logging.DEBUG if route in _PROBES and status == 200 else logging.INFO
    logger.log(level, "request", extra={"details": details})
