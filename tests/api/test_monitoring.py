"""Logs and metrics."""

import json
import logging

import pytest

from engram.logs import JsonFormatter
from tests.support.api import refused
from tests.support.metrics import metric
from tests.support.waiting import wait_until


@pytest.fixture
def log(caplog):
    """Returns the lines so far, as a server at its most talkative would write them."""
    caplog.set_level(logging.DEBUG, "engram")
    caplog.handler.setFormatter(JsonFormatter())
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


def line_of(response, log):
    id = response.headers["X-Request-ID"]
    lines = wait_until(lambda: [x for x in log() if x.get("request_id") == id and "status" in x])
    return lines[0]


def test_a_request_is_logged_with_its_id_caller_and_operations(team, log):
    response = team.viewer.post('mutation { memoryWrite(input: {content: "Hush."}) { created } }')

    line = line_of(response, log)
    assert (line["method"], line["route"], line["status"]) == ("POST", "/graphql", 200)
    assert (line["operations"], line["error"]) == (["memory.write"], "FORBIDDEN")
    assert line["workspace_id"] == team.owner.workspace_id
    assert line["key_id"].startswith("key_")


@pytest.mark.parametrize("offered, kept", [("trace-1.2", True), ('a"b', False), ("x" * 65, False)])
def test_a_plain_request_id_is_passed_on(server, offered, kept):
    response = server.http.get("/healthz", headers={"X-Request-ID": offered})
    assert (response.headers["X-Request-ID"] == offered) is kept


def test_no_text_and_no_key_reaches_the_log(team, cypher, log):
    owner = team.owner
    memory = owner.write("The zebra sleeps.", tags=["zebra"])
    owner.recall("zebra")
    owner.post("query zebra { zebra }")
    owner.http.get("/zebra?q=zebra", headers={"X-Request-ID": owner.key})
    owner.http.post("/mcp", json={"zebra": 1}, headers={"Authorization": f"Bearer {owner.key}"})
    cypher("MATCH (m:AgentMemory {id: $id}) SET m.weight = m.content", id=memory["id"])
    failed = owner.post("{ memories { nodes { id } } }")
    logging.getLogger("some.library").warning("Could not read zebra")

    assert line_of(failed, log)["error"] == "INTERNAL"
    [crash] = [line for line in log() if "traceback" in line]
    assert crash["request_id"] == failed.headers["X-Request-ID"]
    assert "zebra" not in str(log())
    assert owner.key not in str(log())


def test_metrics_count_operations_and_errors(team):
    def read():
        http, operation = team.owner.http, "memory.write"
        return (
            metric(http, "engram_operation_duration_seconds_count", operation=operation),
            metric(http, "engram_operation_errors_total", operation=operation, code="FORBIDDEN"),
        )

    before = read()
    team.agent.write("Water the plants.", propose=True)
    with refused("FORBIDDEN"):
        team.viewer.write("Let them dry.")

    assert [now - then for now, then in zip(read(), before, strict=True)] == [2, 1]
    assert team.owner.workspace_id not in team.owner.http.get("/metrics").text
