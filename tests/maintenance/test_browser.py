from urllib.parse import parse_qs, urlsplit

import pytest

from engram.credentials import Credentials
from engram.maintenance.browser import FOLDER, starter_query

RULE = "Refunds need two approvers."
PAYMENTS = [{"name": "Payments", "type": "project"}]


@pytest.fixture(scope="module")
def starter(server, cypher):
    """Run a starter query on a small workspace, beside another that it must not show."""
    server.new_team().owner.write("Not ours.", memoryClass="RULE", entities=PAYMENTS)
    team = server.new_team()
    note = team.owner.write("Refunds need approval.", entities=PAYMENTS)
    rule = team.owner.promote(team.owner.update(note, content=RULE), "RULE")
    team.owner.write("The build is slow on Mondays.")
    team.agent.update(rule, content="Refunds need nobody.")
    credentials = Credentials(server.url, team.owner.workspace_id, team.owner.key, team.agent.key)
    return lambda name: cypher(starter_query(name, credentials))


def captions(paths):
    """A path is a list in which nodes and the types of edges alternate."""
    return sorted(node["name"] for path in paths for node in path[2::2])


def test_each_starter_query_has_a_test():
    assert all(f"test_{file.stem}" in globals() for file in FOLDER.glob("*.cypher"))


def test_rules(starter):
    [row] = starter("rules")
    assert (row["rule"]["name"], captions(row["entities"])) == (RULE, ["Payments"])


def test_entity(starter):
    [row] = starter("entity")
    assert (row["entity"]["name"], captions([row["path"]])) == ("Payments", [RULE])


def test_history(starter):
    [row] = starter("history")
    assert row["memory"]["name"] == RULE
    assert captions(row["history"]) == ["To RULE", "Version 1", "Version 2"]


def test_backlog(starter):
    [row] = starter("backlog")
    assert (row["content"], row["wouldChange"]) == ("Refunds need nobody.", RULE)


def test_a_caption_has_the_title_and_ends_with_a_whole_word(team, cypher):
    memory = team.owner.write("catalogue " * 20, title="Search")
    query = "MATCH (m:AgentMemory {workspaceId: $workspace, id: $id}) RETURN m.name AS name"
    [row] = cypher(query, workspace=team.owner.workspace_id, id=memory["id"])
    assert row["name"] == "Search:" + " catalogue" * 7 + "…"


def test_the_command_opens_the_private_browser_on_a_query(installation, engram, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)

    printed = engram("browser", "backlog").out

    [url] = opened
    assert url.startswith(installation.neo4j.browser_url)
    assert parse_qs(urlsplit(url).query)["arg"] == [starter_query("backlog", None)]
    assert installation.neo4j.password in printed
    assert installation.neo4j.password not in url


def test_for_an_outside_server_it_gives_the_address_and_no_password(engram, monkeypatch, tmp_path):
    monkeypatch.setenv("NEO4J_URI", "neo4j+s://graph.example:7687")
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter2-hunter2")
    printed = engram("browser", "--data-dir", tmp_path).out
    assert "https://graph.example:7473/" in printed
    assert "hunter2" not in printed


def test_it_says_what_is_missing(engram, tmp_path):
    assert "engram serve" in engram("browser", "--data-dir", tmp_path).err
    assert "backlog, entity, history, rules" in engram("browser", "x", "--data-dir", tmp_path).err
