import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from engram.domain import limits
from tests.support.api import Refused, refused
from tests.support.knowledge import set_state
from tests.support.server import running

EXCHANGES = Path(__file__).parents[1] / "data/samples/openfang/kv_exchanges.json"
AWS_KEY = "AKIA" + "IOSFODNN7EXAMPLE"


def kv(api, method, path="", body=None, *, agent=None, headers=None):
    return api.http.request(
        method,
        f"/api/memory/agents/{agent or api.id}/kv{path}",
        content=body,
        headers={"Authorization": f"Bearer {api.key}", **(headers or {})},
    )


def answer(response):
    return response.status_code, response.json()


def entry(api, key, **arguments):
    return api.query("stateEntry", "value version sensitive", key=key, **arguments)


def test_any_json_value_is_read_back_through_both_transports(team):
    values = [None, False, 0, "", "ü", 2**70, 1.5, [], {}, {"value": {"b": [1, None], "a": "x"}}]
    for version, value in enumerate(values, 1):
        set_state(team.agent, "a", value)
        kv(team.agent, "PUT", "/b", json.dumps(value))

        assert answer(kv(team.agent, "GET", "/a")) == (200, value)
        assert entry(team.agent, "b") == {"value": value, "version": version, "sensitive": False}


def test_the_documented_dialect(team):
    api = team.agent

    assert answer(kv(api, "GET")) == (200, {})
    assert answer(kv(api, "PUT", "/a/b%20ü", '{"value": 4}')) == (200, {"status": "ok"})
    assert answer(kv(api, "GET")) == (200, {"a/b ü": {"value": 4}})
    assert answer(kv(api, "DELETE", "/a/b%20ü")) == (200, {"status": "deleted"})
    for method in ("GET", "DELETE"):
        assert answer(kv(api, method, "/a/b%20ü")) == (404, {"error": "Key not found"})


def test_the_served_dialect_repeats_openfangs_exchanges(new_settings):
    exchanges = json.loads(EXCHANGES.read_text(encoding="utf-8"))
    with running(new_settings(kv_dialect="v0.6.9")) as server:
        agent = server.new_team().add("MEMBER", "AGENT", name=exchanges[0]["path"].split("/")[4])
        for exchange in exchanges:
            response = server.http.request(
                exchange["method"],
                exchange["path"],
                json=exchange.get("body"),
                headers={"X-API-Key": agent.key},
            )
            assert answer(response) == (exchange["status"], exchange["response"])


def test_compare_and_set_loses_no_increment(team):
    api = team.agent
    set_state(api, "count", 0, expectedVersion=0)

    def increment(_):
        while True:
            seen = entry(api, "count")
            with suppress(Refused):
                return set_state(api, "count", seen["value"] + 1, expectedVersion=seen["version"])

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(increment, range(12)))

    assert entry(api, "count") == {"value": 12, "version": 13, "sensitive": False}
    with refused("STALE_VERSION", "expectedVersion"):
        set_state(api, "count", 0, expectedVersion=0)
    with refused("STALE_VERSION", "expectedVersion"):
        api.mutate("stateDelete", key="count", expectedVersion=1)
    deletions = [api.mutate("stateDelete", "deleted", key="count")["deleted"] for _ in range(2)]
    assert deletions == [True, False]


def test_compare_and_set_over_http_uses_etags(team):
    api, is_new = team.agent, {"If-None-Match": "*"}
    is_first = {"If-Match": kv(api, "PUT", "/k", "1", headers=is_new).headers["ETag"]}

    assert kv(api, "PUT", "/k", "2", headers=is_new).status_code == 409
    assert kv(api, "PUT", "/k", "3", headers=is_first).status_code == 200
    assert kv(api, "DELETE", "/k", headers=is_first).status_code == 409
    current = kv(api, "GET", "/k")
    assert (current.json(), current.headers["ETag"]) == (3, '"2"')


