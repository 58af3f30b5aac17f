"""Which web pages may call the API."""

import pytest
from websockets.exceptions import InvalidStatus

from tests.support.server import running
from tests.support.sockets import socket_of

FRIEND = "https://app.example.com"


@pytest.fixture(scope="module")
def open_server(new_settings):
    with running(new_settings(cors_origins="https://App.example.com/, http://localhost:3000")) as s:
        yield s


def preflight(server, origin):
    asked = {"Method": "POST", "Headers": "authorization,content-type"}
    headers = {f"Access-Control-Request-{name}": value for name, value in asked.items()}
    return server.http.options("/graphql", headers={"Origin": origin, **headers})


def test_by_default_no_other_origin_is_allowed(server):
    assert "Access-Control-Allow-Origin" not in preflight(server, FRIEND).headers


def test_only_a_listed_origin_is_allowed_and_never_with_cookies(open_server):
    allowed = preflight(open_server, FRIEND)

    assert (allowed.status_code, allowed.headers["Access-Control-Allow-Origin"]) == (200, FRIEND)
    assert "Access-Control-Allow-Credentials" not in allowed.headers
    assert preflight(open_server, "https://other.example.com").status_code == 400


def test_the_same_list_holds_for_websockets(open_server):
    owner = open_server.api(open_server.credentials.owner_key)
    with socket_of(owner, origin=FRIEND) as socket:
        socket.start("{ viewer { role } }")
        assert socket.receive()["payload"] == {"data": {"viewer": {"role": "OWNER"}}}
    with pytest.raises(InvalidStatus), socket_of(owner, origin="https://other.example.com"):
        pass


def test_mcp_refuses_a_foreign_origin_even_after_dns_rebinding(open_server):
    owner = open_server.api(open_server.credentials.owner_key)

    def status(**headers):
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        headers |= owner.headers | {"Accept": "application/json"}
        return open_server.http.post("/mcp", json=ping, headers=headers).status_code

    assert [status(), status(Origin=FRIEND), status(Origin=owner.url)] == [200] * 3
    assert status(Origin="null") == 403
    assert status(Origin="http://other.example.com", Host="other.example.com") == 403
