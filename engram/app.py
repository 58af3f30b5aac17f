"""Assembles the web application."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from starlette.applications import Starlette

from engram.api import health
from engram.api.failures import public
from engram.api.graphql import view as graphql
from engram.service import access_counts, consolidation, workspaces
from engram.service.runtime import Runtime

Job = Callable[[Runtime], Awaitable[None]]

JOBS: tuple[Job, ...] = (
    workspaces.finish_deletions,
    access_counts.keep_storing,
    consolidation.run_on_schedule,
)
"""Each runs in every server process, from its start until it returns or the server stops."""

JOB_RETRY_SECONDS = 5


def create_app(runtime: Runtime) -> Starlette:
    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(_keep_running(job, runtime)) for job in JOBS]
            yield
            for task in tasks:
                task.cancel()

    app = Starlette(
        routes=[
            *health.routes,
            *graphql.routes,
        ],
        lifespan=lifespan,
    )
    app.state.runtime = runtime
    return app


async def _keep_running(job: Job, runtime: Runtime) -> None:
    while True:
        try:
            return await job(runtime)
        except Exception as error:
            public(error)
            await asyncio.sleep(JOB_RETRY_SECONDS)
