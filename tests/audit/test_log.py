import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from engram.domain.audit.denials import AUDITED_DENIALS_PER_HOUR
from engram.service import transactions
from tests.support.api import refused
from tests.support.waiting import wait_until


def test_a_write_is_audited_with_its_actor_and_their_human(team):
    memory = team.agent.write("The codename is plum-otter")

    assert team.admin.audit(target=memory["id"]) == [
        {
            "action": "memory.write",
            "outcome": "SUCCESS",
            "targetId": memory["id"],
            "actor": {"id": team.agent.id},
            "onBehalfOf": {"id": team.owner.id},
        }
    ]
    assert "plum" not in repr(team.admin.query("auditRecords", "nodes { body }"))


def test_a_denial_keeps_an_id_but_no_text_of_the_callers(team):
    memory = team.owner.write("Safe.")

    for id in (memory["id"], "plum-otter"):
        with refused("FORBIDDEN"):
            team.viewer.mutate("memoryErase", id=id)

    denials = team.admin.audit(outcome="DENIED", actor=team.viewer.id)
    assert [record["targetId"] for record in denials] == [None, memory["id"]]


def denials(team):
    selection = "nodes { action targetId details }"
    found = team.owner.query("auditRecords", selection, filter={"outcome": "DENIED"})["nodes"]
    return [tuple(record.values()) for record in reversed(found)]


def test_each_denied_write_is_audited_with_its_target(team):
    theirs, proposal = team.owner.write("Theirs."), team.agent.write("Wrong.", propose=True)
    team.admin.change("memoryReject", id=proposal["id"])
    takeover = {"content": "Mine.", "supersedes": theirs["id"]}

    for api in (team.viewer, team.agent):
        with refused("FORBIDDEN"):
            api.write(**takeover)
    with refused("PREVIOUSLY_REJECTED"):
        team.agent.write("Wrong.")
    fact, mistake = {"content": "True.", "memoryClass": "FACT"}, {"content": ""}
    team.agent.write_many([takeover, {"content": "Fine."}, {"content": "Wrong."}, fact, mistake])

    barred = (proposal["id"], {"cause": "PREVIOUSLY_REJECTED"})
    assert denials(team) == [
        ("memory.write", theirs["id"], None),
        ("memory.write", theirs["id"], None),
        ("memory.write", *barred),
        ("memory.write_many", theirs["id"], None),
        ("memory.write_many", *barred),
        ("memory.write_many", None, None),
    ]


def test_the_use_of_a_revoked_key_is_audited(team):
    agent_id, key_id = team.agent.id, team.owner.query("keys", "nodes { id }")["nodes"][-1]["id"]
    team.owner.mutate("keyRevoke", id=key_id)

    with refused("UNAUTHENTICATED"):
        team.agent.write("Too late.")

    assert denials(team) == [("key.use", key_id, {"cause": "UNAUTHENTICATED"})]
    assert team.owner.audit(outcome="DENIED")[0]["actor"] == {"id": agent_id}
    assert team.owner.verify()["intact"]


def test_details_say_what_changed_and_what_was_only_proposed(team):
    rule, agent_id = team.owner.write("Sign releases.", memoryClass="RULE"), team.agent.id
    team.agent.change("memoryArchive", id=rule["id"])
    team.owner.mutate("memberSetRole", id=agent_id, role="VIEWER")
    team.set_policy(holdAgentWrites=True, redactSecrets=True)

    records = team.owner.query("auditRecords", "nodes { details }", first=3)["nodes"]

    assert [record["details"] for record in records] == [
        {"holdAgentWrites.from": False, "holdAgentWrites.to": True},
        {"role.from": "MEMBER", "role.to": "VIEWER"},
        {"held": "ARCHIVE", "heldFor": rule["id"]},
    ]


def test_a_checkpoint_of_no_records_must_have_the_right_hash(team):
    assert not team.owner.verify(checkpoint={"length": 0, "hash": "anything"})["intact"]
    assert team.owner.verify(checkpoint={"length": 0, "hash": "0" * 64})["intact"]


def test_a_batch_of_denials_is_bounded(team):
    facts = [{"content": f"Fact {n}.", "memoryClass": "FACT"} for n in range(210)]

    team.member.write_many(facts)

    assert len(team.admin.audit(outcome="DENIED")) == AUDITED_DENIALS_PER_HOUR
    assert len(team.admin.audit(outcome="THROTTLED")) == 1


def test_a_flood_of_denials_is_bounded(team, clock):
    clock.advance(minutes=60 - clock().minute)
    for _ in range(AUDITED_DENIALS_PER_HOUR + 10):
        team.viewer.post('mutation { memoryErase(id: "x") { erasedId } }')

    assert len(team.admin.audit(outcome="DENIED")) == AUDITED_DENIALS_PER_HOUR
    assert len(team.admin.audit(outcome="THROTTLED")) == 1


