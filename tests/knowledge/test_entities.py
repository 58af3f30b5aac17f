import pytest

from tests.support.api import refused
from tests.support.knowledge import (
    ENTITY,
    add_event,
    add_fact,
    create,
    entity_names,
    find,
    merge,
    relate,
    update,
)

AWS_KEY = "AKIA" + "IOSFODNN7EXAMPLE"
MARCH, MAY = "2026-03-01T00:00:00+00:00", "2026-05-01T00:00:00+00:00"


def test_every_field_is_read_back(team):
    fields = {
        "externalId": "crm-7",
        "aliases": ["SC"],
        "properties": {"desks": [1, "two", None], "phone": {"work": "555"}},
        "description": "A customer",
        "priority": 3,
    }
    sarah = create(team.agent, "Sarah Chen", "Person", **fields)

    assert (
        sarah == {"id": sarah["id"], "version": 1, "name": "Sarah Chen", "type": "person"} | fields
    )
    assert team.viewer.query("entity", ENTITY, id=sarah["id"]) == sarah
    assert find(team.viewer, externalId="crm-7") == find(team.viewer, "sc") == sarah
    assert add_fact(team.agent, {"externalId": "crm-7"}, "Sails.")["title"] == "Sarah Chen"


def test_creating_again_adds_and_takes_nothing_away(team):
    first = create(team.owner, "Acme", "company", aliases=["Acme Inc"], properties={"a": 1})

    assert create(team.owner, "ACME", "organization") == first
    assert create(team.owner, "Acme Inc", properties={"b": 2}, externalId="7") == first | {
        "version": 2,
        "externalId": "7",
        "properties": {"a": 1, "b": 2},
    }
    with refused("INVALID_STATE", "name"):
        create(team.owner, "Acme", "organization", externalId="8")


def test_a_name_first_met_without_a_type_gets_it_later(team, cypher):
    relate(team.owner, "Priya Raman", "maintains", "payments-api")

    priya = create(team.owner, "Priya Raman", "person")

    assert entity_names(team.owner) == ["Priya Raman", "payments-api"]
    [stored] = cypher(
        "MATCH (e:Entity {workspaceId: $w, id: $id}) RETURN labels(e) AS labels",
        w=team.owner.workspace_id,
        id=priya["id"],
    )
    assert sorted(stored["labels"]) == ["Entity", "Person"]


def test_any_later_write_can_give_a_name_its_type(team):
    add_fact(team.agent, "Acme", "Makes anvils.")
    acme = {"name": "Acme", "type": "organization"}

    relate(team.agent, "Priya", "works_at", acme)
    note = team.agent.write("Sails.")
    team.agent.update(note, entities=[{"name": "priya", "type": "person"}])
    team.agent.write("Is a hub.", entities=[{"name": "Oslo"}, {"name": "Oslo", "type": "location"}])

    found = team.viewer.query("entities", "nodes { name type version }")["nodes"]
    assert [tuple(entity.values()) for entity in found] == [
        ("Acme", "organization", 2),
        ("Priya", "person", 2),
        ("Oslo", "location", 1),
    ]


def test_a_type_makes_a_namesake_if_the_first_has_a_type_or_another_external_id(team):
    create(team.owner, "Mercury", "concept")
    add_fact(team.owner, {"name": "Jordan", "externalId": "7"}, "Is dry.")

    add_fact(team.owner, {"name": "Mercury", "type": "project"}, "Is late.")
    create(team.owner, "Jordan", "person", externalId="8")

    assert entity_names(team.owner) == ["Mercury", "Jordan", "Mercury", "Jordan"]


def test_an_update_changes_only_what_it_names(team):
    tool = create(team.owner, "Loom", "tool", properties={"a": 1, "b": 2}, description="Weaves")

    tool = update(team.agent, tool, name="Weaver", properties={"a": None, "c": 3}, description=None)

    assert (tool["name"], tool["type"], tool["aliases"]) == ("Weaver", "tool", ["Loom"])
    assert (tool["properties"], tool["description"]) == ({"b": 2, "c": 3}, None)
    assert find(team.owner, "loom") == tool
    assert update(team.agent, tool, aliases=["W"])["aliases"] == ["W"]
    with refused("STALE_VERSION"):
        team.owner.mutate("entityUpdate", id=tool["id"], input={"priority": 1}, expectedVersion=1)


@pytest.mark.parametrize(
    ("edit", "code", "field"),
    [
        ({"name": "ledger"}, "INVALID_STATE", "name"),
        ({"aliases": ["Ledger"]}, "INVALID_STATE", "aliases"),
        ({"externalId": "L"}, "INVALID_STATE", "externalId"),
        ({"type": "person"}, "INVALID_STATE", "name"),
        ({"name": None}, "INVALID_INPUT", "name"),
        ({"name": " "}, "INVALID_INPUT", "name"),
        ({"properties": [1]}, "INVALID_INPUT", "properties"),
        ({"properties": {"more": "x" * 40_000}}, "INVALID_INPUT", "properties"),
    ],
)
def test_a_bad_update_changes_nothing(team, edit, code, field):
    create(team.owner, "Ledger", "tool", externalId="L")
    create(team.owner, "Loom", "person")
    loom = create(team.owner, "Loom", "tool", properties={"notes": "x" * 40_000})

    with refused(code, field):
        update(team.owner, loom, **edit)
    assert team.owner.query("entity", ENTITY, id=loom["id"]) == loom


