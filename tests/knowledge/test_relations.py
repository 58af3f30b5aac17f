import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from engram.domain import limits
from engram.service.knowledge import traversal
from tests.support.api import refused
from tests.support.knowledge import entity_names, find, graph, relate, update

SAMPLE = Path(__file__).parents[1] / "data/team/relations.jsonl"


def link(api, *pairs):
    for source, target in pairs:
        relate(api, source, "depends_on", target)


def steps(api, **pattern):
    return [(source + target, depth) for source, _, target, depth in graph(api, **pattern)]


def test_the_teams_relations_match_by_source_type_and_target(team):
    relations = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]
    for relation in relations:
        relate(team.agent, **relation)
    api = team.viewer

    assert graph(api) == [(*relation.values(), 1) for relation in relations]
    assert len(graph(api, type="maintains")) == 7
    assert graph(api, source="Noor Haddad", maxDepth=2) == [
        ("Noor Haddad", "maintains", "search-indexer", 1),
        ("Noor Haddad", "escalation_contact_for", "Textwing", 1),
        ("search-indexer", "depends_on", "OpenSearch", 2),
    ]
    assert graph(api, type="Depends on", target="Textwing") == [
        ("notify-svc", "depends_on", "Textwing", 1)
    ]
    assert graph(api, source="Greta", type="maintains", maxDepth=2) == []
    assert (
        api.recall("Who looks after the payments-api?")[0] == "Priya Raman maintains payments-api"
    )


def test_a_relation_has_properties_and_a_confidence_that_decays(team, clock):
    relate(team.agent, "Sarah", "works_at", "Acme", properties={"as": ["CTO"]}, confidence=85)
    selection = "matches { properties confidence memory { confidence } }"

    clock.advance(days=30)

    assert team.viewer.query("graph", selection)["matches"] == [
        {"properties": {"as": ["CTO"]}, "confidence": 45, "memory": {"confidence": 45}}
    ]


@pytest.mark.parametrize("type", ["co-owns", "gehört zu", "a`]->() DETACH DELETE n //", "ABOUT"])
def test_a_custom_type_is_kept_as_data(team, cypher, type):
    relate(team.agent, "A", type, "B")
    relate(team.agent, "A", "related_to", "B")

    assert graph(team.viewer, source="A", type=type) == [("A", type, "B", 1)]
    assert graph(team.viewer, source="A", type="related_to") == [("A", "related_to", "B", 1)]
    query = "MATCH (:Entity {workspaceId: $id})-[edge]->() RETURN DISTINCT type(edge) AS type"
    assert cypher(query, id=team.owner.workspace_id) == [{"type": "RELATED_TO"}]


def test_a_relation_is_stored_once_whatever_its_ends_are_called(team):
    with ThreadPoolExecutor(8) as threads:
        written = list(threads.map(lambda _: relate(team.owner, "A", "likes", "B"), range(8)))
    update(team.owner, find(team.owner, "A"), name="Ann")
    written.append(relate(team.owner, "Ann", "Likes", "b"))

    assert len({memory["id"] for memory in written}) == 1
    assert relate(team.owner, "B", "likes", "Ann")["id"] != written[0]["id"]


def test_only_relations_that_hold_now_are_followed(team):
    waiting = relate(team.agent, "A", "uses", "B", propose=True)
    relate(team.agent, "A", "uses", "C", validUntil="2020-01-01T00:00:00Z")
    ended = relate(team.agent, "A", "uses", "D")
    assert steps(team.viewer, source="A") == [("AD", 1)]

    team.admin.approve(waiting)
    team.agent.change("memoryArchive", id=ended["id"])

    assert steps(team.viewer, source="A") == [("AB", 1)]


def test_depth_is_real_and_cycles_end(team):
    link(team.owner, "AB", "BC", "CD", "DA", "BB")

    assert steps(team.owner, source="A") == [("AB", 1)]
    assert steps(team.owner, source="A", maxDepth=3) == [("AB", 1), ("BC", 2), ("BB", 2), ("CD", 3)]
    assert len(steps(team.owner, source="A", maxDepth=10)) == 5
    assert steps(team.owner, target="A", maxDepth=2) == [("DA", 1), ("CD", 2)]


