"""What callers are told while Neo4j is silent, its disk is low or their workspace is held."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from threading import Event

import neo4j
import pytest

from engram import Engram
from engram.service import transactions
from engram.store import watchdog
from engram.store.settings import PrivateDatabaseSettings
from tests.support.api import refused
from tests.support.metrics import metric
from tests.support.server import running
from tests.support.waiting import wait_until

WRITE = 'mutation { memoryWrite(input: {content: "The ferry is late."}) { memory { id } } }'


@pytest.fixture(scope="module")
def server(new_settings, relay):
    settings = new_settings()
    database = PrivateDatabaseSettings(
        uri=relay.uri, password=settings.database.password, folder=settings.server.data_dir
    )
    with running(replace(settings, database=database)) as started:
        yield started


@pytest.fixture
def held(database_settings):
    """Hold a workspace's lock, as a writer in another process does."""

    @contextmanager
    def hold(team):
        auth = (database_settings.username, database_settings.password.get_secret_value())
        with (
            neo4j.GraphDatabase.driver(
                database_settings.uri, auth=auth, telemetry_disabled=True
            ) as driver,
            driver.session() as session,
            session.begin_transaction() as transaction,
        ):
            query = "MATCH (w:Workspace {id: $id}) SET w.locked = true REMOVE w.locked"
            transaction.run(query, id=team.owner.workspace_id).consume()
            yield

    return hold


def test_no_request_waits_for_a_silent_neo4j(team, relay, monkeypatch):
    team.owner.write("The gate shuts at six.")
    with monkeypatch.context() as hasty, ThreadPoolExecutor() as threads:
        hasty.setattr(watchdog, "PATIENCE_SECONDS", 0.1)
        hasty.setattr(watchdog, "ANSWER_SECONDS", 0.5)
        relay.flowing.clear()
        try:
            calls = [team.owner.write, team.owner.write, team.owner.recall]
            for attempt in [threads.submit(call, "gate") for call in calls]:
                with refused("DATABASE_UNAVAILABLE"):
                    attempt.result()
            assert team.owner.http.get("/readyz").status_code == 503
        finally:
            relay.flowing.set()

    wait_until(lambda: team.owner.http.get("/readyz").status_code == 200)
    team.owner.write("The gate opens at nine.")
    assert team.owner.count() == 2


def test_a_commit_without_an_answer_is_reported_as_unknown(team, relay, caplog):
    relay.loses_next_commit = True

    [error] = team.owner.post(WRITE).json()["errors"]

    assert error["extensions"] == {"code": "OUTCOME_UNKNOWN", "retryable": False}
    assert team.owner.count() == 1
    assert {"neo4j": "ServiceUnavailable"} in [getattr(r, "details", None) for r in caplog.records]


def test_the_client_repeats_such_a_write_without_storing_it_twice(team, relay):
    relay.loses_next_commit = True
    with Engram(team.owner.url, team.owner.key) as engram:
        engram.write("The ferry is late.")

    assert (relay.loses_next_commit, team.owner.count()) == (False, 1)


def test_a_low_disk_refuses_writes_and_nothing_else(server, team, monkeypatch):
    team.member.write("The gate shuts at six.")
    with monkeypatch.context() as low:
        low.setattr(server.settings.server, "disk_reserve_mb", 10**12)
        response = team.owner.post(WRITE)
        [error] = response.json()["errors"]

        assert response.status_code == 503
        assert error["extensions"] == {"code": "DISK_FULL", "retryable": True}
        assert team.owner.recall("gate") == ["The gate shuts at six."]
        team.owner.mutate("memberRemove", id=team.member.id)
        assert team.owner.verify()["intact"]
        assert server.http.get("/readyz").status_code == 200
        assert metric(server.http, "engram_disk_has_room") == 0

    team.owner.write("The ferry is late.")
    assert team.owner.count() == 2


def test_a_writer_gives_up_on_a_lock_that_is_never_freed(team, held, monkeypatch):
    with held(team), monkeypatch.context() as hasty:
        hasty.setattr(transactions, "LOCK_WAIT_SECONDS", 0.3)
        with refused("WORKSPACE_BUSY"):
            team.owner.write("Blocked.")

    team.owner.write("Free.")
    assert [memory["content"] for memory in team.owner.list()] == ["Free."]


def test_a_batch_prepared_without_redaction_is_not_stored_once_it_is_on(
    server, team, stored_text, monkeypatch
):
    team.set_policy(redactSecrets=False)
    batch = [{"content": "The token is ghp_" + "a1" * 18}]
    embedder, begun, go_on = server.app.state.runtime.embedder, Event(), Event()
    embed = embedder._embed_documents

    def slowly(texts):
        begun.set()
        go_on.wait()
        return embed(texts)

    monkeypatch.setattr(embedder, "_embed_documents", slowly)
    with ThreadPoolExecutor() as threads:
        under_way = threads.submit(team.owner.write_many, batch)
        begun.wait()
        team.set_policy(redactSecrets=True)
        go_on.set()
        with refused("WORKSPACE_BUSY"):
            under_way.result()

    assert team.owner.write_many(batch)[0]["memory"]
    assert "ghp_" not in stored_text(team)


def test_a_recall_counts_once_although_the_answer_to_its_flush_is_lost(team, relay):
    first, second = team.owner.write("The gate shuts at six."), team.owner.write("Tugs are slow.")
    relay.loses_next_commit = True
    team.owner.recall("gate", limit=1)
    wait_until(lambda: not relay.loses_next_commit)
    team.owner.recall("tugs", limit=1)

    wait_until(lambda: team.owner.get(second, "accessCount") == {"accessCount": 1})
    assert team.owner.get(first, "accessCount") == {"accessCount": 1}
