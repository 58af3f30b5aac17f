"""Here the server has a language model, whose answers each test scripts."""

from dataclasses import replace

import pytest

from engram.service import background
from tests.support.model_server import ModelServer
from tests.support.server import FakeClock, running


@pytest.fixture(scope="session")
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="session")
def learning_clock():
    return FakeClock()


@pytest.fixture(scope="session")
def learning_server(new_settings, model, learning_clock):
    language = model.language_settings(timeout=60, retries=1)
    with running(replace(new_settings(), language=language), learning_clock) as started:
        yield started


@pytest.fixture
def learners(learning_server, model, served_workspaces, monkeypatch):
    monkeypatch.setattr(background, "POLL_SECONDS", 0.05)
    model.script()
    team = learning_server.new_team()
    served_workspaces.add(team.owner.workspace_id)
    yield team
    served_workspaces.clear()
