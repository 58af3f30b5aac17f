"""Here the server has a language model, whose answers each test scripts."""

from dataclasses import replace

import pytest

from tests.support.model_server import ModelServer
from tests.support.server import running


@pytest.fixture(scope="session")
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="session")
def learning_server(new_settings, model):
    language = model.language_settings(timeout=3, retries=1)
    with running(replace(new_settings(), language=language)) as started:
        yield started


@pytest.fixture
def learners(learning_server, model):
    model.script()
    return learning_server.new_team()
