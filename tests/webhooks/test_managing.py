"""Webhooks in the API and the console, and beside export, erasure and the audit log."""

import pytest
from standardwebhooks import Webhook

from engram.domain import limits
from tests.support.api import refused
from tests.support.console import Console
from tests.support.webhooks import Hook


@pytest.fixture
def console(team):
    console = Console(team.admin.url)
    with console.http:
        console.sign_in(team.admin.key)
        yield console


def test_bad_input_names_its_field(team, receiver, monkeypatch):
    for url in ("", "no address", "ftp://127.0.0.1/", "http://", f"{receiver.url}/{'x' * 3000}"):
        with refused("INVALID_INPUT", "url"):
            Hook(team.admin, url)
    hook = Hook(team.admin, receiver.url)
    with refused("INVALID_INPUT", "events"):
        hook.update(events=[])
    monkeypatch.setattr(limits, "WEBHOOKS", 1)
    with refused("LIMIT_EXCEEDED"):
        Hook(team.admin, receiver.url)


def test_another_workspace_sees_and_changes_nothing(team, other_team, receiver):
    hook, stranger = Hook(team.admin, receiver.url), other_team.owner
    delivery = hook.test()
    hook.api = stranger

    assert stranger.query("webhooks", "id") == []
    with refused("NOT_FOUND"):
        hook.deliveries()
    with refused("NOT_FOUND"):
        stranger.mutate("webhookDeliveryResend", id=delivery["id"])


def test_the_address_and_secret_are_in_no_export_audit_record_or_node(team, receiver, stored_text):
    hook = Hook(team.admin, f"{receiver.url}/first-token", includeText=True)
    hook.update(url=f"{receiver.url}/second-token", includeText=False)
    hook.test()

    export = team.owner.http.get("/api/export", headers=team.owner.headers).text
    records = team.owner.query("auditRecords", "nodes { details }", filter={"target": hook.id})

    assert records["nodes"][1]["details"] == {
        "includeText.from": True,
        "includeText.to": False,
        "urlChanged": True,
    }
    for text in (export, stored_text(team)):
        assert hook.id in text
        assert "-token" not in text and hook.secret.removeprefix("whsec_") not in text
    assert team.owner.verify()["intact"]


def test_erasure_is_reported_and_deletion_leaves_nothing(team, receiver, stored_text):
    memory = team.owner.write("Soon gone.")
    hook = Hook(team.admin, receiver.url, "MEMORY_CHANGED", includeText=True)

    team.owner.mutate("workspaceErase", confirmName="Team")

    [event] = receiver.wait_for(1)
    assert (event["data"]["memoryId"], event["data"]["memory"]) == (memory["id"], None)
    hook.latest(status="DELIVERED")
    team.admin.mutate("webhookDelete", id=hook.id)
    assert "Webhook" not in stored_text(team)


def test_one_that_cannot_be_decrypted_can_still_be_seen_and_deleted(
    team, receiver, cypher, console
):
    hook = Hook(team.admin, receiver.url)
    lose_key = "MATCH (n:Webhook {id: $id}) SET n.sealed = replace(n.sealed, 'v1:', 'v1:lost')"
    cypher(lose_key, id=hook.id)

    assert team.admin.query("webhooks", "url") == [{"url": None}]
    assert "lacks the encryption key" in hook.test()["problem"]
    page = console.open("/settings/webhooks").follow("Encrypted with a key that this server lacks")
    assert page.press("Delete the webhook").text(".banner") == "Deleted the webhook."


def test_an_admin_creates_tests_and_edits_one_in_the_console(team, receiver, console):
    form = console.open("/settings/members").follow("Webhooks")
    url = f"{receiver.url}/a-token"
    assert "choose at least one" in form.press("Create webhook", url=url, events=None).text()

    created = form.press("Create webhook", url=url)
    assert "already sends" in form.press("Create webhook", url=url).text("[role=alert]")
    assert "a-token" not in created.text()
    page = created.follow("Open it").press("Send a test")

    assert page.text(".banner") == "The test arrived. The answer was 204."
    Webhook(created.text("#secret")).verify(receiver.requests[0].body, receiver.requests[0].headers)

    [webhook] = team.admin.query("webhooks", "id")
    team.owner.mutate("webhookUpdate", id=webhook["id"], input={"includeText": True})
    page = page.press("Save the webhook", events=["RULE_VIOLATED", "MEMORY_PROPOSED"])
    assert team.admin.query("webhooks", "url events includeText") == [
        {"url": url, "events": ["MEMORY_PROPOSED", "RULE_VIOLATED"], "includeText": True}
    ]

    receiver.status = 503
    page = page.press("Pause").press("Send a test")
    assert page.text(".banner") == "The test failed. The receiver answered 503."
    assert page.texts(".rows .badge") == ["Failed", "Delivered"]
    assert page.follow("Show only the undelivered").texts(".rows .badge") == ["Failed"]
    assert "Paused" not in page.press("Resume").text()
