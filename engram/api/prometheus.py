"""Serves the metrics."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from engram.api.authentication import runtime_of
from engram.api.health import TIMEOUT_SECONDS
from engram.domain.errors import DatabaseUnavailable
from engram.service import disk


@dataclass(frozen=True)
class _Scrape(Collector):
    review_backlog: int | None
    disk_has_room: bool

    def collect(self) -> Iterator[Metric]:
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            yield from MultiProcessCollector(None).collect()  # type: ignore[no-untyped-call]
        else:
            yield from REGISTRY.collect()
        is_up = self.review_backlog is not None
        yield GaugeMetricFamily("engram_database_up", "Whether Neo4j answers.", is_up)
        yield GaugeMetricFamily("engram_disk_has_room", "Whether writes fit.", self.disk_has_room)
        if is_up:
            about = "Memories that wait for review, in all workspaces."
            yield GaugeMetricFamily("engram_review_backlog", about, self.review_backlog)


async def scrape(request: Request) -> Response:
    backlog = None
    with suppress(DatabaseUnavailable, TimeoutError):
        async with asyncio.timeout(TIMEOUT_SECONDS):
            backlog = await runtime_of(request).review_backlog()
    found = _Scrape(backlog, disk.has_room(runtime_of(request).settings))
    return Response(generate_latest(found), media_type=CONTENT_TYPE_PLAIN_0_0_4)


routes = [Route("/metrics", scrape)]
