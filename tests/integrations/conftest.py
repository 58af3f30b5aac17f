"""These tests need Node and the frameworks, so only scripts/check_integrations.sh runs them."""

import os
import socket
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from tests.support.model_server import ModelServer
from tests.support.server import running


@pytest.fixture(scope="session")
def installed():
    """A folder outside the checkout, with the examples, a virtualenv and `node_modules`."""
    return Path(os.environ["ENGRAM_TEST_INSTALLED"])


@pytest.fixture(scope="session")
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="session")
def server(new_settings, model):
    with running(replace(new_settings(), language=model.language_settings())) as started:
        yield started


@pytest.fixture
def run(installed, team, model):
    """Run a program as the team's agent. It fails the test if it tries to reach the internet."""
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        base = {
            "PATH": os.environ["PATH"],
            "HOME": str(installed),
            "ENGRAM_URL": team.agent.url,
            "ENGRAM_KEY": team.agent.key,
            "OPENAI_BASE_URL": model.url,
            "OPENAI_API_KEY": "unused",
            "HTTP_PROXY": address,
            "HTTPS_PROXY": address,
            "NO_PROXY": "127.0.0.1",
            "NODE_USE_ENV_PROXY": "1",
        }
        yield lambda *command, **env: subprocess.run(
            command, cwd=installed, env=base | env, capture_output=True, text=True, timeout=120
        )
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
