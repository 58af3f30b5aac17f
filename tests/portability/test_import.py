import hashlib
import json
import shutil

import pytest

from engram.formats import requests as batching
from engram.formats.records import ImportedMemory
from tests.support.api import refused
from tests.support.cli import Cli

SAMPLES = {
    "knl/assistant.memory.knl": (3, 0, 0, 0),
    "koog/plain": (11, 3, 0, 0),
    "openfang/openfang.db": (2, 4, 3, 3),
    "mem0": (8, 2, 1, 0),
    "mcp-memory/memory.jsonl": (9, 6, 3, 0),
    "team": (9, 1, 0, 0),
}


def counts(report):
    return report.memories, report.entities, report.relations, report.keyValues


@pytest.fixture
def table(tmp_path):
    def table(text):
        (tmp_path / "notes.csv").write_text(text)
        return tmp_path / "notes.csv"

    return table


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_dry_run_foretells_an_import_and_a_second_run_adds_nothing(
    team, imported, data, stored_text, sample
):
    path, admin = data / "samples" / sample, team.admin
    before = stored_text(team)
    assert counts(imported(admin, path, "--dry-run")) == SAMPLES[sample]
    assert stored_text(team) == before

    report = imported(admin, path)
    assert (report.code, report.errors, counts(report)) == (0, [], SAMPLES[sample])
    assert team.owner.verify()["intact"]

    after = stored_text(team)
    assert counts(imported(team.owner, path)) == (0, 0, 0, 0)
    assert stored_text(team) == after


def test_original_times_ids_and_state_are_kept(team, imported, data):
    imported(team.owner, data / "samples/openfang/openfang.db")
    [memory] = team.owner.list(externalId="9a1d6f30-2c4b-4e8a-8f15-6b7c0d9e2a31")
    assert memory["createdAt"].startswith("2026-10-02T08:15:30.123456")
    assert team.owner.recall("When is high tide?")[0] == memory["content"]
    agent = "00000000-0000-0000-0000-000000000001"
    entry = team.owner.query("stateEntry", "value updatedAt", agent=agent, key="trips")
    assert (entry["value"], entry["updatedAt"][:10]) == (12, "2026-11-20")


def test_koogs_newest_single_fact_is_current_and_no_older_one_comes_back(
    team, imported, data, tmp_path
):
    folder = data / "samples/koog/encrypted"
    imported(team.owner, folder / "memory", "--koog-key-file", folder / "SAMPLE_KEY.txt")
    assert [memory["content"] for memory in team.owner.list(statuses=["SUPERSEDED"])] == ["day"]

    shutil.copytree(data / "samples/koog/plain", tmp_path / "older")
    user = tmp_path / "older/memory/agent/harbour-bot/subject/user"
    user.write_text(user.read_text().replace('"day"', '"dusk"'))
    assert imported(team.owner, tmp_path / "older").memories == 0
    found = team.owner.query("facts", "values", concept="chart-colours")
    assert sorted(fact["values"] for fact in found) == [["high contrast"], ["night"]]


def test_bad_records_are_listed_by_line_and_the_rest_goes_in(team, table, monkeypatch):
    monkeypatch.setattr(batching, "BATCH_RECORDS", 3)
    path = table('content,weight,entities\nA,\nB,heavy\nC,,"[{""id"": ""ent_1""}]"\nD,high')
    code, out, _ = Cli(team.member)("import", path)
    assert code == 1
    assert out.splitlines() == [
        "notes.csv, line 3: weight: Input should be 'LOW', 'HIGH' or 'CRITICAL'",
        "notes.csv, line 4: entities: there is no such entity",
        "Imported 2 memories, 0 entities, 0 relations and 0 key-value entries. Errors: 2.",
    ]


def test_a_second_run_undoes_no_later_edit_or_archiving(team, imported, table):
    path = table("content\nThe gate shuts at six.\nThe pump is new.")
    imported(team.owner, path)
    pump, gate = team.owner.list()
    team.owner.update(gate, content="The gate shuts at nine.")
    team.owner.change("memoryArchive", id=pump["id"])
    assert (imported(team.owner, path).skipped, team.owner.count(statuses=["ACTIVE"])) == (2, 1)


