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

from engram.client.transport.locating import Server, is_loopback


def query(server: Server, document: str, variables: Mapping[str, Any], timeout: float) -> Any:
    if is_loopback(server.url) and server.url.startswith("http:"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            answer = json.loads(_post(server, {"query": document, "variables": variables}, timeout))
            if "errors" not in answer:
                return answer["data"]

    # The usual transport also knows what to say about each failure.
    from engram.client.connection import Connection
    from engram.client.transport.calls import finish
    from engram.client.transport.http import Http
    from engram.client.transport.wire import Request

    return finish(
        Http(Connection(*server), 0, timeout)(Request(document, variables, repeatable=True))
    )


def _post(server: Server, request: object, timeout: float) -> bytes:
    address, body = urlsplit(server.url), json.dumps(request).encode()
    headers = {
        "Authorization": f"Bearer {server.key}",
        "Host": address.netloc,
        "Content-Type": "application/json",
        "Content-Length": str(len(body)),
    }
    lines = [f"POST {address.path}/graphql HTTP/1.0", *map(": ".join, headers.items()), "", ""]
    with socket.create_connection((address.hostname, address.port or 80), timeout) as link:
        link.sendall("\r\n".join(lines).encode() + body)
        with link.makefile("rb") as answer:
            return answer.read().partition(b"\r\n\r\n")[2]
