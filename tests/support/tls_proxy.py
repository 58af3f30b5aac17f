"""A reverse proxy on loopback that terminates TLS, and takes its servers in turn."""

import ssl
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from itertools import cycle
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

HOST = "127.0.0.1"
_HOP_BY_HOP = ("connection", "transfer-encoding")


class _Forwarder(BaseHTTPRequestHandler):
    def forward(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = dict(self.headers) | {"X-Forwarded-Proto": "https", "X-Forwarded-For": HOST}
        upstream = HTTPConnection(next(self.server.upstreams))
        try:
            upstream.request(self.command, self.path, body, headers)
            answer = upstream.getresponse()
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                if name.lower() not in _HOP_BY_HOP:
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.read())
        finally:
            upstream.close()

    do_GET = do_POST = forward


@contextmanager
def tls_proxy(folder, *urls):
    """Yield its address. Its certificate is self-signed."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    (folder / "proxy.pem").write_bytes(_key_and_certificate())
    context.load_cert_chain(folder / "proxy.pem")
    with ThreadingHTTPServer((HOST, 0), _Forwarder) as server:
        server.socket = context.wrap_socket(server.socket, True, do_handshake_on_connect=False)
        server.upstreams = cycle(urlsplit(url).netloc for url in urls)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"https://{HOST}:{server.server_port}"
        finally:
            server.shutdown()


def _key_and_certificate():
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={HOST}")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(HOST))]), False)
        .sign(key, hashes.SHA256())
    )
    pem, unencrypted = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, unencrypted)
    return private + certificate.public_bytes(pem)
