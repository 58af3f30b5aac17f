import socket

import pytest

from engram.credentials import Credentials


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch):
    """No test may find the credentials of the developer's own server."""
    monkeypatch.setenv("ENGRAM_DATA_DIR", str(tmp_path))
    return tmp_path


@pytest.fixture
def local(team, data_dir):
    """The team's workspace, as if it were the first one of a server on this machine."""
    owner = team.owner
    Credentials(owner.url, owner.workspace_id, owner.key, team.agent.key).write(data_dir)
    return team


@pytest.fixture
def agent(client_of, team):
    return client_of(team.agent)


@pytest.fixture
def closed_url():
    """An address at which nothing listens, and nothing else can while the test runs."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"
