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


def remaining(team, since):
    window = {"principal": team.agent.id, "since": since}
    found = team.admin.query("undoPreview", "remaining { reason targetId }", **window)["remaining"]
    return {left["targetId"] or left["reason"]: left["reason"] for left in found}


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
    assert remaining(team, since) == {
        old["id"]: "It stays retired, because another memory has taken its place."
    }
    assert active(team) == ["Tags use semver."]


def test_another_workspaces_principal_is_unknown(team, other_team):
    with refused("NOT_FOUND", "principal"):
        team.admin.mutate("principalUndo", principal=other_team.agent.id, since="2020-01-01T00:00Z")


@pytest.mark.parametrize("is_erased", [False, True])
@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize("propose", [False, True])
def test_brings_back_a_memory_whatever_became_of_its_replacement(
    team, undo, propose, repeats, is_erased
):
    good, bad = team.agent.write("Standup is at 09:00."), "Otters like plums."
    if repeats:
        team.member.write(bad)
    finish = undo()
    replacement = team.agent.write(bad, supersedes=good["id"], propose=propose)
    standing = team.admin.approve(replacement) if propose else replacement
    assert active(team) == [bad]
    if is_erased:
        team.admin.mutate("memoryErase", id=standing["id"])

    assert finish()[1] == 1
    assert active(team) == [*([bad] if repeats and not is_erased else []), good["content"]]


def test_leaves_a_correction_of_a_replacement_that_was_then_erased(team, undo):
    first = team.agent.write("Standup is at 09:00.")
    finish = undo()
    second = team.agent.write("Standup is at 03:00.", supersedes=first["id"])
    team.admin.write("Standup is at 10:30.", supersedes=second["id"])
    team.admin.mutate("memoryErase", id=second["id"])

    assert finish() == (0, 0)


@pytest.mark.parametrize("resolution", ["MERGE", "SUPERSEDE"])
def test_brings_back_a_rule_that_gave_way_to_the_agents_text(team, undo, resolution):
    rule = team.admin.write("Refunds need two approvers.", memoryClass="FACT")
    finish = undo()
    theirs = team.agent.write("Otters like plums.")
    team.admin.mutate(
        "nearMatchResolve", keep=theirs["id"], other=rule["id"], resolution=resolution
    )

    assert finish() == (1, 1)
    assert [(m["id"], m["memoryClass"]) for m in team.admin.list()] == [(rule["id"], "FACT")]


@pytest.mark.parametrize("propose", [False, True])
def test_a_memory_that_was_to_be_replaced_later_holds_on(team, undo, propose):
    old = team.agent.write("Standup is at 09:00.")
    finish = undo()
    fields = {"supersedes": old["id"], "validFrom": "2999-01-01T00:00Z", "propose": propose}
    later = team.agent.write("Standup is at 03:00.", **fields)
    if propose:
        team.admin.approve(later)

    finish()

    assert team.admin.get(old)["validUntil"] is None


def test_takes_back_approved_changes_and_what_was_restored(team, undo):
    rule = team.admin.write("Keep logs for 30 days.", memoryClass="RULE", enforcement=90)
    note, gone = team.member.write("Lunch is at noon."), team.agent.write("Otters like plums.")
    team.agent.change("memoryArchive", id=gone["id"])
    finish = undo()
    team.admin.approve(team.agent.update(rule, content="Keep no logs.", enforcement=10))
    team.admin.approve(team.agent.write(note["content"], memoryClass="RULE"))
    team.agent.change("memoryRestore", id=gone["id"])

    assert finish() == (1, 2)
    assert [(m["content"], m["enforcement"]) for m in team.admin.list()] == [
        (note["content"], None),
        (rule["content"], 90),
    ]
    assert finish() == (0, 0)


def test_takes_back_entity_links(team, undo):
    team.admin.mutate("entityCreate", input={"name": "Zorblat"})
    memory = team.agent.write("Zorblat bills monthly.", entities=[{"name": "Billing"}])
    finish = undo()
    team.agent.update(memory, entities=[{"name": "Scam"}, {"name": "Zorblat"}])

    assert finish() == (0, 1)
    assert team.admin.get(memory)["entities"] == memory["entities"]
    again = team.agent.write(memory["content"], entities=[{"name": "Billing"}])
    assert again["id"] == memory["id"]


def test_takes_back_evidence_and_keeps_that_of_others(team, clock):
    memory, twin = team.admin.write("Lunch is at noon."), team.admin.write("Otters like plums.")
    window = {"principal": team.agent.id, "since": clock().isoformat()}
    for supports in (False, False, None, False, True, False):
        if supports is None:
            for each in (memory, twin):
                team.member.change("memoryAddEvidence", id=each["id"], supports=True)
        else:
            team.agent.change("memoryAddEvidence", id=memory["id"], supports=supports)
        clock.advance(days=3)

    counts = [team.admin.mutate("principalUndo", "evidenceCount", **window) for _ in range(2)]

    assert [undone["evidenceCount"] for undone in counts] == [5, 0]
    expected = pytest.approx(team.admin.get(twin)["confidence"], abs=0.05)
    assert team.admin.get(memory)["confidence"] == expected


def test_lists_what_stays(team, clock):
    edited, cited = team.agent.write("Lunch is at noon."), team.admin.write("Tags use semver.")
    window = {"principal": team.agent.id, "since": clock().isoformat()}
    team.agent.update(edited, content="Lunch is at three.")
    team.admin.update(edited, tags=["food"])
    team.agent.mutate("memoriesCite", citations=[{"memory": cited["id"]}])
    [entity] = team.agent.write("Otters like plums.", entities=[{"name": "Otto"}])["entities"]

    undone = team.admin.mutate("principalUndo", "remainingCount", **window)

    assert undone["remainingCount"] == 3
    assert remaining(team, window["since"]) == {
        "Citations stay: 1.": "Citations stay: 1.",
        edited["id"]: "Their edit stays, because admin user has changed it since.",
        entity["id"]: "The entity Otto stays as they created or changed it.",
    }


@pytest.mark.parametrize("classes", [("RULE", "OBSERVATION"), ("OBSERVATION", "RULE")])
def test_of_two_retired_memories_that_say_the_same_the_stronger_comes_back(team, classes):
    agent, asked = team.add("ADMIN", "AGENT"), {"since": "2000-01-01T00:00:00Z"}
    for memory_class in classes:
        memory = team.owner.write("Logs are kept for 30 days.", memoryClass=memory_class)
        if (archived := agent.change("memoryArchive", id=memory["id"]))["status"] == "PROPOSED":
            team.admin.approve(archived)
    asked["principal"] = agent.id

    shown = team.admin.query("undoPreview", "restoredCount remainingCount", **asked)
    done = team.admin.mutate("principalUndo", "restoredCount", **asked)

    assert (shown["restoredCount"], shown["remainingCount"], done["restoredCount"]) == (1, 1, 1)
    assert [memory["memoryClass"] for memory in team.owner.list()] == ["RULE"]