def test_only_its_owner_or_an_admin_writes_an_agents_state(team):
    owner, other = team.add("MEMBER", "AGENT", name="scout"), team.agent
    set_state(owner, "k", "mine")
    set_state(other, "k", "theirs")

    for method in ("PUT", "DELETE"):
        assert kv(other, method, "/k", "1", agent=owner.id).status_code == 403
    with refused("FORBIDDEN"):
        set_state(team.member, "k", 1, agent="scout")
    assert entry(other, "k", agent="scout")["value"] == "mine"
    assert kv(team.admin, "PUT", "/k", "2", agent="scout").status_code == 200
    assert (entry(owner, "k")["value"], entry(other, "k")["value"]) == (2, "theirs")
    assert len(team.owner.audit(action="state.set", outcome="DENIED")) == 2


def test_an_agent_is_looked_for_in_the_callers_workspace(team, other_team):
    set_state(other_team.agent, "k", 1)

    for method, path in (("GET", ""), ("GET", "/k"), ("PUT", "/k"), ("DELETE", "/k")):
        assert kv(team.owner, method, path, "1", agent=other_team.agent.id).status_code == 404
    assert team.owner.http.get(f"/api/memory/agents/{team.agent.id}/kv").status_code == 401


def test_all_keys_are_listed_in_order_however_many_pages_they_fill(team, monkeypatch):
    for key in "cab":
        set_state(team.agent, key, key)
    monkeypatch.setattr(limits, "PAGE", 2)
    monkeypatch.setattr(limits, "STATE_KEYS", 3)

    assert list(kv(team.agent, "GET").json()) == ["a", "b", "c"]
    page = team.agent.query("stateEntries", "nodes { key } pageInfo { hasNextPage }", first=1)
    assert page == {"nodes": [{"key": "a"}], "pageInfo": {"hasNextPage": True}}
    assert set_state(team.agent, "a", 1)["version"] == 2
    with refused("LIMIT_EXCEEDED", "key"):
        set_state(team.agent, "d", 1)


def test_a_sensitive_value_stays_encrypted_when_overwritten(team, stored_text):
    kv(team.agent, "PUT", "/token?sensitive=true", '"plum-otter"')
    assert "plum" not in stored_text(team)

    set_state(team.agent, "token", AWS_KEY)

    assert entry(team.agent, "token") == {"value": AWS_KEY, "version": 2, "sensitive": True}
    assert AWS_KEY not in stored_text(team)


def test_a_secret_in_a_plain_value_is_taken_out_and_the_caller_told(team):
    response = kv(team.agent, "PUT", "/k", json.dumps({"key": AWS_KEY}))

    assert response.headers["Engram-Redacted"] == "aws-access-key"
    assert entry(team.agent, "k")["value"] == {"key": "[REDACTED aws-access-key]"}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/k", ""),
        ("/k", "{'a': 1}"),
        ("/k", "NaN"),
        ("/k", "1e999"),
        ("/k", b"\xff"),
        ("/k", '"\\u0000"'),
        pytest.param("/k", "[" * 30 + "]" * 30, id="deep"),
        pytest.param("/k", json.dumps("x" * 70_000), id="large"),
        pytest.param("/" + "k" * 201, "1", id="long key"),
        ("/", "1"),
        ("/k?sensitive=perhaps", "1"),
    ],
)
def test_a_bad_request_gets_a_coded_error_and_writes_nothing(team, path, body):
    response = kv(team.owner, "PUT", path, body)

    assert (response.status_code, response.json()["code"]) == (400, "INVALID_INPUT")
    assert kv(team.owner, "GET").json() == {}


def test_a_page_can_end_on_the_longest_key(team):
    keys = [letter * limits.NAME_CHARS for letter in "😀😁"]
    for key in keys:
        set_state(team.agent, key, 1)
    selection = "nodes { key } pageInfo { endCursor }"

    cursor = team.agent.query("stateEntries", selection, first=1)["pageInfo"]["endCursor"]

    assert team.agent.query("stateEntries", selection, after=cursor)["nodes"] == [{"key": keys[1]}]
