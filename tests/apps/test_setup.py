"""`engram setup` changes only its own part of an app's settings."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.client.apps import locations
from engram.client.apps.json_document import JsonDocument
from tests.support.apps import WITH_HOOKS, CodingApp
from tests.support.cli import run
from tests.support.mcp import over_stdio

OF_USER = {
    "claude-code": {".claude.json", ".claude/settings.json"},
    "codex": {".codex/config.toml", ".codex/hooks.json"},
    "cursor": {".cursor/mcp.json", ".cursor/hooks.json"},
    "gemini-cli": {".gemini/settings.json"},
}
APPS = [*WITH_HOOKS, "claude-desktop"]
OWN_TOML = '# Mine.\nmodel = "m"\n\n[mcp_servers.docs]\ncommand = "d"  # Kept.\n\n[tui]\nx = 1\n'
OWN_JSON = """{
\t// Mine, with a "quote.
\t"version": 1,
\t"url": "http://example.com/*,]", "é": 1.0,
\t"mcpServers": { "docs": { "command": "d" } },
\t"hooks": {
\t\t"SessionStart": [
\t\t\t{ "hooks": [{ "type": "command", "command": "echo hi" }] }, // Kept.
\t\t],
\t},
\t"last": null /* Kept. */
}
"""


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def server_in(file):
    if file.suffix == ".toml":
        return tomllib.loads(file.read_text())["mcp_servers"]["engram"]
    read = json.loads(file.read_text())
    return (read.get("mcpServers") or read["servers"])["engram"]


def hooks_in(file):
    hooks = json.loads(file.read_text())["hooks"].items()
    return {event: entry.get("hooks", [entry])[0] for event, [entry] in hooks}


@pytest.mark.parametrize("app", OF_USER)
def test_the_users_files_are_those_that_the_app_documents(home, repository, app):
    shown = run("setup", app).out

    assert files_in(home).keys() == OF_USER[app]
    assert all(str(home / name) in shown for name in OF_USER[app])
    assert files_in(repository) == {}


@pytest.mark.parametrize("app", APPS)
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_twice_is_once_and_removing_restores_every_byte(home, app, start, newline):
    for file in filter(None, locations.of_user(app)):
        file.parent.mkdir(parents=True, exist_ok=True)
        text = OWN_TOML if file.suffix == ".toml" else OWN_JSON
        file.write_text(start + text, encoding="utf-8", newline=newline)
    before = files_in(home)

    assert "engram" in run("setup", app, "--dry-run").out
    assert files_in(home) == before
    assert run("setup", app).code == 0
    once = files_in(home)
    assert all(b"engram" in content and b"Kept." in content for content in once.values())
    assert "already" in run("setup", app).out
    assert files_in(home) == once
    assert "Removed." in run("setup", app, "--remove").out
    assert files_in(home) == before
    assert "not set up" in run("setup", app, "--remove").out


@pytest.mark.parametrize("app", WITH_HOOKS)
def test_a_project_gets_no_key_and_its_hooks_work(home, repository, team, app):
    team.owner.write("Sign every commit.", memoryClass="RULE")
    team.agent.query("context", "text", query="Neo4j plans the queries, which takes long.")
    run("setup", app, "--project", "--url", team.agent.url, "--key", team.agent.key)
    event, hook = next(iter(hooks_in(locations.of_project(app, repository).hooks).items()))

    payload = CodingApp(app).payload(event)
    done = subprocess.run(hook["command"], shell=True, input=payload, capture_output=True)

    assert (done.returncode, done.stderr) == (0, b"")
    assert b"Sign every commit." in done.stdout or b"did not answer within" in done.stdout
    assert team.agent.key not in str(files_in(repository))
    [key_file] = (home / name for name in files_in(home))
    assert (key_file.read_text(), key_file.stat().st_mode & 0o777) == (team.agent.key, 0o600)
    run("setup", app, "--project", "--remove")
    assert files_in(repository) == files_in(home) == {}


def test_the_tools_write_as_the_agent_to_the_repositorys_scope(local):
    run("setup", "codex")

    with over_stdio(env={}, **server_in(locations.of_user("codex").servers)) as tool:
        reply = tool("memory_write", content="Sign commits.", enforcement=90)

    assert reply.startswith("PROPOSED")
    assert 'for product "my checkout"' in reply


@pytest.mark.parametrize("app", ["claude-code", "codex", "vscode"])
def test_running_it_again_without_the_key_keeps_the_teams_server(home, app):
    run("setup", app, "--url", "https://memory.example.com", "--key", "the-key")
    before = files_in(home)

    code, _, error = run("setup", app, "--product", "shop")

    assert (code, files_in(home)) == (1, before)
    assert "Give --url and --key again" in error
    run("setup", app, "--remove")
    assert run("setup", app).code == 0


def test_a_pasted_configurations_key_is_not_dropped(home):
    printed = run("mcp", "config", "cursor", "--url", "https://example.com", "--key", "the-key").out
    (home / ".cursor").mkdir()
    (home / ".cursor/mcp.json").write_text(printed)

    assert run("setup", "cursor").code == 1
    assert "the-key" in (home / ".cursor/mcp.json").read_text()


def test_learning_is_off_until_it_is_asked_for():
    file = locations.of_user("gemini-cli").hooks
    run("setup", "gemini-cli", "--learn")
    assert hooks_in(file)["SessionEnd"]["command"].endswith(" --learn")
    assert hooks_in(file)["BeforeAgent"]["timeout"] == 10_000

    run("setup", "gemini-cli")

    assert "SessionEnd" not in hooks_in(file)
    assert "--learn" not in file.read_text()


@pytest.mark.parametrize("content", [b'{"hooks": ', b"[]", b'{"hooks": []}', "{}".encode("utf-16")])
def test_a_file_that_cannot_be_read_stops_every_change(home, content):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_bytes(content)

    code, _, error = run("setup", "claude-code")

    assert code == 1
    assert "settings.json" in error
    assert files_in(home) == {".claude/settings.json": content}


def test_a_linked_file_stays_linked_and_keeps_its_mode(home, tmp_path):
    (real := tmp_path / "dotfiles.json").write_text('{"theme": "dark"}')
    real.chmod(0o640)
    (home / ".claude.json").symlink_to(real)

    run("setup", "claude-code")

    assert (home / ".claude.json").is_symlink()
    assert (server_in(real)["type"], real.stat().st_mode & 0o777) == ("stdio", 0o640)


@pytest.mark.parametrize(
    "arguments",
    [("claude-desktop", "--project"), ("vscode", "--learn"), ("cursor", "--product", " ")],
)
def test_what_an_app_cannot_do_is_refused(home, arguments):
    code, _, error = run("setup", *arguments)

    assert (code, files_in(home), files_in(Path.cwd())) == (1, {}, {})
    assert arguments[1] in error


keys = st.text('ab"/*,]} \\é', max_size=4)
values = st.recursive(
    st.integers() | keys | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(keys, values, max_size=4), keys, values, st.sampled_from([None, 2, "\t"]))
def test_any_document_changes_only_at_the_path(members, key, value, indent):
    document = JsonDocument(json.dumps(members, indent=indent, ensure_ascii=False))

    document.put(key, value=value)
    assert json.loads(document.text) == members | {key: value}
    document.remove(key)
    assert json.loads(document.text) == {name: it for name, it in members.items() if name != key}
