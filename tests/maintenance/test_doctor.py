import json

import pytest

from benchmarks import datasets
from tests.support.api import new_team
from tests.support.model_server import embeds_all, embeds_up_to, says


@pytest.fixture
def problems(engram):
    def examine(*flags):
        outcome = engram("doctor", "--json", *flags)
        found = {f["check"]: f["detail"] for f in json.loads(outcome.out) if not f["ok"]}
        assert outcome.code == bool(found)
        return found

    return examine


@pytest.fixture(autouse=True)
def quick_model(use_remote_model):
    use_remote_model("tiny")


def test_a_healthy_installation_passes(installation, engram, model_server, monkeypatch):
    with installation.serving() as owner:
        owner.write("The vault code is 4711.", sensitive=True)
        monkeypatch.setenv("ENGRAM_LLM_MODEL", "chatty")
        monkeypatch.setenv("ENGRAM_LLM_BASE_URL", model_server.url)
        model_server.script(*[embeds_all] * 3, says({"facts": []}))
        outcome = engram("doctor")
    assert outcome.code == 0, outcome.out
    for detail in ("jars match", "private", "1 in use", "chatty answers", f"Ready at {owner.url}"):
        assert detail in outcome.out


def test_a_servers_limits_are_found_and_their_settings_named(
    problems, model_server, monkeypatch, tmp_path
):
    model_server.script(*[embeds_up_to(texts=64, tokens=512)] * 40)
    assert problems("--data-dir", tmp_path)["Embedding model"].splitlines() == [
        "The embedding model refuses a text of 8191 tokens. Set ENGRAM_EMBEDDING_MAX_TOKENS=510.",
        "The embedding model refuses 100 texts in one request. Set ENGRAM_EMBEDDING_BATCH_SIZE=64.",
    ]

    monkeypatch.setenv("ENGRAM_EMBEDDING_MAX_TOKENS", "510")
    monkeypatch.setenv("ENGRAM_EMBEDDING_BATCH_SIZE", "64")
    assert problems("--data-dir", tmp_path) == {}


def test_an_english_model_gets_advice_where_few_memories_are_english(
    installation, engram, monkeypatch
):
    with installation.serving() as owner:
        for api, code in ((owner, "en"), (new_team(owner, "Berlin").owner, "de")):
            api.write_many([{"content": text} for text in datasets.language(code).contradictions])
    assert "multilingual" not in engram("doctor", "--json").out

    monkeypatch.setenv("ENGRAM_EMBEDDING_MULTILINGUAL", "false")
    outcome = engram("doctor", "--json")

    assert outcome.code == 0
    assert "(100% in Berlin)" in outcome.out
    assert "paraphrase-multilingual-MiniLM-L12-v2 and run `engram reembed`" in outcome.out


def test_before_the_first_start_it_passes_and_creates_nothing(problems, tmp_path):
    assert problems("--data-dir", tmp_path / "new") == {}
    assert list(tmp_path.iterdir()) == []


def test_bad_and_misspelt_settings_are_named(problems, monkeypatch):
    monkeypatch.setenv("ENGRAM_NEO4J_HEAP", "lots")
    monkeypatch.setenv("NEO4J_URL", "bolt://127.0.0.1")
    monkeypatch.setenv("ENGRAM_URL", "http://127.0.0.1")
    bad, misspelt = problems()["Settings"].splitlines()
    assert bad.startswith("ENGRAM_NEO4J_HEAP: ")
    assert misspelt == "NEO4J_URL is not a setting. Did you mean NEO4J_URI?"


def test_a_wrong_password_for_an_outside_neo4j_is_named(
    installation, problems, monkeypatch, tmp_path
):
    monkeypatch.setenv("NEO4J_URI", installation.neo4j.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", "not the password")
    assert "refused NEO4J_USERNAME and NEO4J_PASSWORD" in problems("--data-dir", tmp_path)["Neo4j"]


def test_the_advice_for_lost_indexes_mends_them(installation, problems):
    with installation.serving():
        pass
    installation.cypher("DROP INDEX memory_embedding")
    installation.cypher("DROP CONSTRAINT memory_id")

    summary, *repairs = problems()["Indexes"].splitlines()

    assert "memory_id, memory_embedding" in summary
    for statement in filter(None, "".join(repairs).split(";")):
        installation.cypher(statement)
    assert problems() == {}


def test_names_that_another_program_has_taken_are_worked_around(installation, problems):
    theirs = {"entity_id": "(n:Customer) REQUIRE n.id", "entity_name": "(n:Entity) REQUIRE n.code"}
    with installation.serving():
        pass
    installation.cypher("DROP CONSTRAINT entity_id")
    for name, definition in theirs.items():
        installation.cypher(f"CREATE CONSTRAINT {name} FOR {definition} IS UNIQUE")

    summary, repair = problems()["Indexes"].splitlines()
    assert "entity_id" in summary
    assert repair.startswith("CREATE CONSTRAINT engram_entity_id ")

    installation.cypher("MATCH (store:EngramStore) SET store.migrations = store.migrations[..5]")
    with installation.serving():
        pass
    names = {row["name"] for row in installation.cypher("SHOW CONSTRAINTS YIELD name")}
    assert names >= {*theirs, "engram_entity_id"}
    assert problems() == {}
    for name in (*theirs, "engram_entity_id"):
        installation.cypher(f"DROP CONSTRAINT {name}")
    installation.cypher(repair.replace("engram_", "").rstrip(";"))


def test_every_problem_is_reported_in_one_run(installation, problems, model_server, monkeypatch):
    with installation.serving() as owner:
        owner.write("The vault code is 4711.", sensitive=True)
    (installation.data_dir / "encryption.keys").unlink()
    (installation.data_dir / "credentials.json").chmod(0o644)
    installation.cypher("MATCH (store:EngramStore) SET store.migrations = store.migrations + 9999")
    monkeypatch.setenv("ENGRAM_EMBEDDING_MODEL", "another")
    monkeypatch.setenv("ENGRAM_LLM_MODEL", "chatty")
    monkeypatch.setenv("ENGRAM_LLM_BASE_URL", model_server.url)
    monkeypatch.setenv("ENGRAM_LLM_RETRIES", "0")

    found = problems()

    assert "chmod 600" in found["Data folder"]
    assert "Upgrade Engram" in found["Indexes"]
    assert "encryption.keys" in found["Encryption keys"]
    assert "engram reembed" in found["Embedding model"]
    assert "ENGRAM_LLM_" in found["Language model"]