def test_only_an_admin_renames_or_ranks_what_a_rule_is_about(team):
    guests = create(team.agent, "Guests")
    team.owner.write(
        "They get read-only access.", memoryClass="FACT", entities=[{"name": "Guests"}]
    )

    with refused("INVALID_STATE", "name"):
        update(team.agent, guests, name="Admins")
    with refused("INVALID_STATE", "priority"):
        create(team.agent, "Guests", priority=-1)
    assert update(team.admin, guests, name="Visitors")["name"] == "Visitors"


def test_secrets_are_taken_out_of_an_entity(team, stored_text):
    fields = {"name": "CI", "properties": {"key": AWS_KEY}, "description": f"Uses {AWS_KEY}"}

    assert team.agent.mutate("entityCreate", "redacted", input=fields)["redacted"] == [
        "aws-access-key"
    ]
    assert AWS_KEY not in stored_text(team)


def test_a_short_name_finds_the_one_that_fits_or_lists_the_candidates(team):
    chen = create(team.owner, "Sarah Chen", "person")
    create(team.owner, "Sarahsville", "location")
    assert find(team.viewer, "Sarah") == find(team.viewer, "chen") == chen
    assert add_fact(team.agent, "Sarah", "Prefers email.")["entities"][0]["id"] == chen["id"]

    create(team.owner, "Sarah Okoye", "person")

    found = team.viewer.query("entityFind", "entity { id } candidates { name }", name="Sarah")
    assert found == {
        "entity": None,
        "candidates": [{"name": "Sarah Chen"}, {"name": "Sarah Okoye"}],
    }
    with refused("AMBIGUOUS", "entity") as caught:
        add_fact(team.agent, "Sarah", "Prefers calls.")
    assert "Sarah Chen" in caught.value.message and "Sarah Okoye" in caught.value.message
    assert find(team.viewer, "Sara") is find(team.viewer, "!?") is None


def test_a_write_does_not_take_one_thing_for_a_longer_named_one(team):
    create(team.owner, "Python SDK", "tool")

    assert relate(team.owner, "Python SDK", "uses", "Python")["content"] == "Python SDK uses Python"


def test_entities_are_listed_by_type_and_name(team):
    for name in ("Ada", "Bob", "Cleo"):
        create(team.owner, name, "person", aliases=[f"{name} at work"])
    create(team.owner, "Adapter", "tool")

    assert entity_names(team.viewer, search="ADA") == ["Ada", "Adapter"]
    assert entity_names(team.viewer, search="b at w", type="person") == ["Bob"]
    selection = "totalCount nodes { name } pageInfo { hasNextPage endCursor }"
    first = team.viewer.query("entities", selection, first=3)
    rest = team.viewer.query("entities", selection, after=first["pageInfo"]["endCursor"])
    assert (first["totalCount"], first["pageInfo"]["hasNextPage"]) == (4, True)
    assert rest["nodes"] == [{"name": "Adapter"}]


def test_one_query_gives_the_whole_picture(team):
    sarah, agent = create(team.owner, "Sarah Chen", "person"), team.agent
    add_fact(agent, sarah, "Prefers email.")
    add_fact(agent, sarah, "Waits for review.", propose=True)
    add_fact(agent, sarah, "Was on leave.", validUntil="2020-01-01T00:00:00Z")
    add_event(agent, "Acme", "Quarterly review.", MAY, participants=[{"name": "Sarah"}])
    add_event(agent, sarah, "Quarterly review.", MARCH)
    relate(agent, sarah, "works at", "Acme")
    relate(agent, "Bob", "reports_to", sarah)
    agent.write("Ask Sarah Chen before a release.")

    selection = """entity { picture {
        facts { content } timeline { occurredAt } mentions { content } truncated
        outgoing { type target { name } } incoming { source { name } type }
    } }"""
    assert team.viewer.query("entityFind", selection, name="Sarah")["entity"]["picture"] == {
        "facts": [{"content": "Prefers email."}],
        "timeline": [{"occurredAt": MARCH}, {"occurredAt": MAY}],
        "mentions": [{"content": "Ask Sarah Chen before a release."}],
        "outgoing": [{"type": "works_at", "target": {"name": "Acme"}}],
        "incoming": [{"source": {"name": "Bob"}, "type": "reports_to"}],
        "truncated": False,
    }


