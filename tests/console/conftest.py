from contextlib import ExitStack

import pytest

from tests.support.console import Console
from tests.support.server import running


@pytest.fixture(scope="session")
def demo(new_settings):
    """A second server, with the demo workspace and little patience for failed sign-ins."""
    with running(new_settings(demo=True, failed_sign_ins_per_minute=2)) as started:
        yield started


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
