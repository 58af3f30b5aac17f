from tests.support.api import refused
from tests.support.knowledge import (
    ENTITY,
    add_fact,
    create,
    entity_names,
    facts,
    find,
    graph,
    merge,
    relate,
    save,
)


def test_a_merged_entitys_names_and_ids_lead_to_the_survivor(team):
    sarah = create(team.owner, "Sarah Chen", "person", properties={"city": "Oslo"})
    other = create(
        team.owner, "schen", externalId="x1", aliases=["SC"], properties={"city": "?", "desk": 4}
    )
    relate(team.owner, other, "uses", "Vim")

    sarah = merge(team.admin, other, sarah)

    assert (sarah["aliases"], sarah["properties"]) == (["schen", "SC"], {"city": "Oslo", "desk": 4})
    assert entity_names(team.owner) == ["Sarah Chen", "Vim"]
    assert find(team.owner, "schen", type="concept") == find(team.owner, externalId="x1") == sarah
    assert team.owner.query("entity", ENTITY, id=other["id"]) == sarah
    assert create(team.owner, "schen", "concept", externalId="x1") == sarah
    assert add_fact(team.owner, other, "Sails.")["entities"][0]["id"] == sarah["id"]
    assert team.owner.query("graph", "matches { source { name } }", source=other["id"]) == {
        "matches": [{"source": {"name": "Sarah Chen"}}]
    }
    with refused("INVALID_INPUT", "into"):
        merge(team.admin, sarah, sarah)


def test_after_a_merge_duplicates_are_recognised_and_the_chain_verifies(team):
    api = team.owner
    sarah, other = create(api, "Sarah Chen", "person"), create(api, "schen", "person")
    kept = [relate(api, sarah, "works_at", "Acme"), add_fact(api, other, "Prefers email.")]
    folded = [relate(api, other, "works_at", "Acme"), add_fact(api, sarah, "prefers email.")]
    moved = relate(api, "Bob", "reports_to", other)
    secret = add_fact(api, other, "Earns 90k.", sensitive=True)

    merge(api, other, sarah)

    assert [api.get(m, "status replacedBy { id }") for m in folded] == [
        {"status": "MERGED", "replacedBy": {"id": memory["id"]}} for memory in kept
    ]
    assert graph(api) == [
        ("Sarah Chen", "works_at", "Acme", 1),
        ("Bob", "reports_to", "Sarah Chen", 1),
    ]
    assert relate(api, "Bob", "reports_to", sarah)["id"] == moved["id"]
    assert add_fact(api, sarah, "Prefers email.")["id"] == kept[1]["id"]
    assert add_fact(api, sarah, "Earns 90k.", sensitive=True)["id"] == secret["id"]
    [before] = api.get(kept[1], "revisions { memory { entities { name } } }")["revisions"]
    assert before["memory"]["entities"] == [{"name": "Sarah Chen"}]
    assert api.verify()["intact"]


def test_a_merge_leaves_one_single_value_the_most_settled_or_else_the_newest(team):
    api = team.owner
    sarah, other = create(api, "Sarah Chen"), create(api, "schen")
    [confirmed] = save(api, "city", "Oslo", subject=other)
    api.promote(api.promote(confirmed, "RULE"), "FACT")
    save(api, "city", "Bergen", subject=sarah)
    save(api, "role", "Engineer", subject=sarah)
    save(api, "role", "Manager", subject=other)

    merge(api, other, sarah)

    assert facts(api) == [("city", "Sarah Chen", ["Oslo"]), ("role", "Sarah Chen", ["Manager"])]
    save(api, "role", "Director", subject=sarah)
    assert facts(api, concept="role") == [("role", "Sarah Chen", ["Director"])]
    assert api.verify()["intact"]


def test_filters_follow_the_id_of_a_merged_entity(team):
    gone, kept = create(team.owner, "ACME Corp"), create(team.owner, "Acme")
    add_fact(team.owner, gone, "Pays late")
    merge(team.owner, gone, kept)
    wanted = {"entity": gone["id"]}

    assert team.owner.count(**wanted) == len(team.owner.list(**wanted)) == 1
    assert team.owner.recall("payments", filter=wanted) == ["Pays late"]
    team.owner.mutate("memoriesErase", filter=wanted)
    assert team.owner.count() == 0