def test_imports_obey_roles_and_review(team, imported, table):
    path = table("content,class,enforcement\nThe sky is grey.,FACT,\nWear a vest.,FACT,90")
    assert imported(team.viewer, path).error["code"] == "FORBIDDEN"

    report = imported(team.agent, path)

    assert (report.unconfirmed, report.proposed) == (2, 1)
    stored = team.owner.list(statuses=["ACTIVE", "PROPOSED"])
    assert {(memory["memoryClass"], memory["status"]) for memory in stored} == {
        ("OBSERVATION", "ACTIVE"),
        ("RULE", "PROPOSED"),
    }


def test_propose_holds_every_memory_and_relation(team, imported, data):
    report = imported(team.owner, data / "samples/mcp-memory/memory.jsonl", "--propose")
    assert (report.proposed, team.owner.count(statuses=["ACTIVE"])) == (12, 0)


def test_a_member_cannot_import_another_agents_state(team, imported, data):
    report = imported(team.member, data / "samples/openfang/openfang.db")
    assert (report.code, report.memories, report.keyValues) == (1, 2, 0)
    assert {error["place"]["table"] for error in report.errors} == {"kv_store"}


def test_secrets_are_redacted_and_sensitive_rows_leave_no_plain_digest(
    team, imported, table, stored_text
):
    plain, secret = f"My key is {team.member.key}", "The safe is 4-8-15"
    path = table(f"content,sensitive\n{plain},no\n{secret},yes")
    assert imported(team.owner, path).redacted == 1
    assert imported(team.owner, path).skipped == 2
    stored = stored_text(team)
    assert (team.member.key in stored, "4-8-15" in stored) == (False, False)
    guesses = (ImportedMemory(content=text).fingerprint.encode() for text in (plain, secret))
    assert [hashlib.sha256(guess).hexdigest()[:32] in stored for guess in guesses] == [True, False]


def test_the_same_note_under_two_headings_is_stored_twice(team, other_team, imported, tmp_path):
    path = tmp_path / "AGENTS.md"
    path.write_text("# Go\n- Run the formatter.\n# Rust\n- Run the formatter.")
    assert imported(team.agent, path).memories == 2
    assert imported(team.member, path).skipped == 2

    Cli(team.owner)("export", tmp_path / "export")
    assert imported(other_team.member, tmp_path / "export").memories == 2

    report = imported(team.agent, path)
    assert (report.errors, report.skipped) == ([], 2)


def test_a_sensitive_row_is_skipped_after_its_memory_has_changed(team, imported, table):
    path = table("content,sensitive\nThe safe is 4-8-15,yes")
    imported(team.owner, path)
    team.owner.update(team.owner.list()[0], content="The safe is 16-23-42")

    assert (imported(team.owner, path).skipped, team.owner.count()) == (1, 1)


def test_a_heading_brings_back_no_text_that_was_rejected(team, imported, tmp_path):
    proposal = team.agent.write("Sell the tug.", propose=True)
    team.owner.change("memoryReject", id=proposal["id"], reason="No.")
    (tmp_path / "a.md").write_text("# Fleet\n- Sell the tug.")
    [error] = imported(team.agent, tmp_path / "a.md").errors
    assert "An admin rejected this" in error["message"]


def test_a_rejected_note_is_barred_without_its_heading_too(team, imported, tmp_path):
    (tmp_path / "a.md").write_text("# Fleet\n- Sell the tug.")
    imported(team.member, tmp_path / "a.md", "--propose")
    [proposal] = team.owner.list(statuses=["PROPOSED"])
    team.owner.change("memoryReject", id=proposal["id"])

    with refused("PREVIOUSLY_REJECTED"):
        team.agent.write("Sell the tug.")


def test_a_long_file_keeps_its_order_and_its_lines(team, imported, tmp_path):
    texts = [f"Berth {n} is free." for n in range(1050)]
    texts[1010], texts[1040] = " ", texts[0]
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"content": t}) for t in texts))

    report = imported(team.owner, tmp_path / "a.jsonl")

    assert (report.memories, report.skipped) == (1048, 1)
    assert [error["place"]["line"] for error in report.errors] == [1011]
    assert team.owner.list()[0]["content"] == texts[-1]
