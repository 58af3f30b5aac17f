"""Probes for a load balancer or an orchestrator."""

import asyncio

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from engram.api.authentication import runtime_of
from engram.domain.errors import DatabaseUnavailable

TIMEOUT_SECONDS = 3


async def alive(request: Request) -> JSONResponse:
    return JSONResponse({"status": "ok"})


async def ready(request: Request) -> JSONResponse:
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            await runtime_of(request).check_ready()
    except (DatabaseUnavailable, TimeoutError):
        return JSONResponse({"status": "unavailable", "reason": "Neo4j doesn't answer."}, 503)
    return JSONResponse({"status": "ready"})


routes = [Route("/healthz", alive), Route("/readyz", ready)]
