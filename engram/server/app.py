"""Assembles the web application."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware

from engram.api import (
    failures,
    health,
    key_value,
    mcp,
    portability,
    prometheus,
    protected_resource,
    request_log,
    user_data,
)
from engram.api.graphql import view as graphql
from engram.console import routes as console
from engram.domain import limits
from engram.domain.errors import EngramError
from engram.service.access import workspaces
from engram.service.audit import feed
from engram.service.learning import jobs, judging
from engram.service.overview import usage
from engram.service.recall import access_counts, search_indexes
from engram.service.review import consolidation, near_matches
from engram.service.runtime import Runtime
from engram.service.webhooks import dispatch

Job = Callable[[Runtime], Awaitable[None]]

JOBS: tuple[Job, ...] = (
    workspaces.finish_deletions,
    feed.serve_followers,
    access_counts.store_periodically,
    search_indexes.tend_periodically,
    usage.store_periodically,
    usage.expire_periodically,
    near_matches.compare_when_asked,
    consolidation.run_on_schedule,
    dispatch.deliver_continually,
    jobs.learn_continually,
    jobs.expire_periodically,
    judging.judge_continually,
)
"""Each runs in every server process, from its start until it returns or the server stops."""

JOB_RETRY_SECONDS = 5


def create_app(runtime: Runtime, warmed_up: asyncio.Event | None = None) -> Starlette:
    """The jobs wait for `warmed_up`, so that Neo4j plans the queries of requests before theirs."""
    origins = runtime.settings.server.cors_origins
    mcp_endpoint = mcp.Endpoint(origins)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with mcp_endpoint.running(), asyncio.TaskGroup() as group:
            tasks = [group.create_task(_keep_running(job, runtime, warmed_up)) for job in JOBS]
            yield
            for task in tasks:
                task.cancel()

    app = Starlette(
        routes=[
            *health.routes,
            *key_value.routes,
            *prometheus.routes,
            *protected_resource.routes,
            *portability.routes,
            *user_data.routes,
            *graphql.routes(origins),
            mcp_endpoint.route,
            *console.routes,
        ],
        middleware=[
            Middleware(request_log.RequestLog),
            # Without credentials, so no other origin can read what the console's cookie opens.
            Middleware(
                CORSMiddleware,
                allow_origins=origins,
                allow_methods=["*"],
                allow_headers=["*"],
                expose_headers=[
                    "Retry-After",
                    "ETag",
                    "WWW-Authenticate",
                    key_value.REDACTED_HEADER,
                    request_log.HEADER,
                ],
            ),
            *([Middleware(protected_resource.Challenge)] if runtime.identity_provider else []),
            # A route that streams its body sets a `max_body_size` of its own.
            Middleware(RequestBodyLimitMiddleware, max_body_size=limits.BODY_BYTES),
        ],
        exception_handlers={EngramError: failures.respond},
        lifespan=lifespan,
    )
    app.state.runtime = runtime
    return app


async def _keep_running(job: Job, runtime: Runtime, warmed_up: asyncio.Event | None) -> None:
    if warmed_up:
        await warmed_up.wait()
    while True:
        try:
            return await job(runtime)
        except Exception as error:
            failures.public(error)
            await asyncio.sleep(JOB_RETRY_SECONDS)
