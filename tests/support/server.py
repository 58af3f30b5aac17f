"""A real Engram server in a thread of the test process."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import httpx2
import neo4j

from engram.server.startup import open_server
from engram.service.runtime import system_clock
from tests.support.api import Api, new_team


class FakeClock:
    """The real time, plus however far a test has moved it."""

    def __init__(self):
        self.offset = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self.offset

    def advance(self, **duration):
        self.offset += timedelta(**duration)


class RunningServer:
    def __init__(self, server, http):
        self.url, self.http, self.credentials = server.url, http, server.credentials
        self.settings, self.app = server.runtime.settings, server.http.config.app

    def api(self, key):
        return Api(self.http, key)

    def new_team(self, name="Team"):
        return new_team(self.api(self.credentials.owner_key), name)


@contextmanager
def running(settings, clock=system_clock):
    opened = Future()

    async def serve():
        try:
            async with open_server(settings, clock) as server:
                opened.set_result(server)
                await server.run()
        except Exception as error:
            opened.set_exception(error)

    thread = threading.Thread(target=asyncio.run, args=[serve()], daemon=True)
    thread.start()
    server = opened.result()
    try:
        with httpx2.Client(base_url=server.url, timeout=120, trust_env=False) as http:
            yield RunningServer(server, http)
    finally:
        server.http.should_exit = True
        thread.join()


@contextmanager
def connected(database):
    """A function that runs a query behind Engram's back, and returns its rows as dicts."""
    auth = (database.username, database.password.get_secret_value())
    with neo4j.GraphDatabase.driver(
        database.uri, auth=auth, telemetry_disabled=True, notifications_min_severity="OFF"
    ) as driver:
        yield lambda query, /, **parameters: [
            record.data() for record in driver.execute_query(query, parameters).records
        ]
