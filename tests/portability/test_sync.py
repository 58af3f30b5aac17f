import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.memories.origin import Origin, Place
from engram.domain.memories.pairing import Note, pair
from tests.support.cli import Cli
from tests.support.documents import xlsx

NOTES = "# Port\n- Deploys stop at 16:00.\n- The tug is red.\n- Ana has the key.\n"
EDITED = "# Port\n- Fuel is in shed 2.\n- Deploys stop at 17:00.\n- The tug is red.\n"
ORDERS = "- NEVER commit directly to main\n- The API lives in `api/`.\n"


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="AGENTS.md"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return saved


class Terminal(io.StringIO):
    def isatty(self):
        return True


def texts(team, status="ACTIVE", **filter):
    return sorted(memory["content"] for memory in team.owner.list(statuses=[status], **filter))


def actions(report):
    return [(outcome["action"], outcome["text"]) for outcome in report.outcomes]


def test_a_sync_follows_the_file_and_a_trial_shows_how(team, imported, saved, stored_text):
    imported(team.owner, saved(NOTES))
    path, before = saved(EDITED), stored_text(team)
    trial = imported(team.owner, path, "--sync", "--dry-run")
    assert stored_text(team) == before

    report = imported(team.owner, path, "--sync")

    assert actions(trial) == actions(report)
    assert actions(report) == [
        ("ADD", "Port: Fuel is in shed 2."),
        ("REPLACE", "Port: Deploys stop at 17:00."),
        ("ARCHIVE", "Port: Ana has the key."),
    ]
    assert texts(team, "SUPERSEDED") == ["Deploys stop at 16:00."]
    assert texts(team, "ARCHIVED") == ["Ana has the key."]
    [tug] = (m for m in team.owner.list(statuses=["ACTIVE"]) if "tug" in m["content"])
    shown = Cli(team.owner).json("show", tug["id"])
    assert (shown["version"], shown["origin"]["location"]) == (1, "AGENTS.md, line 4")
    after = stored_text(team)
    assert (imported(team.owner, path, "--sync").outcomes, stored_text(team)) == ([], after)
    assert team.owner.verify()["intact"]


def test_a_note_returns_with_its_line_unless_a_person_archived_it(team, imported, saved):
    imported(team.owner, saved(NOTES))
    [tug] = (m for m in team.owner.list() if "tug" in m["content"])
    team.owner.change("memoryArchive", id=tug["id"])
    imported(team.owner, saved(EDITED), "--sync")

    _, plain, _ = Cli(team.owner)("import", saved(NOTES))
    imported(team.owner, saved(NOTES), "--sync")

    assert ("Its memory was archived." in plain, "Already there" in plain) == (True, False)
    assert texts(team) == ["Ana has the key.", "Deploys stop at 16:00."]
    assert team.owner.verify()["intact"]


def test_one_repository_never_touches_anothers_notes(team, imported, saved):
    for repository in ("web", "app"):
        imported(team.owner, saved(NOTES, f"{repository}/AGENTS.md"))
    report = imported(team.owner, saved(EDITED, "web/AGENTS.md"), "--sync")
    assert (len(texts(team)), [action for action, _ in actions(report)].count("KEEP")) == (5, 2)

    imported(team.owner, saved(EDITED, "app/AGENTS.md"), "--sync")
    assert texts(team) == ["Deploys stop at 17:00.", "Fuel is in shed 2.", "The tug is red."]


def test_a_named_source_may_move_and_a_slash_in_its_name_is_no_folder(team, imported, saved):
    imported(team.owner, saved("- Other.", "c/AGENTS.md"), "--source", "acme/web")
    imported(team.owner, saved(NOTES, "a/AGENTS.md").parent, "--source", "acme")
    report = imported(team.owner, saved(EDITED, "b/AGENTS.md").parent, "--source", "acme", "--sync")
    assert (report.superseded, report.archived, "Other." in texts(team)) == (1, 1, True)


def test_a_file_is_the_same_source_alone_and_in_its_folder(team, imported, saved, tmp_path):
    path = saved(NOTES, "people/Ana.md")
    imported(team.owner, tmp_path)
    assert (imported(team.owner, path).skipped, team.owner.count()) == (3, 3)
    report = imported(team.owner, saved(EDITED, "people/Ana.md"), "--sync")
    assert (report.memories, report.superseded, report.archived) == (2, 1, 1)
    assert imported(team.owner, tmp_path, "--sync").outcomes == []


