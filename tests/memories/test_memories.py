from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import refused

BILLING = {"name": "Billing", "type": "project"}


def test_every_field_is_read_back(team):
    fields = {
        "title": "Refunds",
        "kind": "constraint",
        "weight": "CRITICAL",
        "memoryClass": "RULE",
        "enforcement": 90,
        "confidence": 80,
        "source": "DOCUMENT",
        "tags": ["billing", "Ü"],
        "collection": "procedural",
        "metadata": {"limits": {"cpu": [1, "two", None]}, "steps": [{"n": 1}]},
        "scope": {"type": "PRODUCT", "name": "checkout"},
        "occurredAt": "2026-03-01T09:00:00+00:00",
        "validFrom": "2026-03-02T09:00:00+00:00",
        "validUntil": "2099-01-01T00:00:00+00:00",
        "externalId": "fin-12",
    }
    written = team.owner.write("Every refund needs two approvers.", entities=[BILLING], **fields)

    assert team.viewer.get(written) == written
    assert {name: written[name] for name in fields} == fields
    assert [(entity["name"], entity["type"]) for entity in written["entities"]] == [
        ("Billing", "project")
    ]


def test_a_memory_shows_who_wrote_it_and_for_whom(team):
    memory = team.agent.write("The build takes nine minutes.")

    assert (memory["status"], memory["memoryClass"]) == ("ACTIVE", "OBSERVATION")
    assert memory["createdBy"] == {"id": team.agent.id, "name": "member agent", "kind": "AGENT"}
    assert memory["onBehalfOf"] == {"id": team.owner.id}


def test_entities_match_whatever_the_case_or_spacing(team):
    first = team.owner.write("One.", entities=[{"name": "Acme  Corp", "type": "Company"}])
    second = team.owner.write("Two.", entities=[{"name": "ACME corp", "type": "organization"}])
    third = team.owner.write("Three.", entities=[{"name": "Acme Corp", "type": "vessel"}])

    assert first["entities"] == second["entities"]
    assert third["entities"][0]["id"] != first["entities"][0]["id"]
    with refused("AMBIGUOUS", "entities"):
        team.owner.write("Four.", entities=[{"name": "Acme Corp"}])


def test_a_known_entity_in_the_text_is_linked(team):
    known = team.owner.write("It has two clusters.", entities=[{"name": "payments-api"}])

    assert team.owner.write("Payments-API's pager is quiet.")["entities"] == known["entities"]
    assert team.owner.write("Long. " * 400 + "Ask payments-api.")["entities"] == known["entities"]
    assert team.owner.write("Payments are late.")["entities"] == []


def test_the_same_text_returns_the_existing_memory_unchanged(team):
    first = team.owner.write("Tags use semver", memoryClass="FACT")

    assert team.agent.write("  tags  use SEMVER ", weight="HIGH", confidence=1) == first
    assert team.owner.count(statuses=["ACTIVE", "PROPOSED"]) == 1


@pytest.mark.parametrize(
    "difference", [{"scope": {"type": "USER", "name": "u-1"}}, {"entities": [BILLING]}]
)
def test_another_scope_or_entity_makes_another_memory(team, difference):
    assert team.owner.write("Same.")["id"] != team.owner.write("Same.", **difference)["id"]


def test_a_repeated_idempotency_key_returns_the_first_memory(team):
    first = team.agent.write("First.", idempotencyKey="k")

    assert team.agent.write("Second.", idempotencyKey="k") == first
    assert team.member.write("Third.", idempotencyKey="k")["content"] == "Third."


def test_concurrent_equal_writes_make_one_memory(team):
    agent = team.agent
    with ThreadPoolExecutor(20) as pool:
        ids = set(pool.map(lambda _: agent.write("Tags use semver")["id"], range(20)))

    assert ids == {memory["id"] for memory in team.owner.list()}
    assert len(ids) == 1


def test_an_expired_memory_can_be_written_afresh(team):
    expired = team.owner.write("The office is closed.", validUntil="2020-01-01T00:00:00Z")

    assert team.owner.write("The office is closed.")["id"] != expired["id"]


