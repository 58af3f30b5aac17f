import pytest


@pytest.fixture
def bot(client_of, team):
    return client_of(team.agent)


@pytest.fixture
def anna(bot):
    return bot.user("anna")


@pytest.fixture
def bob(bot):
    return bot.user("bob")
