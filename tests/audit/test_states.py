"""Verification of all that the audit chain commits to, beside a memory's text."""

import asyncio
import json
from datetime import UTC, datetime

import pytest

from engram.domain.access.permissions import ENGRAM, Key, Member, Role
from engram.domain.audit import states
from engram.domain.knowledge.entities import Entity
from engram.domain.memories.memory import Memory
from engram.domain.review.policy import Policy
from engram.formats.export.file_format import with_footer
from engram.formats.export.verification import verify_export
from engram.store.audit import states as stored_states
from tests.support.cli import Cli

RULE = "MATCH (m:AgentMemory {workspaceId: $id, memoryClass: 'RULE'})"
ADA = "MATCH (e:Entity {workspaceId: $id, name: 'Ada'})"
KEY = "MATCH (k:ApiKey {workspaceId: $id}) WHERE k.revokedAt IS NOT NULL"
VIEWER = "MATCH (p:Principal {workspaceId: $id, role: 'VIEWER'})"
WORKSPACE = "MATCH (w:Workspace {id: $id})"
STORED_POLICY = """
{"hold_agent_writes":true, "resemblance_threshold":0.55, "observation_half_life_days":30.0,
"rule_half_life_days":90.0, "confidence_floor":5.0, "archive_faded":false, "faded_below":10.0,
"redact_secrets":true, "profile_mode":"ALWAYS", "entity_mode":"ALWAYS", "session_mode":"ALWAYS",
"disabled_entity_tools":[]}
"""


@pytest.fixture
def guarded(team):
    owner = team.owner
    team.set_policy(holdAgentWrites=True)
    owner.write("Ask Ada first.", memoryClass="RULE", entities=[{"name": "Ada"}])
    ends = {"source": {"name": "Ada"}, "target": {"name": "Tug"}}
    owner.mutate("relationAdd", input={"type": "uses", **ends})
    key = owner.mutate("keyCreate", "key { id }", input={"principal": team.viewer.id})["key"]
    owner.mutate("keyRevoke", id=key["id"])
    assert owner.verify()["problem"] is None
    return team


@pytest.mark.parametrize(
    ("tampering", "problem"),
    [
        (f"{RULE} SET m.validUntil = datetime('2020-01-01T00:00Z')", "Memory mem_"),
        (f"{RULE} SET m.baseConfidence = 1.0", "Memory mem_"),
        (f"{RULE} SET m.audience = 'TEAM'", "Memory mem_"),
        (f"{RULE}-[link:ABOUT]->() DELETE link", "Memory mem_"),
        (f"{ADA}-[edge:USES]->() DELETE edge", "Memory mem_"),
        (f"{ADA} SET e.name = 'Eve'", "Entity ent_"),
        (f"{WORKSPACE} REMOVE w.policy", "The policy is not"),
        (
            f"{WORKSPACE} SET w.policy = replace(w.policy, 'secrets\":true', 'secrets\":false')",
            "policy",
        ),
        (f"{KEY} REMOVE k.revokedAt", "Key key_"),
        (f"{KEY} SET k.secretHash = randomUUID()", "Key key_"),
        (f"{KEY} CREATE (n:ApiKey) SET n = k {{.*, id: 'key_x', secretHash: $id}}", "Key key_x"),
        (f"{KEY} DELETE k", "removed outside"),
        (f"{VIEWER} SET p.role = 'OWNER'", "Member prn_"),
    ],
)
def test_a_direct_edit_is_caught(guarded, cypher, tampering, problem):
    cypher(tampering, id=guarded.owner.workspace_id)

    assert problem in guarded.owner.verify()["problem"]


def test_a_citation_does_not_cover_up_an_edit(guarded, cypher):
    [row] = cypher(f"{RULE} SET m.baseConfidence = 1.0 RETURN m.id", id=guarded.owner.workspace_id)
    guarded.agent.mutate("memoriesCite", citations=[{"memory": row["m.id"]}])

    assert row["m.id"] in guarded.owner.verify()["problem"]


def test_writes_during_a_verification_are_no_tampering(server, team, monkeypatch):
    edited, erased = team.owner.write("One."), team.owner.write("Two.")
    pages_of_ids = stored_states.pages_of_ids

    def write():
        team.owner.update(edited, content="Three.", entities=[{"name": "Ada"}])
        team.owner.mutate("memoryErase", id=erased["id"])
        team.add("VIEWER")

    async def after_a_write(graph, subject):
        monkeypatch.setattr(stored_states, "pages_of_ids", pages_of_ids)
        await asyncio.to_thread(write)
        async for ids in pages_of_ids(graph, subject):
            yield ids

    monkeypatch.setattr(stored_states, "pages_of_ids", after_a_write)
    assert team.owner.verify()["problem"] is None
    assert team.owner.count() == 1


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        (b'"holdAgentWrites":true', b'"holdAgentWrites":false', "The policy"),
        (b'"role":"VIEWER"', b'"role":"OWNER"', "Member"),
        (b'"tags":[]', b'"tags":["forged"]', "Memory"),
    ],
)
def test_an_export_with_a_new_checksum_is_caught(guarded, tmp_path, old, new, problem):
    path = tmp_path / "export"
    Cli(guarded.owner)("export", path)
    lines = [line.replace(old, new) for line in path.read_bytes().splitlines(keepends=True)[:-1]]
    path.write_bytes(b"".join(with_footer((json.loads(it)["record"], it) for it in lines)))

    assert verify_export(path).problem.startswith(problem)


def test_digests_stay_as_stored_chains_have_them():
    then = datetime(2026, 1, 2, tzinfo=UTC)
    times = {"created_at": then, "updated_at": then}
    memory = Memory(
        **times,
        **{
            "id": "m",
            "status": "ACTIVE",
            "content": "Tea.",
            "memory_class": "RULE",
            "kind": "note",
        },
        **{"weight": "LOW", "source": "SYSTEM", "collection": "c", "metadata": {"a": [1]}},
        **{"scope": {}, "base_confidence": 70, "evidence_at": then, "salt": "s"},
        created_by=ENGRAM,
        updated_by=ENGRAM,
    )
    found = [
        states.of_memory(memory),
        states.of_entity(Entity(id="e", name="Ada", type="person", **times), "s"),
        states.of_member(Member(principal=ENGRAM, role=Role.ADMIN, created_at=then)),
        states.of_key(Key(id="k", principal=ENGRAM, created_at=then), "s"),
        # As a release stores it. A default that has changed since would alter its digest.
        states.of_policy(Policy.model_validate_json(STORED_POLICY)),
    ]

    assert [state.digest[:8] for state in found] == [
        "b7f88e1c",
        "979423d5",
        "02f89bda",
        "9be1f03d",
        "7a0d64ba",
    ]
