"""What is reported, and what a message holds."""

import re
from datetime import timedelta

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from engram.domain.webhooks import deliveries
from engram.domain.webhooks.webhook import EventType
from tests.support.console import Console
from tests.support.webhooks import Hook

ANA = {"type": "USER", "name": "ana"}


def test_a_proposal_arrives_signed_and_without_its_text(team, other_team, receiver):
    team.agent.write("From before.", propose=True)
    hook = Hook(team.admin, f"{receiver.url}/in?token=1")
    other_team.agent.write("Another workspace's.", propose=True)
    team.agent.write("Not a proposal.")
    proposal = team.agent.write("Ship on Mondays.", propose=True)

    hook.latest(status="DELIVERED")

    [request] = receiver.requests
    assert request.path == "/in?token=1"
    assert Webhook(hook.secret).verify(request.body, request.headers) == {
        "type": "memory.proposed",
        "timestamp": proposal["createdAt"],
        "data": {
            "workspace": {"id": team.owner.workspace_id, "name": "Team"},
            "url": f"{team.owner.url}/review?proposal={proposal['id']}",
            "by": "member agent",
            "memoryId": proposal["id"],
            "memory": {
                "id": proposal["id"],
                "version": 1,
                "status": "PROPOSED",
                "memoryClass": "OBSERVATION",
                "proposal": {"action": "CREATE", "targetId": None},
            },
        },
    }
    with pytest.raises(WebhookVerificationError):
        Webhook(hook.secret).verify(request.body + b" ", request.headers)


def test_each_event_says_what_happened_then_however_late_it_is_sent(team, receiver):
    owner, agent = team.owner, team.agent
    rule = owner.write("Never deploy on a Friday.", memoryClass="RULE", enforcement=90)
    good, bad, gone = (agent.write(text, propose=True) for text in ("Oak.", "Tuna.", "Violin."))
    hook = Hook(team.admin, receiver.url, *EventType)
    hook.update(paused=True)

    owner.approve(good)
    team.admin.change("memoryReject", id=bad["id"])
    owner.change("memoryArchive", id=good["id"])
    agent.change("memoryArchive", id=gone["id"])
    agent.change("memoryRestore", id=gone["id"])
    agent.change("memoryAddEvidence", id=rule["id"], supports=True)
    for api, adherence in (
        (owner, "FOLLOWED"),
        (agent.user("bo"), "DEVIATED"),
        (agent, "DEVIATED"),
    ):
        api.mutate("memoriesCite", citations=[{"memory": rule["id"], "adherence": adherence}])
    owner.mutate("memoryErase", id=bad["id"])
    assert receiver.requests == []
    hook.update(paused=False)

    names = {good["id"]: "good", bad["id"]: "bad", gone["id"]: "gone", rule["id"]: "rule"}
    assert [
        (it["type"], names[data["memoryId"]], data.get("decision", data.get("change")), data["by"])
        for it in receiver.wait_for(10)
        for data in [it["data"]]
    ] == [
        ("proposal.decided", "good", "APPROVED", "Owner"),
        ("memory.changed", "good", "CHANGED", "Owner"),
        ("proposal.decided", "bad", "REJECTED", None),
        ("memory.changed", "bad", "CHANGED", None),
        ("memory.changed", "good", "CHANGED", "Owner"),
        ("memory.changed", "gone", "CHANGED", "member agent"),
        ("memory.proposed", "gone", None, "member agent"),
        ("memory.changed", "gone", "CHANGED", "member agent"),
        ("rule.violated", "rule", None, "member agent"),
        ("memory.changed", "bad", "ERASED", None),
    ]
    assert owner.verify()["intact"]


