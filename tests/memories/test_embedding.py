import numpy as np
import pytest

from engram.domain import limits
from tests.support.api import refused


def test_each_version_has_its_own_vector_and_a_sensitive_memory_none(team):
    first, second = "We deploy on Mondays.", "Lunch is at noon."
    edited = team.owner.update(team.owner.write(first), content=second)
    same = team.owner.write(first)
    secret = team.owner.write("The vault code is 4711.", sensitive=True)

    found = team.owner.get(edited, "embedding revisions { memory { embedding } }")

    now, then = found["embedding"], found["revisions"][0]["memory"]["embedding"]
    assert (len(now), np.linalg.norm(now)) == (384, pytest.approx(1, abs=1e-4))
    assert then == pytest.approx(team.owner.get(same, "embedding")["embedding"], abs=1e-5)
    assert np.dot(now, then) < 0.5
    assert team.owner.get(secret, "embedding") == {"embedding": None}
    hits = team.owner.user("u-1").query("recall", "hits { memory { embedding } }", query="lunch")
    assert hits["hits"][0]["memory"]["embedding"] == now


def test_vectors_count_towards_an_answers_size(team, monkeypatch):
    team.owner.write_many([{"content": f"Note {n}"} for n in range(3)])
    monkeypatch.setattr(limits, "NESTED_OBJECTS", 2 * 384 // limits.NUMBERS_AN_OBJECT)

    assert len(team.owner.query("memories", "nodes { embedding }", first=2)["nodes"]) == 2
    with refused("LIMIT_EXCEEDED"):
        team.owner.query("memories", "nodes { embedding }", first=3)
