"""A TCP relay in front of Neo4j, which counts requests, goes silent or loses a commit's answer."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

END_OF_MESSAGE = b"\x00\x00"
COMMIT = b"\x00\x02\xb0\x12\x00\x00"
GROUP_COMMIT = b"RETURN true AS stored"
"""The end of the query that stores a group of writes, and commits by itself."""
COMMITTED = b"bookmark"


class Relay:
    def __init__(self, uri):
        self._target = urlsplit(uri).hostname, urlsplit(uri).port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.uri = f"bolt://127.0.0.1:{self._listener.getsockname()[1]}"
        self.flowing = threading.Event()
        self.flowing.set()
        self.loses_next_commit = False
        self.round_trips = 0

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.flowing.set()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                server = socket.create_connection(self._target)
                doomed = threading.Event()
                for ends in ((client, server, True), (server, client, False)):
                    threading.Thread(target=self._copy, args=(*ends, doomed), daemon=True).start()

    def _copy(self, source, sink, is_request, doomed):
        with source, suppress(OSError):
            while data := source.recv(65_536):
                if doomed.is_set():
                    if COMMITTED in data:
                        break
                    continue
                self.flowing.wait()
                self.round_trips += is_request and data.endswith(END_OF_MESSAGE)
                if self.loses_next_commit and (data == COMMIT or GROUP_COMMIT in data):
                    self.loses_next_commit = False
                    doomed.set()
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
