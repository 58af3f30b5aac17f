"""At least once, by one process at a time, and only to addresses that are allowed."""

import socket
import ssl
from datetime import datetime, timedelta

import pytest

from engram.domain.webhooks.deliveries import RETRY_DELAYS
from engram.service.webhooks import sending
from tests.support.api import refused
from tests.support.server import running
from tests.support.tls_proxy import tls_proxy
from tests.support.waiting import wait_until
from tests.support.webhooks import Hook, receiving


def delay_of(delivery):
    attempted, due = (
        datetime.fromisoformat(delivery[it]) for it in ("attemptedAt", "nextAttemptAt")
    )
    return due - attempted


def ids_of(receiver):
    return [request.headers["webhook-id"] for request in receiver.requests]


def test_a_failure_backs_off_is_given_up_and_can_be_sent_again(team, receiver, clock):
    receiver.status, receiver.headers = 429, {"Retry-After": "600"}
    hook = Hook(team.admin, receiver.url)
    team.agent.write("Waiting.", propose=True)

    delays = []
    for attempts in range(1, len(RETRY_DELAYS) + 1):
        delays.append(delay_of(hook.latest(attempts=attempts, status="PENDING")))
        receiver.status, receiver.headers = 500, {"Retry-After": "soon"}
        clock.offset += delays[-1]
    failed = hook.latest(status="FAILED", problem="The receiver answered 500.")

    assert delays == [timedelta(minutes=10), *RETRY_DELAYS[1:]]
    assert hook.deliveries(undelivered=True) == [failed]
    receiver.status = 200
    team.admin.mutate("webhookDeliveryResend", id=failed["id"])
    hook.latest(status="DELIVERED", problem=None)
    assert ids_of(receiver) == [failed["id"]] * (len(RETRY_DELAYS) + 2)
    assert hook.deliveries(undelivered=True) == []

    clock.advance(days=31)
    team.agent.write("A month later.", propose=True)
    wait_until(lambda: failed["id"] not in [it["id"] for it in hook.deliveries()], timeout=60)


def test_a_silent_receiver_holds_up_no_write_and_no_other_webhook(team, receiver):
    with receiving() as silent:
        silent.answering.clear()
        held = Hook(team.admin, silent.url)
        Hook(team.admin, receiver.url)
        team.agent.write("One.", propose=True)
        silent.wait_for(1)

        team.agent.write("Two.", propose=True)
        receiver.wait_for(2)

        assert [it["attempts"] for it in held.deliveries()] == [0]
        silent.answering.set()
        silent.wait_for(2)
        held.latest(status="DELIVERED")


def test_a_test_says_why_it_failed_and_follows_no_redirect(team, receiver, monkeypatch):
    hook = Hook(team.admin, receiver.url)
    assert (hook.test()["status"], receiver.wait_for(1)[0]["type"]) == ("DELIVERED", "webhook.test")

    with receiving() as elsewhere:
        receiver.status, receiver.headers = 307, {"Location": elsewhere.url}
        redirected = hook.test()
    assert redirected["problem"] == "The receiver answered 307. Redirects are not followed."
    assert (redirected["status"], elsewhere.requests) == ("FAILED", [])

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hook.update(url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert hook.test()["problem"] == "The receiver could not be reached."

    hook.update(url=receiver.url)
    receiver.answering.clear()
    monkeypatch.setattr(sending, "ATTEMPT_SECONDS", 0.2)
    assert hook.test()["problem"] == "The receiver didn't answer within 0.2 seconds."


def test_a_certificate_is_checked_against_the_name_and_no_proxy_is_used(
    team, receiver, tmp_path, monkeypatch
):
    with tls_proxy(tmp_path, receiver.url) as url, receiving() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        hook = Hook(team.admin, url)
        assert "certificate is not trusted" in hook.test()["problem"]

        trusting = ssl.create_default_context(cafile=tmp_path / "proxy.pem")
        monkeypatch.setattr(sending, "_tls", lambda: trusting)
        assert hook.test()["status"] == "DELIVERED"

        hook.update(url=url.replace("127.0.0.1", "localhost"))
        assert "for another host" in hook.test()["problem"]
    assert (len(receiver.requests), proxy.requests) == (1, [])


def test_two_servers_send_each_event_once_and_a_restart_loses_none(new_settings, receiver):
    settings = new_settings()
    with running(settings) as first:
        owner = first.api(first.credentials.owner_key)
        hook = Hook(owner, receiver.url)
        with running(settings):
            for number in range(10):
                owner.write(f"Crate {number}.", propose=True)
            receiver.wait_for(10)
            hook.latest(status="DELIVERED")
        assert len(set(ids_of(receiver))) == len(receiver.requests) == 10

        receiver.answering.clear()
        cut_off = owner.write("Under way.", propose=True)
        receiver.wait_for(11)
        unread = owner.write("Only in the change log.", propose=True)
    receiver.answering.set()

    with running(settings) as restarted:
        events = receiver.wait_for(13)
        restarted.api(owner.key).mutate("webhookDelete", id=hook.id)
    assert [it["data"]["memoryId"] for it in events[11:]] == [cut_off["id"], unread["id"]]
    assert ids_of(receiver)[10] == ids_of(receiver)[11]


def test_the_lease_of_a_killed_process_runs_out(team, receiver, clock, cypher):
    hook = Hook(team.admin, receiver.url)
    cypher(
        "MATCH (n:Webhook {id: $id}) SET n.leaseHolder = 'killed', n.leaseUntil = $until",
        id=hook.id,
        until=clock() + timedelta(hours=1),
    )
    Hook(team.admin, f"{receiver.url}/free")
    team.agent.write("Waiting.", propose=True)
    receiver.wait_for(1)
    assert hook.deliveries() == []

    clock.advance(hours=1)

    hook.latest(status="DELIVERED")


@pytest.fixture(scope="module")
def guarded(server, new_settings):
    """A server of the same store and keys, whose operator has listed no exception."""
    keys = (server.settings.server.data_dir / "encryption.keys").read_text()
    settings = new_settings(webhook_allowed_hosts=(), bootstrap=False, encryption_keys=keys)
    with running(settings) as started:
        yield started


def test_loopback_is_refused_in_any_spelling_and_again_when_sending(team, receiver, guarded):
    admin, port = guarded.api(team.admin.key), receiver.server_port
    hook = Hook(team.admin, f"http://localhost:{port}")
    hook.api = admin

    for host in ("127.0.0.1", "LOCALHOST", "2130706433", "0x7f.1", "[::ffff:7f00:1]", "a@127.1"):
        with refused("INVALID_INPUT", "url") as caught:
            Hook(admin, f"http://{host}:{port}")
        assert "ENGRAM_WEBHOOK_ALLOWED_HOSTS" in caught.value.message
    with refused("INVALID_INPUT", "url"):
        hook.update(url=receiver.url)

    assert "private, loopback or link-local" in hook.test()["problem"]
    assert receiver.requests == []
