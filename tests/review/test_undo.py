import pytest

from tests.support.api import refused
from tests.support.knowledge import relate

COUNTS = "archivedCount restoredCount"


@pytest.fixture
def undo(team, clock):
    """Call it to start the window, and what it returns to undo the agent's writes since."""

    def start():
        clock.advance(hours=1)
        window = {"principal": team.agent.id, "since": clock().isoformat()}

        def finish():
            expected = team.admin.query("undoPreview", COUNTS, **window)
            undone = team.admin.mutate("principalUndo", COUNTS, **window)
            assert undone == expected | {"userErrors": []}
            return undone["archivedCount"], undone["restoredCount"]

        return finish

    return start


def active(team):
    return sorted(memory["content"] for memory in team.owner.list())


def test_archives_only_that_principals_writes_since_the_time(team, undo):
    team.agent.write("Written before.")
    finish = undo()
    team.agent.write("Written after.")
    team.agent.write("Proposed after.", propose=True)
    team.member.write("Someone else's.")

    assert finish() == (2, 0)
    assert active(team) == ["Someone else's.", "Written before."]
    assert team.owner.count(statuses=["PROPOSED"]) == 0
    assert finish() == (0, 0)
    assert team.owner.verify()["intact"]


def test_a_preview_lists_both_kinds_and_changes_nothing(team, clock):
    old = team.agent.write("Standup is at 09:00.")
    since = clock().isoformat()
    team.agent.write("Standup is at 03:00.", supersedes=old["id"])

    lists = "archived { content } restored { content }"
    assert team.admin.query("undoPreview", lists, principal=team.agent.id, since=since) == {
        "archived": [{"content": "Standup is at 03:00."}],
        "restored": [{"content": "Standup is at 09:00."}],
    }
    assert active(team) == ["Standup is at 03:00."]


def test_brings_back_the_start_of_a_chain_even_if_an_admin_approved_it(team, undo):
    first = team.member.write("Standup is at 09:00.")
    finish = undo()
    second = team.admin.approve(
        team.agent.write("Standup is at 03:00.", supersedes=first["id"], propose=True)
    )
    team.agent.write("Standup is at 04:00.", supersedes=second["id"])

    assert finish() == (1, 1)
    assert team.owner.recall("When is standup?") == ["Standup is at 09:00."]


def test_leaves_what_someone_else_has_since_corrected(team, undo):
    first = team.agent.write("Standup is at 09:00.")
    finish = undo()
    second = team.agent.write("Standup is at 03:00.", supersedes=first["id"])
    team.admin.write("Standup is at 10:30.", supersedes=second["id"])

    assert finish() == (0, 0)
    assert active(team) == ["Standup is at 10:30."]


def test_takes_back_edits_and_archivings_of_older_memories(team, undo):
    edited = team.agent.write("Invoices go out on Fridays.")
    both = team.agent.write("Logs are kept for a month.")
    finish = undo()
    team.agent.update(edited, content="Otters like plums.")
    team.agent.update(edited, content="Otters like pears.", weight="HIGH")
    team.agent.update(both, content="Logs are never kept.")
    team.agent.change("memoryArchive", id=both["id"])

    assert finish() == (0, 2)
    assert active(team) == ["Invoices go out on Fridays.", "Logs are kept for a month."]
    assert team.owner.get(edited)["weight"] == "LOW"
    assert team.owner.recall("When are bills sent?")[0] == "Invoices go out on Fridays."
    assert team.owner.verify()["intact"]


def test_a_relation_is_found_by_its_earlier_properties_again(team, undo):
    relation = relate(team.agent, "Sarah", "works_at", "Acme", properties={"role": "treasurer"})
    finish = undo()
    team.agent.update(relation, metadata={"role": "archivist"})

    assert finish() == (0, 1)
    found = team.owner.query("recall", "hits { explanation { keywords } }", query="treasurer")
    assert found["hits"][0]["explanation"]["keywords"] > 0


def test_does_not_bring_back_a_memory_that_was_written_again(team, clock):
    old = team.agent.write("Tags use semver.")
    since = clock().isoformat()
    team.agent.change("memoryArchive", id=old["id"])
    team.member.write("Tags use semver.")

    undone = team.admin.mutate("principalUndo", COUNTS, principal=team.agent.id, since=since)

    assert undone["restoredCount"] == 0
    assert active(team) == ["Tags use semver."]


def test_another_workspaces_principal_is_unknown(team, other_team):
    with refused("NOT_FOUND", "principal"):
        team.admin.mutate("principalUndo", principal=other_team.agent.id, since="2020-01-01T00:00Z")