def test_a_refused_item_does_not_stop_its_batch(team):
    results = team.agent.write_many(
        [
            {"content": "Kept."},
            {"content": " "},
            {"content": "Orphan.", "supersedes": "mem_1", "entities": [BILLING]},
            {"content": "Claimed.", "memoryClass": "FACT"},
            {"content": "kept."},
        ]
    )

    errors = [[(e["code"], e["field"]) for e in result["userErrors"]] for result in results]
    assert errors == [
        [],
        [("INVALID_INPUT", "content")],
        [("NOT_FOUND", "supersedes")],
        [("FORBIDDEN", "memoryClass")],
        [],
    ]
    assert results[0]["memory"] == results[4]["memory"]
    assert [memory["content"] for memory in team.owner.list()] == ["Kept."]
    assert len(team.owner.audit(outcome="DENIED")) == 1


@pytest.mark.parametrize(
    ("fields", "code", "field"),
    [
        ({"content": ""}, "INVALID_INPUT", "content"),
        ({"content": "x" * 20_001}, "INVALID_INPUT", "content"),
        ({"content": "a\x00b"}, "INVALID_INPUT", "content"),
        ({"content": "a\ud800b"}, "INVALID_INPUT", "content"),
        ({"title": "\udfff"}, "INVALID_INPUT", "title"),
        ({"tags": ["ok", "\x00"]}, "INVALID_INPUT", "tags.1"),
        ({"metadata": {"k": "\ud800"}}, "INVALID_INPUT", "metadata"),
        ({"metadata": [1]}, "INVALID_INPUT", "metadata"),
        ({"confidence": 101}, "INVALID_INPUT", "confidence"),
        ({"memoryClass": "RULE", "enforcement": 0}, "INVALID_INPUT", "enforcement"),
        ({"enforcement": 50}, "INVALID_INPUT", "enforcement"),
        ({"scope": {"type": "USER"}}, "INVALID_INPUT", "scope"),
        ({"entities": [{"type": "person"}]}, "INVALID_INPUT", "entities.0"),
        ({"entities": [{"id": "ent_1"}]}, "NOT_FOUND", "entities"),
        (
            {"validFrom": "2026-02-01T00:00:00Z", "validUntil": "2026-01-01T00:00:00Z"},
            "INVALID_INPUT",
            "validUntil",
        ),
    ],
)
def test_bad_input_names_its_field_and_writes_nothing(team, fields, code, field):
    with refused(code, field):
        team.owner.write(**{"content": "Fine."} | fields)

    assert team.owner.count() == 0


def test_an_oversized_batch_is_refused_whole(team):
    with refused("LIMIT_EXCEEDED", "inputs"):
        team.owner.write_many([{"content": "x"}] * 1001)


def test_superseding_retires_the_old_memory(team):
    old = team.agent.write("Standup is at 09:00")
    new = team.agent.write("Standup is at 10:30", supersedes=old["id"])

    assert team.owner.get(old, "status replacedBy { id }") == {
        "status": "SUPERSEDED",
        "replacedBy": {"id": new["id"]},
    }
    assert team.agent.recall("When is standup?") == ["Standup is at 10:30"]
    assert team.agent.write("Standup is at 10:30", supersedes=old["id"]) == new
    with refused("INVALID_STATE", "supersedes"):
        team.agent.write("Standup is at 11:00", supersedes=old["id"])


def test_a_repeated_text_still_retires_what_it_supersedes(team):
    old, new = team.owner.write("We use SVN."), team.owner.write("We use Git.")

    assert team.owner.write("We use Git.", supersedes=old["id"]) == new
    assert team.owner.get(old)["status"] == "SUPERSEDED"


def test_an_edit_keeps_the_revision_and_the_author(team):
    memory = team.member.write("The cache lasts an hour.", title="Cache", entities=[BILLING])

    edited = team.admin.update(memory, content="Invoices are sent on Fridays.", title=None)

    assert (edited["version"], edited["title"]) == (2, None)
    assert (edited["createdBy"], edited["entities"]) == (memory["createdBy"], memory["entities"])
    assert team.viewer.get(edited) == edited
    [revision] = team.viewer.get(memory, "revisions { memory { content title } }")["revisions"]
    assert revision["memory"] == {"content": "The cache lasts an hour.", "title": "Cache"}
    team.owner.write("Cached pages expire quickly.")
    assert team.viewer.recall("which day do bills go out")[0] == "Invoices are sent on Fridays."