def test_the_log_is_paged_newest_first(team):
    selection = "totalCount nodes { sequence } pageInfo { hasNextPage endCursor }"
    first = team.owner.query("auditRecords", selection, first=2)
    rest = team.owner.query("auditRecords", selection, after=first["pageInfo"]["endCursor"])

    assert [record["sequence"] for record in first["nodes"] + rest["nodes"]] == [3, 2, 1]
    assert (first["totalCount"], rest["pageInfo"]["hasNextPage"]) == (3, False)


RECORD = "MATCH (r:AuditRecord {workspaceId: $id, sequence: 4})"
MEMORY = "MATCH (m:AgentMemory {workspaceId: $id, status: 'ACTIVE'})"


@pytest.mark.parametrize(
    ("tampering", "problem"),
    [
        (f"{RECORD} SET r.body = replace(r.body, 'SUCCESS', 'DENIED')", "Record 4"),
        (f"{RECORD} SET r.actorId = 'prn_other'", "Record 4"),
        (f"{RECORD} SET r.narrowed = true", "Record 4"),
        (f"{RECORD} SET r.outcome = 'FINE'", "malformed"),
        (f"{RECORD} SET r.at = 'yesterday'", "malformed"),
        (f"{RECORD} DELETE r", "Record 4"),
        (f"{RECORD} CREATE (n:AuditRecord) SET n = r {{.*, sequence: 0}}", "Record 1"),
        ("MATCH (r:AuditRecord {workspaceId: $id, sequence: 5}) DELETE r", "ends at record 4"),
        (
            f"{RECORD} MATCH (s:AuditRecord {{workspaceId: $id, sequence: 5}}) "
            "SET r.sequence = -1 SET s.sequence = 4 SET r.sequence = 5",
            "Record 4",
        ),
        (f"{MEMORY} SET m.content = 'Forged.'", "is not as"),
        (f"{MEMORY} SET m.memoryClass = 'FACT'", "is not as"),
        (f"{MEMORY} SET m.status = 'ARCHIVED'", "is not as"),
        (f"{MEMORY} DETACH DELETE m", "removed outside"),
        (f"{MEMORY} CREATE (n:AgentMemory) SET n = m {{.*, id: 'mem_forged'}}", "mem_forged"),
    ],
)
def test_tampering_in_the_database_is_caught(team, cypher, tampering, problem):
    team.owner.update(team.owner.write("One."), content="Two.")
    assert team.owner.verify()["intact"]

    cypher(tampering, id=team.owner.workspace_id)

    verification = team.owner.verify()
    assert not verification["intact"]
    assert problem in verification["problem"]


def test_a_checkpoint_exposes_a_chain_that_was_cut_back(team, cypher):
    earlier = team.owner.verify()["checkpoint"]
    team.owner.mutate("stateSet", input={"key": "page", "value": 1})
    saved = team.owner.verify()["checkpoint"]

    cypher(
        "MATCH (w:Workspace {id: $id}), (r:AuditRecord {workspaceId: $id, sequence: $length + 1}) "
        "SET w.auditLength = $length, w.auditHash = $hash DELETE r",
        id=team.owner.workspace_id,
        **earlier,
    )

    assert team.owner.verify(checkpoint=earlier)["intact"]
    assert not team.owner.verify(checkpoint=saved)["intact"]
    team.owner.mutate("stateSet", input={"key": "page", "value": 2})
    assert "checkpoint" in team.owner.verify(checkpoint=saved)["problem"]


def test_a_write_fails_if_its_record_cannot_be_stored(team, cypher):
    cypher("CREATE (:AuditRecord {workspaceId: $id, sequence: 4})", id=team.owner.workspace_id)

    with refused("INTERNAL") as caught:
        team.owner.write("Unaudited.")

    assert "AuditRecord" not in caught.value.message
    assert team.owner.count() == 0


def test_denials_that_wait_together_take_the_lock_once(server, team, monkeypatch):
    viewers, turns, commit = [team.viewer, team.add("VIEWER")] * 5, [], transactions.commit
    queue = server.app.state.runtime.denial_queue(team.owner.workspace_id)

    async def once_all_wait(runtime, actor, action, work):
        turns.append(action)
        await asyncio.to_thread(wait_until, lambda: len(turns) > 1 or len(queue.calls) == 10)
        return await commit(runtime, actor, action, work)

    def write(viewer):
        with refused("FORBIDDEN"):
            viewer.write("No.")

    monkeypatch.setattr(transactions, "commit", once_all_wait)
    with ThreadPoolExecutor(len(viewers)) as threads:
        list(threads.map(write, viewers))

    assert len(turns) <= 2
    denied = [record["actor"]["id"] for record in team.owner.audit(outcome="DENIED")]
    assert sorted(denied) == sorted(viewer.id for viewer in viewers)
