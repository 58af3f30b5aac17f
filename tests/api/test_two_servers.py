"""Two servers on one Neo4j behave as one."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from engram.domain.access.key_cache import KEY_CACHE_TTL
from tests.support.api import Refused, refused
from tests.support.server import running
from tests.support.sockets import following


@pytest.fixture(scope="module")
def second(new_settings, server):
    """It reaches Neo4j by a routing address, as it would a cluster."""
    settings = new_settings(bootstrap=False)
    routed = settings.database.uri.replace("bolt", "neo4j", 1)
    with running(
        replace(settings, database=settings.database.model_copy(update={"uri": routed}))
    ) as started:
        yield started


@pytest.fixture
def race(second, team):
    """Run `attempt(api, number)` many times at once, half on each server."""

    def run(attempt, times=8):
        def one(number):
            try:
                return attempt(second.api(team.owner.key) if number % 2 else team.owner, number)
            except Refused as refusal:
                return refusal.code

        with ThreadPoolExecutor(times) as threads:
            results = list(threads.map(one, range(times)))
        assert team.owner.verify()["intact"]
        return results

    return run


def test_a_write_is_read_at_once_on_the_other(team, second):
    there = second.api(team.owner.key)
    memory = there.write("The kiln cools overnight.")
    assert team.owner.recall("kiln") == [memory["content"]]

    team.owner.update(memory, content="The kiln cools in two days.")
    assert there.get(memory)["version"] == 2


def test_the_same_text_is_stored_once(team, race):
    written = race(lambda api, _: api.write("Only once.", entities=[{"name": "Kiln"}]))

    assert len({memory["id"] for memory in written}) == team.owner.count() == 1


def test_a_new_entity_is_created_once(race):
    written = race(lambda api, n: api.write(f"Firing {n}.", entities=[{"name": "Kiln"}]))

    assert len({memory["entities"][0]["id"] for memory in written}) == 1


def test_a_single_fact_keeps_one_value(team, race):
    concept = {"keyword": "glaze", "description": "The glaze in use", "cardinality": "SINGLE"}
    race(lambda api, n: api.mutate("factSave", input={"concept": concept, "values": [f"No. {n}"]}))

    assert (team.owner.count(), team.owner.count(statuses=["SUPERSEDED"])) == (1, 7)


def test_one_edit_of_a_version_wins(team, race):
    id = team.owner.write("Draft.")["id"]
    results = race(
        lambda api, n: api.change(
            "memoryUpdate", id=id, expectedVersion=1, input={"content": f"Edit {n}."}
        )
    )

    assert results.count("STALE_VERSION") == len(results) - 1


def test_the_feed_and_a_revocation_cross_over(team, second):
    there = second.api(team.member.key)
    key = team.owner.query("keys", "nodes { id }")["nodes"][-1]["id"]
    with following(there) as socket:
        memory = team.owner.write("Heard elsewhere.")
        assert socket.changes(1)[0]["memoryId"] == memory["id"]

        team.owner.mutate("keyRevoke", id=key)
        with refused("UNAUTHENTICATED"):
            there.count()
        assert socket.error() == "UNAUTHENTICATED"


def test_a_follower_misses_nothing_of_racing_writers(team, race):
    with following(team.owner) as socket:
        batches = race(lambda api, n: api.write_many([{"content": f"{n}.{i}"} for i in range(10)]))
        ids = [result["memory"]["id"] for batch in batches for result in batch]
        heard = [change["memoryId"] for change in socket.changes(len(ids))]

    assert sorted(heard) == sorted(ids)


def _standing(api):
    try:
        return api.run("{ viewer { role } }"), api.run("{ policy { holdAgentWrites } }")
    except Refused as refusal:
        return refusal.code


@pytest.mark.parametrize(
    "alter",
    [
        lambda owner, key, member: owner.mutate("keyRevoke", id=key),
        lambda owner, key, member: owner.mutate("memberSetRole", id=member, role="VIEWER"),
        lambda owner, key, member: owner.mutate("memberRemove", id=member),
        lambda owner, key, member: owner.mutate("policyUpdate", input={"holdAgentWrites": True}),
        lambda owner, key, member: owner.mutate("workspaceDelete", confirmName="Team"),
    ],
    ids=["revocation", "role", "removal", "policy", "deletion"],
)
def test_an_acknowledged_change_of_access_binds_a_key_just_used_elsewhere(team, second, alter):
    member = team.member.id
    key = team.owner.query("keys", "nodes { id }")["nodes"][-1]["id"]
    time.sleep(KEY_CACHE_TTL.total_seconds())  # So that the next request begins a whole lease.
    before = _standing(team.member)

    alter(second.api(team.owner.key), key, member)

    assert _standing(team.member) != before
