"""`engram serve`: its checks, its welcome, its log and its workers."""

import asyncio
import json
import socket
import subprocess
import sys
from contextlib import suppress

import httpx2
import psutil
import pytest

from engram import logs
from engram.cli import serve
from engram.server.startup import open_server
from engram.service import warmup
from engram.service.runtime import open_runtime
from tests.support.api import Api
from tests.support.cli import run
from tests.support.process import ServeProcess
from tests.support.waiting import wait_until


@pytest.mark.parametrize(
    "variable, value",
    [
        ("ENGRAM_PORT", "eighty"),
        ("ENGRAM_WORKERS", "0"),
        ("ENGRAM_LOG_LEVEL", "loud"),
        ("ENGRAM_CORS_ORIGINS", "https://a.example,b.example"),
        ("ENGRAM_NEO4J_HEAP", "plenty"),
        ("ENGRAM_EMBEDDING_PROVIDER", "magic"),
        ("ENGRAM_LLM_TIMEOUT", "-1"),
    ],
)
def test_a_bad_setting_is_named_in_one_line(variable, value, monkeypatch, tmp_path):
    monkeypatch.setenv(variable, value)
    code, _, err = run("serve", "--data-dir", tmp_path)

    assert code == 1
    assert err.startswith(f"Error: {variable}: ")
    assert err.count("\n") == 1


def test_a_taken_port_is_noticed_before_neo4j_starts(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        command = [sys.executable, "-m", "engram", "serve", "--port", str(port)]
        ended = subprocess.run([*command, "--data-dir", tmp_path], capture_output=True, text=True)

    assert ended.returncode == 1
    assert f"Port {port} is in use" in ended.stderr
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def served(database_settings, tmp_path_factory):
    with ServeProcess(
        tmp_path_factory.mktemp("workers") / "data",
        *("--workers", "2"),
        NEO4J_URI=database_settings.uri,
        NEO4J_PASSWORD=database_settings.password.get_secret_value(),
        ENGRAM_CONSOLIDATION_HOURS="0",
        TMPDIR=str(tmp_path_factory.mktemp("metrics")),
    ) as process:
        yield process


def serving_worker(served):
    """The child that has connected to Neo4j, which it does just before it serves."""

    def find():
        for child in psutil.Process(served.process.pid).children():
            with suppress(psutil.Error):
                if any(connection.raddr for connection in child.net_connections()):
                    return child
        return None

    return wait_until(find)


def count_on_a_new_connection(served):
    with httpx2.Client(base_url=served.credentials.url, timeout=120, trust_env=False) as http:
        return Api(http, served.owner.key).count()


def counts_seen(served):
    sample = 'engram_operation_duration_seconds_count{operation="memory.count"} '
    lines = served.http.get("/metrics").text.splitlines()
    return sum(float(line.removeprefix(sample)) for line in lines if line.startswith(sample))


def test_the_welcome_says_what_to_try_and_each_request_is_a_line_of_json(served):
    id = served.owner.post("{ viewer { role } }").headers["X-Request-ID"]
    wait_until(lambda: id in served.output)

    [line] = [json.loads(line) for line in served.output.splitlines() if id in line]
    assert (line["level"], line["status"]) == ("info", 200)
    assert "engram remember" in served.output
    assert "TLS" not in served.output
    assert served.owner.key not in served.output


def test_a_second_worker_serves_and_its_metrics_are_counted(served):
    serving_worker(served)
    first, before = psutil.Process(served.process.pid), counts_seen(served)
    first.suspend()
    try:
        assert count_on_a_new_connection(served) == 0
    finally:
        first.resume()

    assert counts_seen(served) == before + 1


def test_a_worker_is_replaced_and_none_outlives_the_server(served):
    killed = serving_worker(served)
    killed.kill()
    wait_until(lambda: "A worker ended" in served.output)
    replacement = serving_worker(served)
    assert replacement.pid != killed.pid

    served.process.kill()
    wait_until(lambda: has_ended(replacement))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_an_address_beyond_loopback_brings_a_warning_about_tls(new_settings, capsys):
    async def welcome():
        # The server is never run, so the port accepts nothing.
        async with open_server(new_settings(host="0.0.0.0", bootstrap=False)) as server:
            serve._welcome(server, "/login")

    asyncio.run(welcome())
    assert "TLS" in capsys.readouterr().err


def test_the_rehearsal_runs_its_operations_and_leaves_nothing(new_settings, cypher):
    async def warmed_up():
        logs.current_request.set(logs.RequestInfo())
        async with open_runtime(new_settings()) as runtime:
            await warmup.for_agents(runtime)
            await warmup.for_admins(runtime)
        return logs.request_info()

    request_info = asyncio.run(warmed_up())

    rehearsed = {"memory.write", "memory.archive", "memory.recall", "memory.list", "overview.get"}
    assert rehearsed <= request_info.operations
    assert request_info.error is None
    assert cypher("MATCH (w:Workspace {name: 'Warm-up'}) RETURN w") == []
