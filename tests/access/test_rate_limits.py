"""Rate limits, for keys and for failed sign-ins."""

import pytest

from tests.support.console import Console
from tests.support.server import FakeClock, running
from tests.support.sockets import socket_of

WHO = "{ viewer { principal { id } } }"


@pytest.fixture(scope="module")
def strict(new_settings):
    clock = FakeClock()
    settings = new_settings(requests_per_minute=5, failed_sign_ins_per_minute=3)
    with running(settings, clock) as started:
        yield started, clock


@pytest.fixture
def server(strict):
    started, clock = strict
    clock.advance(minutes=2)
    return started


def test_a_key_is_limited_on_every_transport_until_its_minute_ends(server, strict):
    owner = server.api(server.credentials.owner_key)
    assert [owner.post(WHO).status_code for _ in range(6)] == [200] * 5 + [429]

    headers = {"Authorization": f"Bearer {owner.key}"}
    for response in (
        owner.post(WHO),
        server.http.post("/mcp", json={}, headers=headers),
        server.http.get("/api/export", headers=headers),
    ):
        assert response.status_code == 429
        assert 0 < int(response.headers["Retry-After"]) <= 60
    with socket_of(owner) as socket:
        socket.start(WHO)
        assert socket.error() == "RATE_LIMITED"

    assert server.api(server.credentials.agent_key).post(WHO).status_code == 200
    strict[1].advance(minutes=1)
    assert owner.post(WHO).status_code == 200


def test_bad_keys_are_limited_without_locking_out_a_good_one(server):
    statuses = [server.api(f"engram_{n}").post(WHO).status_code for n in range(5)]

    assert statuses == [401] * 3 + [429] * 2
    assert server.http.get("/api/export").status_code == 429
    assert server.api(server.credentials.owner_key).post(WHO).status_code == 200


def test_the_console_sign_in_is_limited_too(server):
    console = Console(server.url)
    with console.http:
        statuses = [console.sign_in(f"engram_{n}").status for n in range(5)]

        assert statuses[-1] == 429 != statuses[0]
        assert console.sign_in(server.credentials.owner_key).status == 200
