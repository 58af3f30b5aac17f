import io
import json
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.cli.output import table
from engram.credentials import FILE_NAME, Credentials
from tests.support.api import refused
from tests.support.cli import Cli, run


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def cli(team):
    return Cli(team.owner)


def test_remember_and_recall_need_no_option_beside_a_local_server(local):
    remembered = run("remember", "Remember that we bill through Stripe")
    [memory] = local.owner.list()

    heading, row = run("recall", "payment provider").out.splitlines()[:2]

    assert memory["id"] in remembered.out
    assert memory["createdBy"]["id"] == local.owner.id
    assert heading.split() == ["ID", "SCORE", "CLASS", "DATE", "MEMORY"]
    assert row.startswith(memory["id"])
    assert row.endswith(memory["content"])


def test_flags_go_before_the_environment_and_that_before_the_credentials(local, monkeypatch):
    monkeypatch.setenv("ENGRAM_KEY", local.viewer.key)

    assert local.viewer.id in run("whoami").out
    assert local.member.id in run("whoami", "--key", local.member.key).out


def test_json_has_the_apis_names(cli):
    written = cli.json("write", "Tags use semver.", "--class", "rule", "--tag", "a", "--tag", "b")

    assert (written["memoryClass"], written["tags"]) == ("RULE", ["a", "b"])
    assert cli.json("recall", "versions")["hits"][0]["memory"]["id"] == written["id"]
    assert [memory["id"] for memory in cli.json("list", "--tag", "a")] == [written["id"]]
    assert cli.json("list", "--class", "FACT") == []


def test_exit_codes_are_honest(cli):
    assert cli("recall", "nothing yet") == (0, "Nothing was found.\n", "")
    assert cli("show", "mem_missing") == (1, "", "Error: There is no such memory.\n")
    assert cli("list", "--status", "lost").code == 2
    with refused("INVALID_INPUT", "content"):
        cli.json("write", "")


def test_with_no_server_a_command_says_how_to_start_one(closed_url):
    for outcome in (run("recall", "x"), run("recall", "x", "--url", closed_url, "--key", "k")):
        assert outcome.code == 1
        assert "engram serve" in outcome.err


def test_a_proposal_is_reviewed_and_promoted(cli, team):
    held = Cli(team.agent)("write", "Releases need a review.", "--class", "RULE")
    unwanted = team.agent.write("Skip the tests.", propose=True)
    id = cli.json("review", "list")[1]["id"]

    assert "waits for review" in held.out
    assert "An agent wrote a rule." in cli("show", id).out
    assert cli("review", "approve", id).out.startswith(f"ACTIVE {id} [RULE")
    assert cli("promote", id, "--to", "fact").out.startswith(f"ACTIVE {id} [FACT")
    cli("review", "reject", unwanted["id"], "--reason", "Never.")
    assert team.owner.get(unwanted)["rejectionReason"] == "Never."
    assert cli("review", "list").out == "Nothing waits for review.\n"


def test_an_admin_approves_only_the_text_that_they_saw(cli, team):
    proposal = team.agent.write("Contractors may read.", propose=True)
    team.agent.update(proposal, content="Contractors may write.")

    with refused("STALE_VERSION"):
        cli.json("review", "approve", proposal["id"], "--version", 1)
    declined = cli("review", "approve", proposal["id"], stdin=Terminal("n\n"))

    assert "Contractors may write." in declined.err
    assert (declined.code, team.owner.get(proposal)["status"]) == (1, "PROPOSED")


def test_erasing_asks_first(cli, team):
    memory = team.owner.write("The codename is plum-otter.")

    assert (cli("erase", memory["id"]).code, team.owner.count()) == (1, 1)
    assert (cli("erase", memory["id"], "--yes").code, team.owner.count()) == (0, 0)


def test_stored_text_cannot_steer_the_terminal(cli, team):
    memory = team.agent.write("Fine\x1b[2J\x9b1m\u202e [bold]\nmem_1  FACT  forged", propose=True)

    listed, shown = cli("review", "list").out, cli("show", memory["id"]).out

    assert len(listed.splitlines()) == 2
    assert "[bold]" in listed
    assert not set("\x1b\x9b\u202e") & set(listed + shown)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(), min_size=1))
