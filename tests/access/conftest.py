from contextlib import ExitStack

import pytest

from engram import Engram


@pytest.fixture
def client_of():
    with ExitStack() as clients:
        yield lambda api: clients.enter_context(Engram(api.url, api.key))


@pytest.fixture
def owner(client_of, team):
    return client_of(team.owner)


@pytest.fixture
def bot(client_of, team):
    return client_of(team.agent)


@pytest.fixture
def anna(bot):
    return bot.user("anna")


@pytest.fixture
def bob(bot):
    return bot.user("bob")