def test_a_crowded_picture_says_that_it_was_cut(team):
    team.owner.write_many([{"content": f"N{n}", "entities": [{"name": "Hub"}]} for n in range(101)])

    found = team.owner.query(
        "entityFind", "entity { picture { facts { id } truncated } }", name="Hub"
    )

    picture = found["entity"]["picture"]
    assert (len(picture["facts"]), picture["truncated"]) == (100, True)


def test_an_event_repeats_only_on_its_own_date(team):
    first = add_event(team.agent, "Acme", "Outage.", MARCH)

    assert add_event(team.agent, "Acme", "Outage.", "2026-03-01T05:30:00+05:30") == first
    assert add_event(team.agent, "Acme", "Outage.", MAY)["id"] != first["id"]


def test_a_date_brings_back_no_rejected_text_but_a_rejected_event_may_recur(team):
    note = team.agent.write("Went bankrupt.", propose=True)
    event = add_event(team.agent, "Acme", "Outage.", MARCH, propose=True)
    for proposal in (note, event):
        team.owner.change("memoryReject", id=proposal["id"])

    for content in ("Went bankrupt.", "Outage."):
        with refused("PREVIOUSLY_REJECTED"):
            add_event(team.agent, "Acme", content, MARCH)
    assert add_event(team.agent, "Acme", "Outage.", MAY)["status"] == "ACTIVE"


def test_an_entitys_fact_is_recalled_by_the_entitys_name(team):
    add_fact(team.agent, "Sarah Chen", "Prefers email.")
    add_fact(team.agent, "Tomasz Wolny", "Prefers phone calls.")

    assert team.viewer.recall("How do I reach Tomasz?")[0] == "Prefers phone calls."


def test_another_workspaces_entity_is_unknown(team, other_team):
    theirs = create(other_team.owner, "Billing Team", externalId="b")
    ours = create(team.owner, "Ours")

    assert team.owner.query("entity", "id", id=theirs["id"]) is None
    assert find(team.owner, "Billing") is find(team.owner, externalId="b") is None
    for attempt in (
        lambda: update(team.owner, theirs, priority=1),
        lambda: merge(team.owner, theirs, ours),
        lambda: merge(team.owner, ours, theirs),
        lambda: add_fact(team.owner, theirs, "Mine."),
        lambda: team.owner.mutate("entityErase", id=theirs["id"]),
    ):
        with refused("NOT_FOUND"):
            attempt()


TOOLS = {
    "CREATE_ENTITY": lambda api: create(api, "Loom"),
    "ADD_FACT": lambda api: add_fact(api, "Acme", "Pays late."),
    "ADD_RELATIONSHIP": lambda api: relate(api, "Acme", "part_of", "Acme"),
    "ADD_EVENT": lambda api: add_event(api, "Acme", "Paid.", MAY),
}


@pytest.mark.parametrize("disabled", TOOLS)
def test_each_tool_can_be_switched_off_for_agents(team, disabled):
    create(team.owner, "Acme")
    team.set_policy(disabledEntityTools=[disabled])

    for tool, use in TOOLS.items():
        if tool == disabled:
            with refused("FORBIDDEN"):
                use(team.agent)
        assert use(team.member if tool == disabled else team.agent)


def test_without_create_entity_no_other_tool_creates_one(team):
    team.set_policy(disabledEntityTools=["CREATE_ENTITY"])

    with refused("FORBIDDEN"):
        add_fact(team.agent, "Acme", "Pays late.")
    assert entity_names(team.owner) == []


def test_the_entity_mode_binds_agents(team):
    create(team.owner, "Acme")
    statements = list(TOOLS.values())[1:]

    team.set_policy(entityMode="OFF")
    for use in TOOLS.values():
        with refused("FORBIDDEN"):
            use(team.agent)

    team.set_policy(entityMode="PROPOSE")
    assert {use(team.agent)["status"] for use in statements} == {"PROPOSED"}
    assert add_fact(team.member, "Acme", "Is large.")["status"] == "ACTIVE"
    with refused("FORBIDDEN"):
        create(team.agent, "Acme", properties={"trusted": True})

    team.set_policy(entityMode="AGENTIC")
    assert add_fact(team.agent, "Acme", "Is in Oslo.")["status"] == "ACTIVE"


def test_a_write_is_not_attached_to_a_namesake_with_another_external_id(team):
    create(team.owner, "John Smith", "person", externalId="crm-7")
    namesake = {"name": "John Smith", "type": "person", "externalId": "crm-9"}

    with refused("INVALID_STATE"):
        add_fact(team.owner, namesake, "Owes us money")
    with refused("INVALID_STATE", "entities"):
        team.owner.write("Owes us money", entities=[namesake])

    assert team.owner.count() == 0


def test_holding_agents_writes_keeps_them_from_changing_an_entity(team):
    acme = create(team.owner, "Acme", description="Our largest customer")
    team.set_policy(holdAgentWrites=True)

    with refused("FORBIDDEN"):
        update(team.agent, acme, description="Bankrupt")

    assert find(team.owner, "Acme")["description"] == "Our largest customer"
