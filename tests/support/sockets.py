"""A client for GraphQL over a WebSocket."""

import json
from contextlib import contextmanager

from websockets.sync.client import connect

FOLLOW = """subscription ($after: String) {
  memoryChanged(after: $after) { cursor kind memoryId memory { content status } }
}"""


class Socket:
    def __init__(self, connection):
        self.connection = connection

    def send(self, **message):
        self.connection.send(json.dumps(message))

    def receive(self):
        return json.loads(self.connection.recv(timeout=120))

    def start(self, document, id="1", **variables):
        self.send(type="subscribe", id=id, payload={"query": document, "variables": variables})

    def changes(self, count):
        return [self.receive()["payload"]["data"]["memoryChanged"] for _ in range(count)]

    def error(self):
        """The code of the next message's error, whether it came before or while running."""
        payload = self.receive()["payload"]
        [error] = payload if isinstance(payload, list) else payload["errors"]
        return error["extensions"]["code"]


@contextmanager
def socket_of(api, *, key_in_header=False, origin=None):
    credentials = api.headers
    with connect(
        api.url.replace("http", "ws", 1) + "/graphql",
        subprotocols=["graphql-transport-ws"],
        additional_headers=credentials if key_in_header else None,
        origin=origin,
        proxy=None,
        open_timeout=120,
    ) as connection:
        socket = Socket(connection)
        socket.send(type="connection_init", payload={} if key_in_header else credentials)
        assert socket.receive()["type"] == "connection_ack"
        yield socket


@contextmanager
def following(api, after=None):
    """The feed after a cursor, or else after the present."""
    after = after or api.query("memoryChanges", "cursor")["cursor"]
    with socket_of(api) as socket:
        socket.start(FOLLOW, after=after)
        yield socket
