import json

import pytest

from engram.service.portability import restoring
from tests.support.api import refused
from tests.support.cli import Cli
from tests.support.server import running

QUESTIONS = ["When do deploys stop?", "Where is the tug?", "ferry", "Who is Nês?"]
WRITE = "mutation ($input: MemoryInput!) { memoryWrite(input: $input) { memory { id } } }"
# What belongs to a workspace as a place, and what is encrypted afresh each time.
CONTENT = (
    "!AuditRecord&!ChangeLogEntry&!Principal&!ApiKey&!Restoration&!Consolidation&!DailyRecalls"
)
LOCAL = ["workspaceId", "workspaceToken", "sealed", "accessCount", "lastAccessedAt", "similarity"]


@pytest.fixture(scope="module")
def graph_of(cypher):
    """Every node and edge as stored, so that whatever an export forgets shows here."""

    def spelled(row):
        for name in (*LOCAL, "identical", "conflict"):
            row["stored"].pop(name, None)
        if "Entity" in row.get("labels", ()):
            del row["stored"]["salt"]
        return json.dumps(row, sort_keys=True, default=str)

    def graph_of(team):
        nodes = f"MATCH (n:{CONTENT} {{workspaceId: $id}})"
        queries = [
            f"{nodes} RETURN labels(n) AS labels, properties(n) AS stored",
            f"{nodes}-[e]->(to) RETURN n.name, type(e), to.name, properties(e) AS stored",
        ]
        return sorted(
            spelled(row) for q in queries for row in cypher(q, id=team.owner.workspace_id)
        )

    return graph_of


def test_a_restore_gives_the_same_graph_recalls_and_chain(lived_in, team, imported, graph_of):
    report = imported(team.owner, lived_in.path)

    assert (report.code, report.restored, report.relations, report.keyValues) == (0, True, 1, 2)
    assert graph_of(team) == graph_of(lived_in.team)
    for question in QUESTIONS:
        assert team.owner.recall(question) == lived_in.team.owner.recall(question)
    assert team.owner.verify(checkpoint=lived_in.checkpoint)["intact"]
    assert team.owner.query("policy", "ruleHalfLifeDays") == {"ruleHalfLifeDays": 200}
    assert len(team.owner.audit(action="workspace.create")) == 2
    assert lived_in.team.agent.workspace_id != team.owner.workspace_id

    again = imported(team.owner, lived_in.path)
    assert (again.code, again.memories) == (0, 0)
    assert "Nothing was compared" in again.notes[0]
    assert graph_of(team) == graph_of(lived_in.team)


def test_an_encrypted_export_moves_to_a_server_with_other_keys(
    lived_in, server, new_settings, imported, stored_text, tmp_path, monkeypatch
):
    path = tmp_path / "harbour.enc"
    monkeypatch.setenv("ENGRAM_PASSPHRASE", "low tide")
    assert Cli(lived_in.team.owner)("export", path, "--encrypt", "--no-vectors").code == 0
    assert b"16-23-42" not in path.read_bytes()
    team = server.new_team()

    with running(new_settings()) as other:
        owner = other.api(team.owner.key)
        monkeypatch.setenv("ENGRAM_PASSPHRASE", "high tide")
        assert imported(owner, path).error["message"] == "The passphrase is wrong."
        monkeypatch.setenv("ENGRAM_PASSPHRASE", "low tide")
        assert imported(owner, path).restored

        assert "The safe opens with 16-23-42." in [memory["content"] for memory in owner.list()]
        entry = owner.query("stateEntry", "value", agent=lived_in.team.agent.id, key="pin")
        assert entry == {"value": {"pin": 9317}}
        assert owner.recall(QUESTIONS[0])[0] == "Deploys stop at 16:00."
        assert owner.verify()["intact"]
    assert "The safe" not in stored_text(team)


def test_a_restore_that_was_cut_off_goes_on(lived_in, team, imported, graph_of, monkeypatch):
    monkeypatch.setattr(restoring, "_BATCH", 20)
    with monkeypatch.context() as crash:
        crash.setattr(restoring.portability, "insert_links", None)
        assert imported(team.owner, lived_in.path).code == 1
    assert team.owner.count() > 0

    assert imported(team.owner, lived_in.path).restored
    assert graph_of(team) == graph_of(lived_in.team)
    assert team.owner.verify(checkpoint=lived_in.checkpoint)["intact"]


@pytest.fixture
def cut_off(lived_in, imported, monkeypatch):
    """Begin a restore that fails before its nth batch."""

    def restore(team, batches):
        store, calls = restoring._store_access, iter(range(batches))

        async def failing(change, batch):
            next(calls)
            await store(change, batch)

        with monkeypatch.context() as crash:
            crash.setattr(restoring, "_BATCH", 20)
            crash.setattr(restoring, "_store_access", failing)
            assert imported(team.owner, lived_in.path).code == 1

    return restore