def test_a_markdown_export_adds_nothing_to_its_own_workspace(team, imported, saved, tmp_path):
    imported(team.owner, saved(NOTES))
    Cli(team.owner)("export", tmp_path / "export.md")
    report = imported(team.owner, tmp_path / "export.md")
    assert (report.memories, report.skipped, report.differing) == (0, 3, 0)


def test_only_a_file_that_is_gone_or_was_read_loses_notes(team, imported, saved, tmp_path):
    for name in ("gone.md", "broken.md", "emptied.md", ".hidden/a.md", "stays.md"):
        imported(team.owner, saved(f"- Of {name}", name))
    imported(
        team.owner, saved(xlsx(A=[["content"], ["Of A"]], B=[["content"], ["Of B"]]), "b.xlsx")
    )
    (tmp_path / "gone.md").unlink()
    saved(b"- Caf\xe9", "broken.md")
    saved("", "emptied.md")
    saved(xlsx(A=[["content"], ["Of A"]], B=[["text"], ["Of B"]]), "b.xlsx")

    report = imported(team.owner, tmp_path, "--sync")

    assert (report.code, texts(team, "ARCHIVED"), len(texts(team))) == (1, ["Of gone.md"], 6)


def test_changed_fields_are_reported_and_a_sync_spares_the_others(team, imported, saved):
    imported(team.owner, saved("id,content,tags\n1,Moor.,a\n2,Row.,a", "a.csv"))
    [moor] = team.owner.list(externalId="1")
    team.owner.update(moor, weight="HIGH")
    path = saved("id,content,tags\n1,Moor.,b\n2,Sail by night.,a", "a.csv")
    [skipped, _] = imported(team.owner, path, "--dry-run").outcomes
    assert "other fields now: tags" in skipped["reason"]

    report = imported(team.owner, path, "--sync")

    [moor] = team.owner.list(externalId="1")
    assert (report.updated, report.superseded, moor["tags"], moor["weight"]) == (
        1,
        1,
        ["b"],
        "HIGH",
    )
    assert imported(team.owner, path).differing == 0


def test_a_change_of_letter_case_is_followed(team, imported, saved):
    imported(team.owner, saved("- Set `env`."))
    imported(team.owner, saved("- Set `ENV`."), "--sync")
    assert (texts(team), team.owner.count()) == (["Set `ENV`."], 1)


def test_someone_elses_sync_is_reviewed_and_asks_only_once(team, imported, saved):
    imported(team.owner, saved(NOTES))
    for _ in range(2):
        imported(team.agent, saved(EDITED), "--sync")
    assert (len(texts(team)), len(texts(team, "PROPOSED"))) == (4, 2)

    imported(team.agent, saved(NOTES), "--sync")
    assert (len(texts(team)), texts(team, "PROPOSED")) == (3, [])

    imported(team.agent, saved(EDITED), "--sync")
    for proposal in team.owner.list(statuses=["PROPOSED"]):
        team.owner.change("memoryReject", id=proposal["id"])
    report = imported(team.agent, saved(EDITED), "--sync")
    assert (report.code, len(texts(team)), texts(team, "PROPOSED")) == (0, 4, [])


def test_what_the_first_release_misread_is_not_doubled_and_a_sync_replaces_it(
    team, imported, saved, data
):
    # What 0.1.0's command sent for these two files.
    sent = json.loads((data / "first_release_import.json").read_text())
    for name, text in sent["files"].items():
        folder = saved(text, name).parent
    owner, body = team.owner, {"records": sent["records"]}
    assert owner.http.post("/api/import", json=body, headers=owner.headers).is_success
    plain = imported(team.owner, folder)
    assert (plain.memories, plain.differing) == (0, 2)

    imported(team.owner, folder, "--sync")

    assert texts(team) == [
        "**Don't**: Skip the changelog",
        "1. Create it.\n2. Restart.\n3. Revoke.",
        "Keys last a year.",
    ]
    assert imported(team.owner, folder).skipped == 3


