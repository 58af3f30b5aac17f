"""The socket that a server listens on."""

import errno
import socket

from engram.domain.errors import SetupError
from engram.service.settings import ServerSettings


def listen(settings: ServerSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(
                f"Port {settings.port} is in use. If Engram isn't running there already, "
                "choose another with --port."
            ) from None
        raise SetupError(
            f"Can't listen on {settings.host}, port {settings.port}: {error.strerror}. "
            "Choose another with --port or --host."
        ) from None
    # Connections inherit it. Without it, a small response can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
