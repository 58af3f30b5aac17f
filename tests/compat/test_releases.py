"""Holds today's code to the contracts and the stored data of every release."""

import json

import pytest
from graphql import build_schema, find_breaking_changes

from engram.api.graphql.schema import schema
from engram.domain.audit.chain import EMPTY_CHAIN, AuditEntry, extend
from tests.compat import stored_graph
from tests.compat.freeze import ENCRYPTION_KEY, RELEASES
from tests.compat.surface import breaks, surface
from tests.support.server import running

each_release = pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda r: r.name)


def saved(release, name):
    return json.loads((release / f"{name}.json").read_bytes())


def details_of(release):
    if release.name == "0.1.0":
        return {"ownerKey": "the-released-owner-key"}
    return saved(release, "details")


@each_release
def test_graphql_has_no_breaking_change(release):
    released = build_schema((release / "schema.graphql").read_text(encoding="utf-8"))

    assert find_breaking_changes(released, build_schema(schema.as_str())) == []


@each_release
def test_commands_tools_calls_routes_and_settings_still_work(release, server):
    assert list(breaks(saved(release, "surface"), surface(server.app))) == []


def test_a_break_is_noticed(server):
    changed = surface(server.app)
    del changed["tools"]["memory_recall"]
    changed["commands"]["engram serve"]["has"].remove("--port")
    changed["python"]["Engram.write"]["needs"].append("title")

    assert sorted(breaks(surface(server.app), changed)) == [
        "Engram.write needs title",
        "engram serve lost --port",
        "memory_recall is gone",
    ]


@each_release
def test_audit_records_hash_as_they_did(release):
    records = saved(release, "audit")
    entries = [AuditEntry.model_validate_json(record["body"]) for record in records]

    assert [{"body": r.body, "hash": r.hash} for r in extend(EMPTY_CHAIN, entries)] == records


@each_release
def test_a_stored_graph_opens_whole(release, server, new_settings, cypher):
    answers = saved(release, "answers")
    stored_graph.load(cypher, answers["viewer"]["workspace"]["id"], saved(release, "graph"))

    with running(new_settings(encryption_keys=ENCRYPTION_KEY)) as later:
        owner = later.api(details_of(release)["ownerKey"])
        found = owner.post(stored_graph.QUESTIONS).json()["data"]
        # The upgrade has added records, and the release's checkpoint still holds.
        checkpoint = answers["auditVerification"]["checkpoint"]
        assert found | {"auditVerification": answers["auditVerification"]} == answers
        assert owner.verify(checkpoint=checkpoint)["problem"] is None
        if "query" in (details := details_of(release)):
            assert owner.post(details["query"]).json()["data"] == details["data"]
        assert owner.write("The ferry leaves at ten.")["id"] in repr(answers)

        theirs, others = ({it["content"] for it in owner.user(u).list()} for u in ("u-1", "u-2"))
        assert theirs - others == {"Bergen"}
        assert others & {"Windy?", "The gate's code is 4711.", "Norwegian"} == {"Norwegian"}


def test_a_graph_from_before_the_change_log_keeps_its_cursors_and_is_verified(new_settings, cypher):
    release = RELEASES / "0.1.0"
    id = saved(release, "answers")["viewer"]["workspace"]["id"]
    stored_graph.load(cypher, id, saved(release, "graph"))
    records = [json.loads(record["body"]) for record in saved(release, "audit")]
    versions = [(str(r["sequence"]), r["targetId"]) for r in records if r["commitment"]]

    with running(new_settings(encryption_keys=ENCRYPTION_KEY)) as later:
        owner = later.api(details_of(release)["ownerKey"])
        new = owner.write("The tug is late.")["id"]
        page = owner.query("memoryChanges", "changes { cursor kind memoryId }", after="2")
        *old, last = page["changes"]
        erased = {change["memoryId"] for change in old if change["kind"] == "ERASED"}
        kept = [(it["cursor"], it["memoryId"]) for it in old if it["kind"] != "ERASED"]
        assert kept == [version for version in versions if version[1] not in erased]
        assert (old[0]["kind"], last["kind"], last["memoryId"]) == ("CREATED", "CREATED", new)

        query = "MATCH (m:AgentMemory {workspaceId: $id, id: $memory}) SET m.baseConfidence = 1.0"
        cypher(query, id=id, memory=kept[0][1])
        assert kept[0][1] in owner.verify()["problem"]


@each_release
def test_an_export_restores_whole(release, new_settings):
    answers = saved(release, "answers")

    with running(new_settings(encryption_keys=ENCRYPTION_KEY)) as later:
        owner = later.new_team().owner
        later.http.post(
            "/api/restore",
            content=(release / "export.jsonl").read_bytes(),
            headers={"Authorization": f"Bearer {owner.key}"},
        ).raise_for_status()
        restored = owner.post(stored_graph.QUESTIONS).json()["data"]
        assert owner.verify(checkpoint=answers["auditVerification"]["checkpoint"])["intact"]

    for subject in ("policy", "memories", "entities", "facts", "profile", "recall"):
        assert restored[subject] == answers[subject]