def test_other_writers_wait_until_a_restore_has_ended(lived_in, team, imported, cut_off):
    agent, viewer = team.agent, team.viewer
    naming = {"content": "Inês is away.", "entities": [{"name": "Inês Varga", "type": "person"}]}
    cut_off(team, 1)

    [error] = agent.post(WRITE, input=naming).json()["errors"]
    assert error["extensions"] == {"code": "WORKSPACE_BUSY", "retryable": True}
    for attempt in (lambda: agent.write_many([naming]), team.owner.verify):
        with refused("WORKSPACE_BUSY"):
            attempt()
    with refused("FORBIDDEN"):
        viewer.write("No.")
    team.owner.mutate("memberRemove", id=viewer.id)

    assert imported(team.owner, lived_in.path).restored
    assert agent.write(**naming)["status"] == "ACTIVE"
    assert team.owner.verify(checkpoint=lived_in.checkpoint)["problem"] is None


@pytest.mark.parametrize("batches", [1, 4])
def test_an_owner_can_abandon_a_restore_and_begin_again(lived_in, team, imported, cut_off, batches):
    team.set_policy(holdAgentWrites=True)
    cut_off(team, batches)

    assert "was abandoned" in Cli(team.owner)("abandon-restore").out

    assert team.owner.count() == 0
    assert team.owner.query("policy", "holdAgentWrites") == {"holdAgentWrites": True}
    assert team.owner.verify()["problem"] is None
    assert imported(team.owner, lived_in.path).restored
    with refused("INVALID_STATE"):
        Cli(team.owner).json("abandon-restore")
    assert team.owner.count() == lived_in.team.owner.count()
    assert team.owner.verify(checkpoint=lived_in.checkpoint)["problem"] is None


def test_a_workspace_can_be_erased_and_taken_back_to_its_export(team, imported, tmp_path):
    memory = team.owner.write("The gate shuts at six.")
    Cli(team.owner)("export", tmp_path / "earlier")
    team.owner.update(memory, content="The gate shuts at nine.")
    team.owner.mutate("workspaceErase", confirmName="Team")
    checkpoint = team.owner.verify()["checkpoint"]

    assert imported(team.owner, tmp_path / "earlier").restored
    assert team.owner.recall("gate") == ["The gate shuts at six."]
    assert team.owner.verify(checkpoint=checkpoint)["intact"]


@pytest.mark.parametrize("flag", ["--restore", "--no-restore"])
def test_a_truncated_export_stores_nothing(lived_in, team, tmp_path, flag):
    (tmp_path / "cut").write_bytes(lived_in.path.read_bytes()[:-2000])
    code, out, err = Cli(team.owner)("import", tmp_path / "cut", flag)
    assert (code, team.owner.count()) == (1, 0)
    assert "truncated" in out + err


def test_a_dry_run_restores_nothing(lived_in, team, imported):
    assert imported(team.owner, lived_in.path, "--dry-run").memories > 0
    assert team.owner.count() == 0


def test_only_an_owners_restore_brings_in_facts(lived_in, team, imported):
    with refused("FORBIDDEN"):
        Cli(team.admin).json("import", lived_in.path, "--restore")

    report = imported(team.admin, lived_in.path)

    assert (report.errors, report.restored, report.unconfirmed) == ([], False, 1)
    assert team.owner.count(classes=["FACT"]) == 0
    assert team.owner.recall("Who runs the harbour?")[0] == "Inês Varga runs the harbour."
    assert imported(team.admin, lived_in.path).memories == 0
    with refused("INVALID_STATE"):
        Cli(team.owner).json("import", lived_in.path, "--restore")


def test_a_later_export_adds_only_what_is_new(team, other_team, imported, tmp_path):
    owner = team.owner

    def docked(day):
        event = {"entity": {"name": "Tug"}, "content": "Docked.", "occurredAt": f"{day}T09:00:00Z"}
        owner.mutate("eventAdd", input=event)

    docked("2026-01-12")
    owner.mutate("conversationAppend", session="chat", turns=[{"speaker": "Ana", "text": "Hi."}])
    owner.mutate("profileUpdate", input={"user": "ana", "fields": {"language": "Galician"}})
    owner.mutate("sessionContextUpdate", input={"session": "chat", "goal": "Book a ferry"})
    Cli(owner)("export", tmp_path / "monday")
    docked("2026-01-13")
    Cli(owner)("export", tmp_path / "tuesday")

    assert imported(other_team.owner, tmp_path / "monday").restored
    report = imported(other_team.owner, tmp_path / "tuesday")

    assert (report.restored, report.errors, report.memories) == (False, [], 1)
    assert other_team.owner.count() == owner.count()


def test_a_restore_names_the_members_whose_names_clash(team, other_team, imported, tmp_path):
    restored, own = (each.add("MEMBER", "AGENT", name="Pilot") for each in (team, other_team))
    team.add("MEMBER", "AGENT", name="Lookout")
    Cli(team.owner)("export", tmp_path / "export")

    notes = "\n".join(imported(other_team.owner, tmp_path / "export").notes)

    assert f"Pilot: the restored {restored.id}, and this workspace's own {own.id}." in notes
    assert "Lookout" not in notes


def test_an_export_of_the_first_release_restores(team, imported, data):
    assert imported(team.owner, data / "export-v1.jsonl").restored
    assert team.owner.recall(QUESTIONS[1])[0] == "The tug is moored at dock 4."
    assert team.owner.verify()["intact"]
