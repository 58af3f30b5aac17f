"""The private server's neo4j.conf."""

import json
import socket
from contextlib import ExitStack
from dataclasses import dataclass

from engram.local_neo4j.settings import LocalNeo4jSettings
from engram.store.queries import CYPHER_DIR

STYLE_SHEET = CYPHER_DIR / "browser" / "style.grass"
LOOPBACK = "127.0.0.1"
HEADER = "# Engram rewrites this file at every start.\n"

FIXED_SETTINGS = {
    # By default Neo4j reports usage and announces itself on the local network.
    "dbms.usage_report.enabled": "false",
    "dbms.fleet_manager.enabled": "false",
    "server.fleet_discovery.enabled": "false",
    "client.allow_telemetry": "false",
    "server.default_listen_address": LOOPBACK,
    "server.default_advertised_address": LOOPBACK,
    "server.http_enabled_modules": "BROWSER",
    "dbms.security.allow_csv_import_from_file_urls": "false",
    "db.query.default_language": "CYPHER_25",
    # Old transaction logs serve clusters and incremental backups, and would take gigabytes.
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.size": "16m",
    "db.tx_log.rotation.retention_policy": "keep_none",
    # Otherwise the driver is told to time out its reads, and starts a task for each one.
    "server.bolt.connection_keep_alive_for_requests": "OFF",
    # Otherwise a query is planned anew for each size of a list or a text among its parameters.
    "internal.cypher.use_parameter_size": "false",
    # Otherwise every start lists the machine and the store in the log.
    "internal.dbms.dump_diagnostics": "false",
    # Otherwise every stop idles for ten seconds.
    "internal.dbms.bolt.netty_server_shutdown_quiet_period_duration": "0s",
}


@dataclass(frozen=True)
class Ports:
    bolt: int
    http: int

    @classmethod
    def free(cls) -> "Ports":
        with ExitStack() as stack:
            probes = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(2)]
            return cls(*(probe.getsockname()[1] for probe in probes))


def render_config(settings: LocalNeo4jSettings, ports: Ports) -> str:
    bolt, http = f"{LOOPBACK}:{ports.bolt}", f"{LOOPBACK}:{ports.http}"
    style = json.dumps(json.loads(STYLE_SHEET.read_bytes()))  # On one line.
    values = FIXED_SETTINGS | {
        "server.memory.pagecache.size": settings.page_cache.lower(),
        "server.bolt.listen_address": bolt,
        "server.bolt.advertised_address": bolt,
        "server.http.enabled": str(settings.browser).lower(),
        "server.http.listen_address": http,
        "server.http.advertised_address": http,
        "browser.post_connect_cmd": f"style {style}; clear",
        # Neo4j Browser loads analytics and fonts from outside, even with telemetry off.
        "dbms.security.http_static_content_security_policy_header": (
            "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
            f"connect-src 'self' ws://{bolt} http://{bolt}"
        ),
    }
    lines = [f"{name}={value}\n" for name, value in values.items()]
    return HEADER + "".join(lines)
