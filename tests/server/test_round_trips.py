"""How often the usual calls wait for Neo4j, as counted on the wire."""

from dataclasses import replace
from datetime import UTC, datetime
from unittest.mock import patch

import pytest

from engram import Engram
from engram.server import app
from engram.store.settings import DatabaseSettings
from tests.support.server import running
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def server(new_settings, relay):
    """No job of its asks anything, and since its clock stands still, keys stay in their cache."""
    settings, now = new_settings(), datetime.now(UTC)
    database = DatabaseSettings(uri=relay.uri, password=settings.database.password)
    with (
        patch.object(app, "JOBS", ()),
        running(replace(settings, database=database), lambda: now) as started,
    ):
        yield started


@pytest.fixture(scope="module")
def agent(server, relay):
    team = server.new_team()
    team.owner.write("Never sail in fog.", memoryClass="RULE")
    team.owner.write("The ferry leaves at noon.", entities=[{"name": "Harbour"}])
    with Engram(team.agent.url, team.agent.key) as engram:

        def is_indexed():
            before = relay.round_trips
            engram.recall("ferry")
            return relay.round_trips - before == 1

        wait_until(is_indexed, timeout=60)
        yield engram


@pytest.fixture
def round_trips(relay):
    def count(call):
        """The least of three, since opening a connection takes some too."""
        counts = []
        for number in range(3):
            before = relay.round_trips
            call(number)
            counts.append(relay.round_trips - before)
        return min(counts)

    return count


def test_a_write_with_its_near_matches_takes_four(agent, round_trips):
    def write(number):
        assert agent.write(f"The ferry leaves at {number + 1} pm.").near_matches

    assert round_trips(write) == 4


def test_a_write_that_lists_an_entity_takes_one_more(agent, round_trips):
    assert round_trips(lambda n: agent.write(f"Berth {n} is free.", entities=["Harbour"])) == 5


def test_a_recall_takes_one(agent, round_trips):
    assert round_trips(lambda n: agent.recall(f"When does ferry {n} leave?")) == 1


def test_a_context_takes_one(agent, round_trips):
    assert round_trips(lambda n: agent.context(f"When does ferry {n} leave?")) == 1
