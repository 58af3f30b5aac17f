from contextlib import ExitStack

import pytest

from tests.support.console import Console


@pytest.fixture
def new_console(server):
    """Make a browser without a sign-in or, given an `Api`, one that has signed in with its key."""
    with ExitStack() as stack:

        def make(api=None, url=server.url):
            console = Console(url)
            stack.enter_context(console.http)
            if api:
                assert console.sign_in(api.key).status == 200
            return console

        yield make


@pytest.fixture
def admin(team, new_console):
    return new_console(team.admin)
