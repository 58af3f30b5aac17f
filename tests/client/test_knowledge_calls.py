import asyncio
from datetime import UTC, datetime

import pytest

from engram import AsyncEngram, errors


def test_entities_relations_and_events(agent):
    sarah = agent.create_entity("Sarah Chen", type="person", external_id="crm-7")
    agent.add_relation(
        {"external_id": "crm-7"}, "works_at", "Acme", properties={"job_title": "CTO"}
    )
    agent.add_relation("Acme", "located_in", "Oslo")
    agent.add_event("Sarah Chen", "Joined.", datetime(2026, 3, 1, tzinfo=UTC))
    agent.write("Likes tea.", entities=[{"external_id": "crm-7"}])

    picture = agent.entity(agent.find_entity("Sarah").entity.id).picture

    assert picture.outgoing[0].properties == {"job_title": "CTO"}
    assert (picture.timeline[0].text, picture.facts[0].text) == (
        "Sarah Chen: Joined.",
        "Likes tea.",
    )
    assert [it.target.name for it in agent.graph(sarah.id, max_depth=2).matches] == ["Acme", "Oslo"]


def test_a_name_or_an_id_stands_for_an_entity(agent):
    sarah = agent.create_entity("Sarah Chen", type="person", external_id="crm-7")
    agent.add_relation(sarah.id, "works_at", "Acme")
    agent.save_fact("plan", "Pro", subject="Acme")
    note = agent.write("Pays yearly.", entities=["Acme"])

    for source in ("Sarah", sarah.id, {"external_id": "crm-7"}):
        assert [it.source.id for it in agent.graph(source, target="Acme").matches] == [sarah.id]
    assert [fact.values for fact in agent.facts(subjects=["Acme"])] == [["Pro"]]
    assert note.id in [it.id for it in agent.memories(entity="Acme")]
    assert note.id in [hit.memory.id for hit in agent.recall("payments", entity="Acme")]
    assert agent.count(entity="Acme") == agent.count(entity=agent.entity("Acme").id) > 0
    assert [it.name for it in agent.update(note.id, entities="Oslo").entities] == ["Oslo"]


def test_a_name_that_fits_no_one_entity_is_an_error(owner):
    owner.write("They share a desk.", entities=["Sarah Chen", "Sarah Okafor"])

    with pytest.raises(errors.NotFound, match="Nobody"):
        owner.graph("Nobody")
    with pytest.raises(errors.Ambiguous, match="Sarah Okafor"):
        owner.facts(subjects=["Sarah"])
    with pytest.raises(errors.InvalidInput, match="needs its id"):
        owner.erase_matching({"entity": "Chen"})
    with pytest.raises(errors.InvalidInput):
        owner.write("Text", entities=[7])


def test_profiles_and_sessions(agent):
    agent.update_profile("u-1", {"first_name": "Ann", "city": "Oslo"})
    agent.update_profile("u-1", {"city": None})
    agent.update_session_context("s-1", goal="Move", open_items=["Find a flat"])

    assert agent.profile("u-1").fields == {"first_name": "Ann"}
    assert agent.session_context("s-1").open_items == ["Find a flat"]
    assert (agent.profile("u-2"), agent.session_context("s-2")) == (None, None)


def test_state_is_compared_and_set(agent):
    agent.set_state("cursor", {"page_number": 1}, 0)
    agent.set_state("nothing", None)

    with pytest.raises(errors.StaleVersion):
        agent.set_state("cursor", 2, 0)

    assert [it.value for it in agent.state_entries()] == [{"page_number": 1}, None]
    assert (agent.delete_state("cursor"), agent.get_state("cursor")) == (True, None)


def test_an_agents_view_holds_only_its_own_entries(agent):
    sales, support = agent.agent("sales"), agent.agent("support")
    sales.store("Acme wants a quote.", "Lead", ["acme"])
    sales.store("Prices rise in May.")
    sales.save_fact("tone", "formal")
    support.store("Acme wants a quote.")

    assert [it.text for it in sales.retrieve()] == [
        "Lead: Acme wants a quote.",
        "Prices rise in May.",
    ]
    assert len(sales.retrieve(["acme"])) == len(support.retrieve()) == 1


def test_an_agents_view_loses_no_label_or_tag_of_a_repeated_text(agent):
    view = agent.agent("sales")
    view.store("Done", "Task 1")
    view.store("Done", "Task 2", ["b"])
    view.store("Done", "Task 2", ["c"])
    view.store("Done", "Task 1", ["a"])

    assert [(it.title, it.content, it.tags) for it in view.retrieve()] == [
        ("Task 1", "Done", ["a"]),
        ("Task 2", "Done (Task 2)", ["b", "c"]),
    ]
    assert [it.title for it in view.retrieve(["b"])] == ["Task 2"]


def test_an_agents_view_has_facts_by_concept_subject_and_scope(team):
    product = {"type": "PRODUCT", "name": "shop"}

    async def use():
        async with AsyncEngram(team.agent.url, team.agent.key) as engram:
            view = engram.agent("sales")
            await view.save_fact("language", "Welsh", subject="user")
            await view.save_fact("language", "Norwegian", subject="user")
            await view.save_fact("language", "Go", subject="project", scope=product)
            return [
                await view.load_facts("language", subject="user"),
                await view.load_facts(scope=product),
                await view.load_facts(subject="nobody"),
            ]

    values = [[fact.values for fact in facts] for facts in asyncio.run(use())]

    assert values == [[["Norwegian"]], [["Go"]], []]