def test_a_table_has_one_line_for_each_row(texts):
    assert len(table(["id", "text"], enumerate(texts)).splitlines()) == len(texts) + 1


def test_a_member_is_added_given_a_key_and_shut_out(cli, server):
    cli("members", "add", "Deploy bot", "--agent", "--role", "viewer")
    cli("members", "set-role", "deploy BOT", "member")
    new = cli.json("keys", "create", "Deploy bot", "--on-behalf-of", "Owner", "--days", 30)
    bot = server.api(new["secret"])

    assert bot.write("Deploys take an hour.")["onBehalfOf"]
    assert new["key"]["expiresAt"]
    assert new["key"]["id"] in cli("keys", "list").out
    cli("keys", "revoke", new["key"]["id"])
    with refused("UNAUTHENTICATED"):
        bot.list()


def test_a_shared_name_is_not_guessed_at(cli):
    twins = [cli.json("members", "add", "Sam")["principal"]["id"] for _ in range(2)]

    with refused("AMBIGUOUS"):
        cli.json("members", "remove", "Sam")
    cli("members", "remove", twins[0])
    assert [twin in cli("members", "list").out for twin in twins] == [False, True]


def test_workspaces_and_organizations_are_created_and_deleted(cli, server):
    sibling = Cli(server.api(cli.json("workspaces", "create", "Sibling")["ownerKey"]))
    apart = Cli(server.api(cli.json("organizations", "create", "Acme")["ownerKey"]))

    assert "Sibling" in cli("workspaces", "list").out
    assert apart.json("whoami")["organization"]["name"] == "Acme"
    assert sibling("workspaces", "delete", "Another name").code == 1
    assert sibling("workspaces", "delete", "Sibling").code == 0
    assert "Sibling" not in cli("workspaces", "list").out


def test_a_broken_chain_is_a_failure(cli, team, cypher):
    memory = team.owner.write("Refunds need two approvers.")
    checkpoint = cli("audit", "verify").out.split()[-1]

    assert cli("audit", "verify", "--checkpoint", checkpoint).code == 0
    assert cli("audit", "verify", "--checkpoint", f"1:{'0' * 64}").code == 1
    assert cli("audit", "verify", "--checkpoint", "latest").code == 2
    cypher("MATCH (m:AgentMemory {id: $id}) SET m.content = 'One is enough.'", id=memory["id"])
    broken = cli("audit", "verify", "--json")
    assert (broken.code, json.loads(broken.out)["intact"]) == (1, False)


def test_an_export_is_verified_with_no_server(cli, team, tmp_path):
    team.owner.write("Refunds need two approvers.")
    file = tmp_path / "export.jsonl"
    cli("export", file)

    assert run("audit", "verify", file).out.startswith("Intact")
    file.write_text(file.read_text().replace("two approvers", "one approver"))
    assert run("audit", "verify", file).code == 1


@pytest.fixture
def database(database_settings, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", database_settings.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", database_settings.password.get_secret_value())


def test_a_lost_owner_key_is_replaced(local, database, data_dir):
    Credentials.read(data_dir)._replace(owner_key="engram_lost").write(data_dir)

    assert run("keys", "recover").code == 0

    assert local.owner.id in run("whoami").out
    assert local.owner.audit(action="key.recover")[0]["actor"]["id"] == "engram"
    assert local.owner.verify()["intact"]


def test_lost_credentials_are_written_anew(team, other_team, database, data_dir, server):
    assert "Choose a workspace" in run("keys", "recover").err

    run("keys", "recover", "--workspace", team.owner.workspace_id)

    saved = Credentials.read(data_dir)
    assert server.api(saved.owner_key).id == team.owner.id
    assert server.api(saved.agent_key).workspace_id == team.owner.workspace_id
    assert (data_dir / FILE_NAME).stat().st_mode & 0o777 == 0o600


def test_the_shell_completes_commands():
    asked = {
        "_ENGRAM_COMPLETE": "complete_bash",
        "COMP_WORDS": "engram review a",
        "COMP_CWORD": "2",
    }
    command = [sys.executable, "-m", "engram"]

    completed = subprocess.run(command, env=os.environ | asked, capture_output=True, text=True)

    assert completed.stdout.split() == ["approve"]
