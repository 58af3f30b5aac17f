import pytest

from tests.support import knowledge

ALERT, NOTICE = "[role=alert]", "main [role=status]"


@pytest.fixture
def acme(team):
    return knowledge.create(team.owner, "Acme", "organization")


def page_of(console, entity):
    return console.open(f"/entities/{entity['id']}")


def test_renaming_and_retyping_links_earlier_mentions(team, admin, acme):
    team.member.write("Globex pays late.")

    page = page_of(admin, acme).press("Save", name="Globex", type="Project")

    assert page.text(NOTICE) == "Saved. Its old name still finds it. Linked 1 memory that names it."
    assert page.text(".heading > div > p") == "Project, also called Acme"
    assert page.texts(".rows .text") == ["Globex pays late."]
    assert page.press("Link earlier mentions").text(NOTICE) == "No other memory names it."


def test_an_edit_keeps_what_another_admin_changed(team, admin, acme):
    page = page_of(admin, acme)
    knowledge.update(team.owner, acme, description="A customer.")

    failed = page.press("Save", name="Globex")
    assert failed.text(ALERT) == "The entity has changed since you read it."
    failed.press("Save")

    assert knowledge.find(team.owner, "Globex")["description"] == "A customer."


def test_a_name_that_is_taken_leads_to_its_holder(team, admin, acme):
    other = knowledge.create(team.owner, "Globex", "organization")

    failed = page_of(admin, acme).press("Save", name="globex")

    assert failed.text(ALERT) == "Name: Another entity has that. Merge the two."
    assert failed.html.select_one(f"{ALERT} a")["href"] == f"/entities/{other['id']}"


def test_a_suggested_duplicate_is_merged_once(team, admin, acme):
    knowledge.add_fact(team.member, "ACME Inc.", "Pays late.")
    page = page_of(admin, acme)

    merged = page.press("Merge into Acme")

    assert knowledge.entity_names(team.owner) == ["Acme"]
    assert merged.texts(".rows .text") == ["ACME Inc.: Pays late."]
    assert page.press("Merge into ACME Inc.").status == 404
    assert knowledge.entity_names(team.owner) == ["Acme"]


def test_a_typed_merge_needs_a_whole_name(team, admin, acme):
    knowledge.create(team.owner, "Globex Holdings")

    failed = page_of(admin, acme).press("Merge for good", into="globex")
    assert "Do you mean Globex Holdings?" in failed.text(ALERT)

    assert failed.press("Merge for good", into="globex holdings").text("h1") == "Globex Holdings"


def test_an_erasure_shows_the_rules_that_it_takes_and_takes_no_others(team, admin, acme):
    knowledge.add_fact(team.member, acme, "Pays late.")
    page = page_of(admin, acme).follow("Erase")
    team.owner.write("Never give Acme a discount.", memoryClass="RULE")

    again = page.press("Erase it and 1 memory", near="Every trace")
    assert (again.status, team.owner.count()) == (409, 2)
    assert again.texts("article .text") == ["Never give Acme a discount."]
    done = again.press("Erase it and 1 memory")

    assert done.text(NOTICE) == "Erased the entity and 1 memory."
    assert [memory["memoryClass"] for memory in team.owner.list()] == ["RULE"]


def test_a_member_only_reads(team, new_console, acme):
    member = new_console(team.member)

    assert page_of(member, acme).texts("main button") == []
    assert member.open(f"/entities/{acme['id']}/erase").status == 403


def test_the_drawing_has_whole_names_and_lists_what_it_leaves_out(team, admin, acme):
    names = [f"The supplier of very long names, number {n}" for n in range(10)]
    for name in names:
        knowledge.relate(team.owner, acme, "depends_on", name)

    page = page_of(admin, acme)

    assert sorted(page.texts(".neighbourhood a") + page.texts("#left-out a")) == names
    assert page.text("#left-out").startswith("2 more neighbours are not drawn")


def test_an_entitys_id_can_be_pasted_in_a_memorys_form(team, admin, acme):
    form = admin.open("/memories/new")

    assert form.press("Save", content="Pays.", entities=acme["id"]).texts(".chip") == ["Acme"]
    assert form.press("Save", content="Owes.", entities="ent_" + "0" * 24).status == 404
    assert knowledge.entity_names(team.owner) == ["Acme"]