def test_directives_are_offered_as_rules_and_wait_unless_confirmed(team, other_team, saved):
    path, run = saved(ORDERS, "CLAUDE.md"), Cli(team.owner)
    assert "run this again with --rules" in run("import", path).out
    run("import", path, "--rules")
    assert texts(team, classes=["RULE"]) == []
    [proposal] = team.owner.list(statuses=["PROPOSED"])
    team.owner.approve(proposal)
    assert (texts(team, classes=["RULE"]), len(texts(team))) == ([ORDERS[2:31]], 2)

    asked = Cli(other_team.owner)("import", path, "--rules", stdin=Terminal("y\n"))
    assert (ORDERS[2:31] in asked.err, "API" in asked.err) == (True, False)
    assert texts(other_team, classes=["RULE"]) == [ORDERS[2:31]]


def test_an_edit_of_the_file_changes_no_rule_unconfirmed(team, imported, saved):
    imported(team.owner, saved(ORDERS), "--rules", "--enforcement", "80", "--yes")
    Cli(team.owner)("import", saved(ORDERS.replace("NEVER", "Do")), "--sync", stdin=Terminal("n\n"))
    [proposal] = team.owner.list(statuses=["PROPOSED"])
    assert (proposal["memoryClass"], proposal["enforcement"]) == ("RULE", 80)
    assert texts(team, classes=["RULE"]) == [ORDERS[2:31]]


def test_a_deleted_line_lifts_no_rule_unconfirmed(team, imported, saved):
    imported(team.owner, saved(ORDERS), "--rules", "--enforcement", "80", "--yes")
    path = saved("- Push wherever you like.\n")

    asked = Cli(team.owner)("import", path, "--sync", stdin=Terminal("n\n"))
    again = imported(team.owner, path, "--sync")

    assert (ORDERS[2:31] in asked.err, "API" in asked.err) == (True, False)
    assert (again.archived, again.proposed) == (0, 1)
    [proposal] = team.owner.list(statuses=["PROPOSED"])
    assert proposal["proposal"]["action"] == "ARCHIVE"
    assert texts(team, classes=["RULE"]) == [ORDERS[2:31]]

    assert imported(team.owner, path, "--sync", "--yes").archived == 1
    assert (texts(team), texts(team, "PROPOSED")) == (["Push wherever you like."], [])


def test_a_sync_says_that_a_deleted_text_was_only_proposed(team, imported, saved):
    imported(team.owner, saved(ORDERS), "--rules")

    [outcome] = imported(team.owner, saved(ORDERS[32:]), "--sync").outcomes

    assert (outcome["action"], outcome["reason"]) == ("ARCHIVE", "It was still waiting for review.")
    assert texts(team, "PROPOSED") == []


def test_an_import_sets_class_scope_and_tags_and_a_sync_widens_no_scope(team, imported, saved):
    path = saved("content,class,tags\nMoor.,,a\nRow.,observation,", "a.csv")
    imported(team.owner, path, "--class", "rule", "--scope", "user:ana", "--tag", "x", "--yes")
    stored = {(m["memoryClass"], m["scope"]["name"], *m["tags"]) for m in team.owner.list()}
    assert stored == {("RULE", "ana", "a", "x"), ("OBSERVATION", "ana", "x")}
    assert "USER:ana" in imported(team.owner, path, "--sync").error["message"]


def test_a_trial_prints_each_text_without_its_secrets(team, saved):
    path = saved(f"content,sensitive\nKey: {team.member.key},no\nThe safe is 4-8-15,yes", "a.csv")
    _, out, _ = Cli(team.owner)("import", path, "--dry-run")
    assert out.startswith("Add (a.csv, line 2)\n    Key: ")
    assert (team.member.key in out, "4-8-15" in out) == (False, False)


def test_origins_survive_a_restore(team, other_team, imported, saved, tmp_path):
    imported(team.owner, saved(NOTES))
    Cli(team.owner)("export", tmp_path / "export")
    assert imported(other_team.owner, tmp_path / "export").restored
    assert imported(other_team.owner, saved(EDITED), "--sync").archived == 1


WORDS = st.lists(st.sampled_from("ABCDEF"), min_size=1, max_size=4).map(" ".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(WORDS, unique=True, max_size=6), st.lists(WORDS, unique=True, max_size=6))
def test_no_note_is_paired_twice_and_equal_texts_always_are(before, after):
    def note(line, text):
        return Note(Origin(place=Place(file="a", line=line)), None, text, None)

    old = {text: note(line, text) for line, text in enumerate(before, 1)}
    pairs = pair({line: note(line, text) for line, text in enumerate(after, 1)}, old)
    assert len(set(pairs.values())) == len(pairs)
    assert all(pairs[line] == text for line, text in enumerate(after, 1) if text in old)