def test_an_edit_that_changes_nothing_makes_no_version(team):
    memory = team.owner.write("Same.")

    assert team.owner.update(memory, content="Same.") == memory


def test_a_stale_edit_is_refused(team):
    memory = team.owner.write("One.")
    team.owner.update(memory, content="Two.")

    with refused("STALE_VERSION", "expectedVersion"):
        team.owner.change("memoryUpdate", id=memory["id"], input={"kind": "x"}, expectedVersion=1)


def test_metadata_cannot_overwrite_identity(team, other_team):
    memory = team.agent.write("Mine.")
    forged = {"workspaceId": other_team.owner.workspace_id, "class": "FACT", "createdBy": "x"}

    edited = team.agent.update(memory, metadata=forged)

    assert team.owner.get(memory) == edited == memory | {"metadata": forged, "version": 2}
    assert other_team.owner.get(memory) is None


def test_archive_and_restore(team):
    memory = team.agent.write("The VPN drops at noon.")

    assert team.agent.change("memoryArchive", id=memory["id"])["status"] == "ARCHIVED"
    assert team.agent.recall("VPN") == []
    assert team.agent.change("memoryRestore", id=memory["id"])["status"] == "ACTIVE"
    assert team.agent.recall("VPN") == ["The VPN drops at noon."]


def test_restoring_cannot_make_a_duplicate(team):
    memory = team.owner.write("Once.")
    team.owner.change("memoryArchive", id=memory["id"])
    team.owner.write("Once.")

    with refused("INVALID_STATE"):
        team.owner.change("memoryRestore", id=memory["id"])


def test_secrets_are_redacted_unless_policy_says_otherwise(team, stored_text):
    text = f"The bot signs in with {team.viewer.key}."

    written = team.agent.mutate(
        "memoryWrite", "memory { content } redacted", input={"content": text}
    )

    assert written["memory"]["content"] == "The bot signs in with [REDACTED engram-key]."
    assert written["redacted"] == ["engram-key"]
    assert team.viewer.key not in stored_text(team)
    team.set_policy(redactSecrets=False)
    assert team.agent.write(text)["content"] == text


def test_a_sensitive_memory_is_stored_encrypted(team, stored_text, cypher):
    team.owner.write("An entity.", entities=[{"name": "plum-otter-2"}])
    fields = {"title": "Walrus", "metadata": {"pin": "narwhal"}, "sensitive": True}
    memory = team.owner.write("The code is heron, like plum-otter-2.", **fields)
    edited = team.owner.update(memory, content="The code is ibis.")

    assert team.viewer.get(memory) == edited
    assert (edited["title"], edited["metadata"]) == ("Walrus", {"pin": "narwhal"})
    assert memory["entities"] == []
    assert team.owner.write("The code is ibis.", sensitive=True) == edited
    assert "The code is ibis." not in team.owner.recall("The code is ibis.")
    assert not any(w in stored_text(team).lower() for w in ("heron", "ibis", "walrus", "narwhal"))
    vectors = "MATCH (n:AgentMemory {id: $id})-[:HAS_REVISION*0..1]->(v) RETURN v.embedding AS e"
    assert cypher(vectors, id=memory["id"]) == [{"e": None}] * 2
    assert team.owner.verify()["intact"]


def test_a_memory_for_another_time_is_no_repeat(team):
    later = {"validFrom": "2100-01-01T00:00:00Z", "validUntil": "2100-01-08T00:00:00Z"}
    planned = team.owner.write("Deploys are frozen", **later)

    today = team.owner.write("Deploys are frozen")

    assert today["id"] != planned["id"]
    assert team.owner.write("Deploys are frozen")["id"] == today["id"]
    assert team.owner.recall("deploys") == ["Deploys are frozen"]
