import pytest

from tests.support.console import Console


@pytest.fixture
def console(team, server):
    console = Console(server.url)
    with console.http:
        console.sign_in(team.owner.key)
        yield console
