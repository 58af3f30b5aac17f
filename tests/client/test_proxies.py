"""Which requests go to the proxy that the environment names."""

import asyncio
import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from engram.client.connection import Connection
from engram.client.transport.http import Http
from engram.client.transport.pooled import AsyncHttp, BlockingHttp
from engram.client.transport.wire import Request


@contextmanager
def printing_answer(name):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"data": {"by": name}}).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("transport", [Http, BlockingHttp, AsyncHttp])
def test_only_a_server_elsewhere_is_reached_through_the_proxy(transport, monkeypatch):
    async def answered_by(url):
        http = transport(Connection(url, "key"), retries=0, timeout=120)
        try:
            return (await http(Request("{ by }", {}, repeatable=True)))["by"]
        finally:
            await http.aclose()

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with printing_answer("server") as server, printing_answer("proxy") as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy)
        assert asyncio.run(answered_by(server)) == "server"

        monkeypatch.setattr(Connection, "is_loopback", False)
        assert asyncio.run(answered_by(server)) == "proxy"


@pytest.mark.parametrize(
    "host", ["LocalHost", "a.localhost.", "127.0.0.2", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0"]
)
def test_each_name_of_this_machine_is_loopback(host):
    assert Connection(f"http://{host}:8765", "key").is_loopback


@pytest.mark.parametrize("host", ["localhost.example", "127.0.0.1.example", "192.0.2.1"])
def test_no_other_host_is(host):
    assert not Connection(f"http://{host}:8765", "key").is_loopback
