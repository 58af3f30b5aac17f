"""One query from a process that must end soon.

Importing `urllib.request` and `msgspec` takes longer than a local server needs to answer. So a
query to one goes over a bare socket, as HTTP/1.0, whose answer is simply all that arrives.
"""

import json
import socket
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from engram.client.connection import Connection


def query(
    connection: Connection, document: str, variables: Mapping[str, Any], timeout: float
) -> Any:
    if connection.is_loopback and connection.url.startswith("http:"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            answer = json.loads(
                _post(connection, {"query": document, "variables": variables}, timeout)
            )
            if "errors" not in answer:
                return answer["data"]

    # The usual transport also knows what to say about each failure.
    from engram.client.transport.calls import finish
    from engram.client.transport.http import Http
    from engram.client.transport.wire import Request

    return finish(Http(connection, 0, timeout)(Request(document, variables, repeatable=True)))


def _post(connection: Connection, request: object, timeout: float) -> bytes:
    address, body = urlsplit(connection.url), json.dumps(request).encode()
    headers = connection.headers | {
        "Host": address.netloc,
        "Content-Type": "application/json",
        "Content-Length": str(len(body)),
    }
    lines = [f"POST {address.path}/graphql HTTP/1.0", *map(": ".join, headers.items()), "", ""]
    with socket.create_connection((address.hostname, address.port or 80), timeout) as server:
        server.sendall("\r\n".join(lines).encode() + body)
        with server.makefile("rb") as answer:
            return answer.read().partition(b"\r\n\r\n")[2]