def test_both_ends_give_the_paths_between_them(team):
    link(team.owner, "AB", "BC", "CD", "AX", "AC", "DA")

    assert steps(team.owner, source="A", target="D") == []
    assert steps(team.owner, source="A", target="D", maxDepth=2) == [("AC", 1), ("CD", 2)]
    assert {step for step, _ in steps(team.owner, source="A", target="D", maxDepth=9)} == {
        "AB",
        "AC",
        "BC",
        "CD",
    }


def test_a_hub_is_cut_and_hides_no_path(team, monkeypatch):
    link(team.owner, "AH", *(f"H{leaf}" for leaf in "123456"), "6Z")
    monkeypatch.setattr(limits, "GRAPH_MATCHES", 4)
    monkeypatch.setattr(traversal, "SHORT_WALK", 2)
    a, z = find(team.owner, "A")["id"], find(team.owner, "Z")["id"]

    def result(**pattern):
        found = team.owner.query("graph", "matches { depth } truncated", maxDepth=3, **pattern)
        return [match["depth"] for match in found["matches"]], found["truncated"]

    assert result(source=a, limit=3) == ([1, 2, 2], True)
    assert result(source=a, limit=7) == ([1, 2, 2, 2, 2, 2, 2], True)
    assert result(source=a, limit=8) == ([1, 2, 2, 2, 2, 2, 2, 3], False)
    assert result(source=a, target=z) == ([1, 2, 3], False)
    assert result(limit=2) == ([1, 1], True)
    link(team.owner, *(f"{leaf}Z" for leaf in "12345"))
    assert result(source=a, target=z)[1] is True


def test_the_graph_never_leaves_its_workspace(team, other_team):
    relate(team.owner, "Billing", "uses", "Ours")
    relate(other_team.owner, "Billing", "uses", "Theirs")
    other_team.owner.write("Their note.", entities=[{"name": "Billing"}])
    theirs = find(other_team.owner, "Billing")["id"]

    assert graph(team.owner) == graph(team.owner, source="Billing", maxDepth=3)
    assert graph(team.owner) == [("Billing", "uses", "Ours", 1)]
    assert team.owner.query("graph", "matches { type }", source=theirs)["matches"] == []
    assert team.owner.query("entities", "totalCount")["totalCount"] == 2
    found = team.owner.query("entityFind", "entity { picture { facts { id } } }", name="Billing")
    assert found["entity"]["picture"]["facts"] == []


@pytest.mark.parametrize(
    ("fields", "code", "field"),
    [
        ({"type": " "}, "INVALID_INPUT", "type"),
        ({"target": {"type": "tool"}}, "INVALID_INPUT", "target"),
        ({"target": {"id": "ent_1"}}, "NOT_FOUND", "target"),
        ({"target": {"externalId": "7"}}, "NOT_FOUND", "target"),
        ({"confidence": 101}, "INVALID_INPUT", "confidence"),
        ({"properties": "text"}, "INVALID_INPUT", "properties"),
        (
            {"validFrom": "2026-02-01T00:00:00Z", "validUntil": "2026-01-01T00:00:00Z"},
            "INVALID_INPUT",
            "validUntil",
        ),
    ],
)
def test_a_bad_relation_writes_nothing(team, fields, code, field):
    with refused(code, field):
        relate(team.owner, **{"source": "A", "type": "uses", "target": "B"} | fields)
    assert (team.owner.count(), entity_names(team.owner)) == (0, [])


@pytest.mark.parametrize(("name", "value"), [("maxDepth", 0), ("maxDepth", 11), ("limit", 1001)])
def test_a_pattern_past_its_limits_is_refused(team, name, value):
    with refused("INVALID_INPUT", name):
        graph(team.owner, **{name: value})


def test_an_edited_relation_is_found_by_its_present_properties(team):
    relation = relate(team.owner, "Sarah", "works_at", "Acme", properties={"role": "treasurer"})

    def keywords(query):
        found = team.owner.query("recall", "hits { explanation { keywords } }", query=query)
        return found["hits"][0]["explanation"]["keywords"]

    team.owner.update(relation, content="Sarah is employed by Acme")
    assert keywords("treasurer") > 0
    team.owner.update(relation, metadata={"role": "archivist"})
    assert keywords("archivist") > keywords("treasurer") == 0
