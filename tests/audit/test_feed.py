"""The change feed."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import pytest
from websockets.exceptions import ConnectionClosed

from engram.service.audit import feed
from tests.support.api import Api, refused
from tests.support.sockets import FOLLOW, following, socket_of
from tests.support.waiting import wait_until

PAGE = "cursor hasMore changes { cursor kind memoryId }"


def summary(changes):
    return [(change["kind"], change["memoryId"]) for change in changes]


def test_new_proposed_changed_and_erased_memories_arrive_in_order(team):
    with following(team.viewer) as socket:
        note = team.owner.write("The lift is slow.")
        [created] = socket.changes(1)
        proposal = team.agent.write("Take the stairs.", propose=True)
        team.owner.approve(proposal)
        team.owner.update(note, content="The lift is broken.")
        seen = socket.changes(3)
        team.owner.mutate("memoryErase", id=note["id"])
        [erased] = socket.changes(1)

    assert summary([created, *seen, erased]) == [
        ("CREATED", note["id"]),
        ("PROPOSED", proposal["id"]),
        ("CHANGED", proposal["id"]),
        ("CHANGED", note["id"]),
        ("ERASED", note["id"]),
    ]
    assert created["memory"] == {"content": "The lift is slow.", "status": "ACTIVE"}
    assert seen[-1]["memory"]["content"] == "The lift is broken."
    assert erased["memory"] is None


def test_a_cursor_resumes_without_gap_or_repeat(team):
    ids = [r["memory"]["id"] for r in team.owner.write_many([{"content": c} for c in "abc"])]
    with following(team.owner, "0") as socket:
        [first] = socket.changes(1)
    with following(team.owner, first["cursor"]) as socket:
        ids.append(team.owner.write("d")["id"])
        rest = socket.changes(3)

    assert [change["memoryId"] for change in (first, *rest)] == ids


def test_without_a_cursor_it_starts_now(team):
    team.owner.write("Before.")
    with socket_of(team.owner, key_in_header=True) as socket, ThreadPoolExecutor() as threads:
        socket.start(FOLLOW)
        first = threads.submit(socket.changes, 1)
        # Nothing says when a subscription has begun, so write until it is heard.
        wait_until(lambda: team.owner.write(f"After {uuid4()}.") and first.done())

    assert first.result()[0]["memory"]["content"].startswith("After")


def test_polling_gives_the_same_changes_in_pages(team):
    team.owner.write_many([{"content": f"Crate {n}."} for n in range(7)])
    polled, page = [], {"cursor": "0", "hasMore": True}
    while page["hasMore"]:
        page = team.owner.query("memoryChanges", PAGE, after=page["cursor"], first=3)
        polled += page["changes"]

    with following(team.owner, "0") as socket:
        assert summary(socket.changes(7)) == summary(polled)


def test_a_replay_keeps_what_a_memory_began_as_and_nothing_of_an_erased_one(team):
    approved = team.owner.approve(team.agent.write("Label the cables.", propose=True))
    gone = team.owner.write("The door code is on a note.")
    team.owner.mutate("memoryErase", id=gone["id"])
    with refused("FORBIDDEN"):
        team.viewer.mutate("memoryErase", id=approved["id"])

    assert summary(team.viewer.query("memoryChanges", PAGE, after="0")["changes"]) == [
        ("PROPOSED", approved["id"]),
        ("CHANGED", approved["id"]),
        ("ERASED", gone["id"]),
    ]


@pytest.mark.parametrize("cursor", ["soon", "-1", "999999", "9" * 30])
def test_a_wrong_cursor_is_refused(team, cursor):
    with following(team.owner, cursor) as socket:
        assert socket.error() == "INVALID_INPUT"


def test_it_ends_with_its_key_and_tells_nothing_written_since(team):
    with following(team.member) as socket:
        key = team.owner.query("keys", "nodes { id }")["nodes"][-1]["id"]
        team.owner.write("Seen.")
        socket.changes(1)
        team.owner.mutate("keyRevoke", id=key)
        team.owner.write("Not seen.")

        assert socket.error() == "UNAUTHENTICATED"
        assert socket.receive()["type"] == "complete"
        socket.start("{ memories { totalCount } }", id="2")
        assert socket.error() == "UNAUTHENTICATED"


def test_it_ends_when_its_key_expires(team, clock, monkeypatch):
    monkeypatch.setattr(feed, "RECHECK_SECONDS", 0.1)
    key = {"principal": team.owner.id, "expiresAt": (clock() + timedelta(hours=1)).isoformat()}
    expiring = Api(team.owner.http, team.owner.mutate("keyCreate", "secret", input=key)["secret"])
    with following(expiring) as socket:
        team.owner.write("Seen.")
        socket.changes(1)
        clock.advance(hours=2)
        assert socket.error() == "UNAUTHENTICATED"


def test_a_socket_with_a_bad_key_is_closed(server):
    with pytest.raises(ConnectionClosed, match="4403"), socket_of(server.api("engram_wrong")):
        pass


def test_a_failure_behind_the_feed_is_masked(team, cypher):
    memory = team.owner.write("The vault opens at nine.")
    cypher(
        "MATCH (m:AgentMemory {workspaceId: $workspace, id: $id}) SET m.weight = m.content",
        workspace=team.owner.workspace_id,
        id=memory["id"],
    )
    with following(team.owner, "0") as socket:
        message = str(socket.receive())

    assert "INTERNAL" in message
    assert "vault" not in message


def test_a_subscription_over_http_is_told_where_to_go(team):
    with refused("INVALID_INPUT") as caught:
        team.owner.run(FOLLOW)
    assert "WebSocket" in caught.value.message
