"""Kills Engram and its Neo4j under load, and then counts what went wrong."""

import itertools
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2
import psutil

from tests.support.api import Refused, new_team
from tests.support.waiting import wait_until

RETRYABLE = {"DATABASE_UNAVAILABLE", "RATE_LIMITED", "OUTCOME_UNKNOWN"}
RETRY_SECONDS = 0.5


class FaultRun:
    def __init__(self, server, clients):
        self.server = server
        self.team = new_team(server.owner, "Faults")
        self.written, self.approved = set(), set()
        self.refusal_seconds, self.recovery_seconds = [], []
        self._pairs = [
            (
                self.team.add("MEMBER", "AGENT", name=f"agent {n}"),
                self.team.add("ADMIN", name=f"admin {n}"),
            )
            for n in range(clients)
        ]
        self._rounds = [0] * clients
        self._checkpoints = []
        self._unexpected = []
        self._engram_is_away = False
        self._finished = threading.Event()
        self._random = random.Random(0)

    def run(self, kills):
        with ThreadPoolExecutor(len(self._pairs)) as threads:
            self._clients = [threads.submit(self._client, n) for n in range(len(self._pairs))]
            try:
                self._await_every_client()
                for kill in [self._kill_engram] * kills + [self._kill_neo4j] * kills:
                    self._checkpoints.append(self.team.owner.verify()["checkpoint"])
                    time.sleep(self._random.random())
                    with _timed(self.recovery_seconds):
                        kill()
                        self._await_every_client()
                    self._engram_is_away = False
            finally:
                self._finished.set()

    def problems(self):
        """Each promise, with the cases that broke it."""
        memories = self._all(
            "memories", "id externalId version status", statuses=["ACTIVE", "PROPOSED"]
        )
        copies = Counter(memory["externalId"] for memory in memories)
        active = {memory["externalId"] for memory in memories if memory["status"] == "ACTIVE"}
        records = Counter(record["targetId"] for record in self._all("auditRecords", "targetId"))
        chains = (self.team.owner.verify(checkpoint=point) for point in self._checkpoints)
        return {
            "Acknowledged writes lost": sorted(self.written - copies.keys()),
            "Acknowledged approvals lost": sorted(self.approved - active),
            "Approved writes that recall misses": [
                name
                for name in sorted(self.approved)
                if self.team.owner.recall(_text_of(name), limit=1) != [_text_of(name)]
            ],
            "Writes stored twice": [name for name, count in copies.items() if count > 1],
            "Changes without one audit record": [
                memory["id"] for memory in memories if records[memory["id"]] != memory["version"]
            ],
            "Gaps or forks in the chain": [c["problem"] for c in chains if not c["intact"]],
            "Errors that are not retryable": self._unexpected,
        }

    def _kill_engram(self):
        self._engram_is_away = True
        self.server.process.kill()
        self.server.process.wait()
        self.server.start()

    def _kill_neo4j(self):
        psutil.Process(self.server.neo4j.pid).kill()
        for status in (503, 200):
            wait_until(
                lambda s=status: self.server.http.get("/readyz").status_code == s, interval=0.5
            )

    def _await_every_client(self):
        before = list(self._rounds)

        def all_have_moved_on():
            for client in self._clients:
                if client.done():
                    client.result()
            return all(now > then for now, then in zip(self._rounds, before, strict=True))

        wait_until(all_have_moved_on)

    def _client(self, number):
        agent, admin = self._pairs[number]
        for name in (f"C{number}N{count}" for count in itertools.count()):
            text = _text_of(name)
            fields = {"externalId": name, "idempotencyKey": name, "propose": True}
            while not (memory := self._attempt(agent.write, text, **fields)):
                if self._finished.is_set():
                    return
            self.written.add(name)
            if self._attempt(admin.approve, memory):
                self.approved.add(name)
            if self._attempt(agent.recall, text):
                self._rounds[number] += 1
            if self._finished.is_set():
                return

    def _attempt(self, call, *arguments, **named):
        started = time.perf_counter()
        try:
            return call(*arguments, **named)
        except Refused as refusal:
            self.refusal_seconds.append(time.perf_counter() - started)
            if refusal.code not in RETRYABLE:
                self._unexpected.append(str(refusal))
        except httpx2.TransportError as error:
            if not self._engram_is_away:
                self._unexpected.append(repr(error))
        time.sleep(RETRY_SECONDS)
        return None

    def _all(self, field, selection, **filter):
        nodes, cursor = [], None
        selection = f"nodes {{ {selection} }} pageInfo {{ hasNextPage endCursor }}"
        while True:
            page = self.team.owner.query(field, selection, filter=filter, first=500, after=cursor)
            nodes += page["nodes"]
            if not page["pageInfo"]["hasNextPage"]:
                return nodes
            cursor = page["pageInfo"]["endCursor"]


def _text_of(name):
    return f"Shipment {name} waits for its customs papers."


@contextmanager
def _timed(durations):
    started = time.perf_counter()
    yield
    durations.append(time.perf_counter() - started)
