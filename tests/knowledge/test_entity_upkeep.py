"""Likely duplicates, and mentions that are older than an entity."""

from datetime import UTC, datetime

import pytest

from engram.domain.knowledge.entities import Entity
from engram.domain.knowledge.entity_duplicates import name_pieces, seem_the_same
from tests.support import knowledge


def entity(name, type="concept"):
    now = datetime.now(UTC)
    return Entity(id=name, name=name, type=type, created_at=now, updated_at=now)


@pytest.mark.parametrize(
    ("one", "another", "expected"),
    [
        (("Acme", "organization"), ("ACME, Inc.",), True),
        (("payments-api", "tool"), ("Payments API", "project"), True),
        (("Postgres",), ("PostgreSQL",), True),
        (("Kubernetes",), ("Kuberentes",), True),
        (("Ana", "person"), ("Ana Silva", "person"), True),
        (("Ana Costa", "person"), ("Ana Silva", "person"), False),
        (("Oslo", "location"), ("Oslo Bank", "organization"), False),
        (("cluster-01",), ("cluster-02",), False),
        (("C",), ("C++",), False),
        (("🙂",), ("🚀",), False),
    ],
)
def test_which_names_seem_the_same(one, another, expected):
    one, another = entity(*one), entity(*another)

    assert seem_the_same(one, another) == seem_the_same(another, one) == expected
    if expected:
        assert any(piece in another.name.lower() for piece in name_pieces(one))


def test_duplicates_are_of_one_owner_and_found_by_an_alias_too(team):
    acme = knowledge.create(team.owner, "Acme")
    knowledge.create(team.owner, "Roadrunner Supplies", aliases=["Acme Ltd"])
    knowledge.create(team.owner, "Acne cream")
    knowledge.create(team.agent.user("u"), "Acme Corp")

    found = team.admin.query("entityDuplicates", "name", id=acme["id"])

    assert found == [{"name": "Roadrunner Supplies"}]


def test_earlier_mentions_are_linked_once(team):
    named = [team.member.write(text) for text in ("Will owns billing.", "Ask W. Turner first.")]
    team.member.write("We will ship on Monday.")
    team.member.write("Will earns a lot.", sensitive=True)
    will = knowledge.create(team.owner, "Will", "person", aliases=["W. Turner"])

    def link():
        return team.admin.mutate("entityLinkMentions", "linkedCount", id=will["id"])["linkedCount"]

    assert (link(), link()) == (2, 0)
    assert {m["id"] for m in team.admin.list(entity=will["id"])} == {m["id"] for m in named}
    assert team.owner.verify()["intact"]


def test_an_id_in_a_names_place_means_that_entity(team):
    acme = knowledge.create(team.owner, "Acme")

    team.member.write("They pay late.", entities=[{"name": acme["id"]}])

    assert knowledge.entity_names(team.owner) == ["Acme"]
    assert team.owner.count(entity=acme["id"]) == 1
