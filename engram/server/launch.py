"""The life of a server's process, from its first check to its last signal."""

import asyncio
import gc
import importlib
import logging
import multiprocessing
import os
import shutil
import signal
import socket
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import TYPE_CHECKING, Any

import psutil
from uvicorn.loops.auto import auto_loop_factory

from engram import logs
from engram.local_neo4j import LocalNeo4jSettings, has_aot_cache
from engram.server.listener import listen
from engram.server.private_database import with_database
from engram.service.settings import Settings
from engram.store.settings import PrivateDatabaseSettings

if TYPE_CHECKING:
    from engram.server.startup import Server

logger = logging.getLogger(__name__)

Announce = Callable[["Server", str], None]
"""Says that the server is ready. It is also given the path that signs in to the console."""

CHECK_SECONDS = 1
WARM_UP_PAUSE_SECONDS = 5
TRAINING_NICENESS = 10
_OBJECTS_PER_COLLECTION = 20_000
"""At Python's default, every recall sets off a collection, and importing sets off hundreds."""
_METRICS_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_METRICS_PREFIX = "engram-metrics-"


def run(settings: Settings, announce: Announce) -> None:
    """Serve until SIGINT or SIGTERM, and then raise `KeyboardInterrupt`."""
    logs.configure(settings.server.log_level)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    # Unwinding, where the default would be to die, is what stops the private Neo4j.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _shared_metrics(settings.server.workers):
        listen(settings.server).close()  # A taken port is better found before Neo4j starts.
        with with_database(settings, meanwhile=partial(_import_libraries, settings)) as connected:
            _run_loop(_serve_as_first(connected, announce), settings.server.workers)


async def _serve_as_first(settings: Settings, announce: Announce) -> None:
    """The first process migrates and bootstraps, and only then starts the other workers."""
    from engram.server.startup import open_server
    from engram.service import warmup
    from engram.service.access import bootstrap

    warmed_up = asyncio.Event()

    async def open_up(server: "Server") -> None:
        """A cold Neo4j takes seconds over this, and requests are served meanwhile."""
        try:
            console_path, _ = await asyncio.gather(
                bootstrap.console_path(server.runtime, server.credentials),
                warmup.for_agents(server.runtime),
            )
        finally:
            warmed_up.set()
        announce(server, console_path)
        await asyncio.sleep(WARM_UP_PAUSE_SECONDS)  # The cores go to those who were waiting.
        await warmup.for_admins(server.runtime)
        await _train_if_needed(settings)

    async with open_server(settings, warmed_up=warmed_up) as server:
        workers = (_keep_worker(server) for _ in range(settings.server.workers - 1))
        tasks = [asyncio.create_task(job) for job in (open_up(server), *workers)]
        try:
            gc.freeze()  # Or every full collection would stall requests to look at the libraries.
            await server.run()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


async def _train_if_needed(settings: Settings) -> None:
    """Build Java's ahead-of-time cache in another process, for the starts after this one."""
    neo4j = LocalNeo4jSettings()
    is_private = isinstance(settings.database, PrivateDatabaseSettings)
    if not is_private or neo4j.aot_cache != "auto" or has_aot_cache(neo4j):
        return
    training = multiprocessing.get_context("spawn").Process(target=_train, args=(settings,))
    training.start()
    try:
        while training.is_alive():  # noqa: ASYNC110
            await asyncio.sleep(CHECK_SECONDS)
    finally:
        training.terminate()
        await asyncio.to_thread(training.join)


def _train(settings: Settings) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server, which ends this.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    os.environ.pop(_METRICS_VARIABLE, None)  # Its requests are none of the server's.
    if sys.platform != "win32":
        os.nice(TRAINING_NICENESS)
    logs.configure(settings.server.log_level)
    with suppress(KeyboardInterrupt):
        from engram.server.training import train_if_possible

        train_if_possible(settings)


async def _keep_worker(server: "Server") -> None:
    spawn = multiprocessing.get_context("spawn")
    while not server.http.should_exit:
        worker = spawn.Process(target=_work, args=(server.runtime.settings, server.listener))
        worker.start()
        try:
            while worker.is_alive() and not server.http.should_exit:  # noqa: ASYNC110
                await asyncio.sleep(CHECK_SECONDS)
            if not server.http.should_exit:
                logger.warning("A worker ended with code %s. Starting another.", worker.exitcode)
        finally:
            worker.terminate()
            await asyncio.to_thread(worker.join)


def _work(settings: Settings, listener: socket.socket) -> None:
    from engram.server.startup import http_server
    from engram.service.runtime import open_runtime

    async def serve() -> None:
        async with open_runtime(settings) as runtime:
            http = http_server(runtime)
            gc.freeze()
            await http.serve([listener])

    logs.configure(settings.server.log_level)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    # Ctrl-C reaches every process. A worker that serves drains then too, and needs no unwinding.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    _run_loop(serve(), settings.server.workers)


def _stop_with_parent() -> None:
    """A worker that outlived a killed server would keep its port from the next."""
    if parent := multiprocessing.parent_process():
        parent.join()
        if folder := os.environ.get(_METRICS_VARIABLE):
            shutil.rmtree(folder, ignore_errors=True)
        os.kill(os.getpid(), signal.SIGTERM)


@contextmanager
def _shared_metrics(workers: int) -> Iterator[None]:
    """Workers count in one folder. Prometheus's library looks for it once, as it is imported."""
    _remove_leftover_metrics()
    if workers == 1:
        yield
        return
    with TemporaryDirectory(prefix=f"{_METRICS_PREFIX}{os.getpid()}-") as folder:
        os.environ[_METRICS_VARIABLE] = folder
        yield


def _remove_leftover_metrics() -> None:
    """Those of servers that were killed together with their workers."""
    for folder in Path(gettempdir()).glob(f"{_METRICS_PREFIX}*-*"):
        owner = folder.name.removeprefix(_METRICS_PREFIX).partition("-")[0]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)


def _import_libraries(settings: Settings) -> None:
    importlib.import_module("engram.server.startup")
    if settings.embedding.provider == "local":
        importlib.import_module("engram.providers.local_embedder")


def _run_loop(main: Coroutine[Any, Any, None], workers: int) -> None:
    # The loop waits this long for the interpreter at each step while a thread computes. By default
    # it is 5 ms, and a request takes dozens of steps.
    sys.setswitchinterval(0.0005)
    # Windows's default loop can't accept on a socket that several processes share.
    with asyncio.Runner(loop_factory=auto_loop_factory(use_subprocess=workers > 1)) as runner:
        runner.run(main)
