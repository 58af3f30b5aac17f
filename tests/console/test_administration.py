import csv
import io
from pathlib import Path

import pytest

ALERT, NOTICE = "[role=alert]", "main [role=status]"
SAMPLES = Path(__file__).parents[1] / "data" / "samples"


def test_the_audit_log_is_filtered_by_actor_action_and_date(team, admin):
    memory = team.agent.write("Audited.")
    team.member.write("Another's.")
    page = admin.open("/audit")

    found = page.press("Filter", actor=team.agent.id, action="memory.write")

    assert found.texts("tbody td")[2:] == [
        *("member agent for Owner", "memory.write", "Success", memory["id"])
    ]
    assert "No record matches" in page.press("Filter", to="2000-01-01").text()


def test_the_audit_log_names_members_and_says_what_changed_or_was_held(team, admin):
    rule = team.owner.write("Sign releases.", memoryClass="RULE")
    team.agent.change("memoryArchive", id=rule["id"])
    team.owner.mutate("memberSetRole", id=team.agent.id, role="VIEWER")
    team.set_policy(holdAgentWrites=True)

    page = admin.open("/audit")

    assert page.texts("tbody .badge")[:3] == ["Success", "Success", "Held"]
    policy, role, held = page.texts("tbody td:last-child")[:3]
    assert policy == "This workspace Hold agent writes: off → on"
    assert role == "member agent Role: member → viewer"
    assert held.endswith("It only proposed to archive another memory.")


def test_verifying_gives_a_checkpoint_and_finds_tampering(team, admin, cypher):
    memory = team.owner.write("Audited.")

    page = admin.open("/audit").press("Verify the chain")
    checkpoint = page.text(f"{NOTICE} code")

    matched = page.press("Verify against it", checkpoint=checkpoint)
    assert "Your checkpoint matches" in matched.text(NOTICE)
    assert page.press("Verify against it", checkpoint="0:anything").status == 400
    forged = page.press("Verify against it", checkpoint=f"1:{'f' * 64}")
    assert "doesn't match the checkpoint" in forged.text(ALERT)
    assert page.press("Verify against it", checkpoint="x").value("[name=checkpoint]") == "x"
    cypher(
        "MATCH (m:AgentMemory {workspaceId: $workspace}) SET m.content = 'Changed.'",
        workspace=team.owner.workspace_id,
    )
    assert memory["id"] in page.press("Verify the chain").text(ALERT)


def test_the_csv_has_every_matching_record_and_no_formula(team, admin):
    names = ["=1+1", "+1", "-1", "@SUM(A1)", 'Zoë, "Z"']
    for name in names:
        team.add("MEMBER", name=name).write(f"By {name}.")
    team.member.write_many([{"content": f"{n}", "sensitive": True} for n in range(501)])

    def rows(action):
        download = admin.open("/audit", action=action).follow("Download CSV").response
        assert download.headers["content-disposition"].startswith("attachment")
        return list(csv.DictReader(io.StringIO(download.content.decode("utf-8-sig"))))

    actors = [row["actor"] for row in rows("memory.write")]
    assert actors[::-1] == ["'=1+1", "'+1", "'-1", "'@SUM(A1)", 'Zoë, "Z"']
    assert len({row["sequence"] for row in rows("memory.write_many")}) == 501


def test_undo_previews_and_then_archives_even_a_removed_agents_writes(team, new_console, clock):
    agent_id = team.agent.id
    old = team.agent.write("Standup is at 09:00.")
    clock.advance(days=2)
    team.agent.write("Standup is at 03:00.", supersedes=old["id"])
    team.owner.mutate("memberRemove", id=agent_id)

    preview = new_console(team.admin).open("/undo").press("Preview", principal=agent_id)
    assert preview.texts(".rows .text") == ["Standup is at 03:00.", "Standup is at 09:00."]
    assert preview.value("[name=principal]") == agent_id
    done = preview.press("Undo these writes")

    assert done.text(NOTICE) == "Archived 1 memory, and brought back 1."
    assert "Nothing to undo" in done.text()
    assert [memory["id"] for memory in team.owner.list()] == [old["id"]]


def test_an_import_can_be_tried_first_and_reports_bad_lines(team, admin):
    file = {"file": ("notes.csv", b"content,weight\nTags use semver.,high\nBad.,heavy\n")}

    tried = admin.open("/transfer").press("Try it without importing", files=file, propose="on")
    assert tried.text(NOTICE).startswith("Would import 1 memory")
    assert team.owner.count() == 0
    done = tried.press("Import", files=file)

    assert "notes.csv" in done.text("main li")
    assert [m["content"] for m in team.owner.list(statuses=["PROPOSED"])] == ["Tags use semver."]


@pytest.mark.parametrize("name", ["openfang/openfang.db", "team/AGENTS.md"])
def test_an_uploads_format_is_recognised(team, admin, name):
    admin.open("/transfer").press("Import", files={"file": (name, (SAMPLES / name).read_bytes())})
    assert team.owner.count() > 0


@pytest.mark.parametrize("files", [None, {"file": ("photo.png", b"\x89PNG\r\n\x1a\n\xff")}])
def test_no_file_or_an_unknown_one_is_explained(admin, files):
    page = admin.open("/transfer").press("Import", files=files, propose="on")

    assert (page.status, len(page.texts(ALERT))) == (400, 1)
    assert page.html.select("[name=propose][checked]")


def test_an_encrypted_export_is_restored_in_another_workspace(team, other_team, new_console, admin):
    fact = team.owner.write("Orders stay in the EU.", memoryClass="FACT")
    secret = {"passphrase": "plum otter river"}

    download = admin.open("/transfer").press("Download", **secret).response
    assert b"Orders" not in download.content
    file = {"file": ("export.jsonl.enc", download.content)}
    page = new_console(other_team.owner).open("/transfer").press("Import", files=file, **secret)

    assert page.text(NOTICE).startswith("Restored 1 memory")
    assert other_team.owner.get(fact)["memoryClass"] == "FACT"