def test_a_conflict_is_reported_once_without_anyone_looking_and_a_repeat_is_not(team, receiver):
    hook = Hook(team.admin, receiver.url, "CONFLICT_FOUND", includeText=True)
    team.agent.write("The office is closed on public holidays.")
    team.agent.write("On public holidays the office is closed.")
    older = team.agent.write("Deploys take 10 minutes.")
    newer = team.agent.write("Deploys take 25 minutes.")

    [event] = receiver.wait_for(1)
    assert (event["type"], event["data"]["otherId"]) == ("conflict.found", older["id"])
    assert event["data"]["memory"]["content"] == newer["content"]

    team.agent.update(newer, tags=["ops"])
    assert team.owner.query("nearMatches", "totalCount")["totalCount"] == 2
    hook.update(events=["CONFLICT_FOUND", "MEMORY_PROPOSED"])
    team.agent.write("The end.", propose=True)
    assert [it["type"] for it in receiver.wait_for(2)] == ["conflict.found", "memory.proposed"]


@pytest.mark.parametrize("format", ["STANDARD", "SLACK"])
def test_private_text_is_never_sent(team, receiver, clock, format):
    owner = team.owner
    anas = owner.write("Hidden 1.", scope=ANA)
    hook = Hook(team.admin, receiver.url, *EventType, format=format, includeText=True)
    hook.update(paused=True)
    owner.write("Hidden 2.", title="Hidden 3", sensitive=True, propose=True)
    team.agent.user("ana").write("Hidden 4.")
    team.agent.change(
        "memoryUpdate", id=anas["id"], input={"scope": {"type": "WORKSPACE"}}, propose=True
    )
    owner.mutate("conversationAppend", session="s", turns=[{"speaker": "Bo", "text": "Hidden 5."}])
    owner.mutate("memoryErase", id=owner.write("Hidden 6.", propose=True)["id"])
    owner.write("Shown.", propose=True)
    clock.advance(seconds=6)
    hook.update(paused=False)

    hook.latest(status="DELIVERED")

    sent = b"".join(request.body for request in receiver.requests).decode()
    assert "Shown." in sent
    assert not re.findall(r"Hidden|\bana\b", sent)


def test_a_burst_of_proposals_is_one_chat_message_that_links_to_their_cards(
    team, receiver, clock, monkeypatch
):
    for name in ("BURST_GAP", "LONGEST_BURST"):  # A busy machine must not end the burst.
        monkeypatch.setattr(deliveries, name, timedelta(hours=1))
    hook = Hook(team.admin, receiver.url, format="SLACK")
    first = team.agent.write("Crate 0.", propose=True)
    for start in range(1, 60, 20):
        numbers = range(start, min(start + 20, 60))
        team.agent.write_many([{"content": f"Crate {n}.", "propose": True} for n in numbers])
    clock.advance(hours=1)

    assert hook.latest(status="DELIVERED")["eventCount"] == 60

    [message] = receiver.wait_for(1)
    heading, *listed, more = message["text"].splitlines()
    card = f"/review?proposal={first['id']}"
    assert heading == "60 new proposals to review in `Team`:"
    assert listed[0] == f"• <{team.owner.url}{card}|New memory> by `member agent`"
    assert (len(listed), more) == (5, f"• <{team.owner.url}/review|And 55 more>")
    console = Console(team.owner.url)
    with console.http:
        console.sign_in(team.admin.key)
        assert "Crate 0." in console.open(card).text(".proposal .proposed")


def test_a_burst_ends_after_five_quiet_seconds_or_a_minute(clock):
    start = clock()

    def lasts(*seconds):
        moments = (start + timedelta(seconds=it) for it in seconds)
        events = [deliveries.Event.model_construct(at=moment) for moment in moments]
        return (deliveries.end_of_burst(events) - start).total_seconds()

    assert [lasts(0), lasts(0, 4, 8), lasts(*range(0, 90, 3))] == [5, 13, 60]


def test_a_chat_finds_no_markup_in_a_text_or_a_name(team, receiver, clock):
    Hook(team.admin, receiver.url, format="SLACK", includeText=True)
    agent = team.add("MEMBER", "AGENT", name="<!here>")
    agent.write("`*Hi*`\n<!channel> @all & <x:y|z>\u202e" + "!" * 300, propose=True)
    clock.advance(seconds=6)

    [message] = receiver.wait_for(1)

    assert message["text"].splitlines()[1].partition("|New memory> ")[2] == (
        "by `&lt;!here&gt;`: `'*Hi*' &lt;!channel&gt; @\u200ball &amp; &lt;x:y|z&gt; "
        + "!" * 167
        + "…`"
    )
