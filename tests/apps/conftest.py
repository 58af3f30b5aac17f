"""Every test here has a temporary home folder, since the code writes other apps' settings."""

import os
import subprocess

import pytest

from engram.credentials import Credentials


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(("XDG_", "CLAUDE_", "CODEX_", "GEMINI_", "GIT_")):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("ENGRAM_DATA_DIR", str(tmp_path / "data"))
    return folder


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch, home):
    folder = tmp_path / "my checkout"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def git(repository):
    def run(*arguments):
        identity = ["-c", "user.name=T", "-c", "user.email=t@example.com"]
        subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)

    run("init")
    return run


@pytest.fixture
def serve_locally(tmp_path):
    """Makes a team's workspace the first one of a server on this machine."""

    def serve(team):
        owner = team.owner
        found = Credentials(owner.url, owner.workspace_id, owner.key, team.agent.key)
        found.write(tmp_path / "data")
        return team

    return serve


@pytest.fixture
def local(team, serve_locally):
    return serve_locally(team)
