"""A receiver of webhooks on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.waiting import wait_until

DELIVERY = "id status attempts responseStatus problem events eventCount attemptedAt nextAttemptAt"


class Request(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        receiver.requests.append(Request(self.path, dict(self.headers), body))
        receiver.answering.wait()
        with suppress(OSError):  # The sender may have given up.
            self.send_response_only(receiver.status)
            for name, value in receiver.headers.items():
                self.send_header(name, value)
            self.end_headers()

    do_GET = do_POST


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.status, self.headers = [], 204, {}
        self.answering = threading.Event()
        self.answering.set()

    def wait_for(self, count):
        wait_until(lambda: len(self.requests) >= count, timeout=60)
        return [request.json for request in self.requests]


@contextmanager
def receiving():
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.answering.set()
            receiver.shutdown()


class Hook:
    def __init__(self, api, url, *events, **options):
        webhook = {"url": url, "events": events or ["MEMORY_PROPOSED"], **options}
        created = api.mutate("webhookCreate", "webhook { id } secret", input=webhook)
        self.api, self.id, self.secret = api, created["webhook"]["id"], created["secret"]

    def update(self, **changes):
        self.api.mutate("webhookUpdate", id=self.id, input=changes)

    def test(self):
        return self.api.mutate("webhookTest", f"delivery {{ {DELIVERY} }}", id=self.id)["delivery"]

    def deliveries(self, **arguments):
        selection = f"nodes {{ {DELIVERY} }}"
        return self.api.query("webhookDeliveries", selection, id=self.id, **arguments)["nodes"]

    def latest(self, **wanted):
        """Wait until the latest delivery has these values."""
        return wait_until(
            lambda: [it for it in self.deliveries(first=1) if wanted.items() <= it.items()],
            timeout=60,
        )[0]
