import pytest

from tests.support.api import refused
from tests.support.knowledge import facts, save, set_profile, set_session

PARTS = "summary goal plan openItems decisions"


def fields_of(api, user):
    profile = api.query("profile", "fields", user=user)
    return profile and profile["fields"]


def context_of(api, session):
    return api.query("sessionContext", PARTS, session=session)


def test_every_agent_updates_one_profile_field_by_field(team, other_team):
    first = {"preferredName": "sam", "age": 41, "zip": "01234", "pets": [{"cat": 2}], "bio": ""}
    set_profile(team.agent, "u-1", first)
    set_profile(team.agent, "u-10", {"age": 9})

    updated = set_profile(team.add("MEMBER", "AGENT"), "u-1", {"preferredName": "Sam", "age": None})

    expected = {"preferredName": "Sam", "zip": "01234", "pets": [{"cat": 2}], "bio": ""}
    assert updated["profile"]["fields"] == fields_of(team.viewer, "u-1") == expected
    assert fields_of(team.viewer, "u-10") == {"age": 9}
    assert fields_of(team.viewer, "u") is fields_of(other_team.owner, "u-1") is None


def test_two_fields_can_hold_one_value_and_are_no_concepts(team):
    save(team.owner, "home", "Bergen")

    set_profile(team.agent, "u", {"home": "Oslo", "work": "Oslo"})

    assert fields_of(team.agent, "u") == {"home": "Oslo", "work": "Oslo"}
    assert facts(team.agent) == [("home", None, ["Bergen"])]


def test_an_admins_correction_of_a_field_is_its_value(team):
    [age] = set_profile(team.agent, "u", {"age": 14}, propose=True)["memories"]

    team.admin.approve(age, edit={"content": "about forty"})

    assert fields_of(team.viewer, "u") == {"age": "about forty"}


def test_an_agent_cannot_clear_a_confirmed_field_unseen(team):
    [plan] = set_profile(team.owner, "u", {"plan": "free"})["memories"]
    team.owner.promote(team.owner.promote(plan, "RULE"), "FACT")

    [proposed] = set_profile(team.agent, "u", {"plan": None})["memories"]

    assert (proposed["status"], fields_of(team.viewer, "u")) == ("PROPOSED", {"plan": "free"})
    team.admin.approve(proposed)
    assert fields_of(team.viewer, "u") is None


def test_a_sensitive_field_is_stored_encrypted(team, stored_text):
    set_profile(team.agent, "u", {"condition": ["asthma"]}, sensitive=True)

    assert fields_of(team.viewer, "u") == {"condition": ["asthma"]}
    assert "asthma" not in stored_text(team)


@pytest.mark.parametrize(
    "fields", ["text", {" ": 1}, {"a": 1, "b": "x" * 20_001}, {str(n): n for n in range(101)}]
)
def test_a_bad_profile_writes_nothing(team, fields):
    with refused("INVALID_INPUT"):
        set_profile(team.owner, "u", fields)
    assert team.owner.count() == 0


def test_a_sessions_context_is_updated_part_by_part(team):
    set_session(team.agent, "s-1", summary="Hello.", goal="Migrate", plan=["Dump", "Load\nit"])
    set_session(team.agent, "s-2", summary="Hello.")

    set_session(team.agent, "s-1", summary="Dumped.", goal="", openItems=["When?"], decisions=[])

    assert context_of(team.viewer, "s-1") == {
        "summary": "Dumped.",
        "goal": None,
        "plan": ["Dump", "Load it"],
        "openItems": ["When?"],
        "decisions": [],
    }
    assert context_of(team.viewer, "s-2")["summary"] == "Hello."
    assert context_of(team.viewer, "s") is None


@pytest.mark.parametrize(
    ("mode", "write", "read"),
    [
        (
            "profileMode",
            lambda api, text: set_profile(api, "u", {"goal": text}),
            lambda api: fields_of(api, "u")["goal"],
        ),
        (
            "sessionMode",
            lambda api, text: set_session(api, "s", goal=text),
            lambda api: context_of(api, "s")["goal"],
        ),
    ],
)
def test_modes_bind_agents_and_not_humans(team, mode, write, read):
    team.set_policy(**{mode: "OFF"})
    write(team.member, "One")
    with refused("FORBIDDEN"):
        write(team.agent, "Two")

    team.set_policy(**{mode: "PROPOSE"})
    [proposed] = write(team.agent, "Three")["memories"]
    assert read(team.viewer) == "One"
    team.admin.approve(proposed)
    assert read(team.viewer) == "Three"

    team.set_policy(**{mode: "AGENTIC"})
    write(team.agent, "Four")
    assert read(team.viewer) == "Four"


def test_a_sensitive_field_is_not_replaced_by_a_plain_one(team, stored_text):
    set_profile(team.agent, "u-1", {"condition": "asthma"}, sensitive=True)

    with refused("INVALID_STATE", "sensitive"):
        set_profile(team.agent, "u-1", {"condition": "asthma"})

    assert "asthma" not in stored_text(team)
    set_profile(team.agent, "u-1", {"condition": "none"}, sensitive=True)
    assert fields_of(team.viewer, "u-1") == {"condition": "none"}


@pytest.mark.parametrize("mode", ["PROPOSE", "OFF"])
def test_an_agent_can_not_get_round_the_mode_by_a_fields_id(team, mode):
    [field] = set_profile(team.agent, "u-1", {"diet": "vegan"})["memories"]
    team.set_policy(profileMode=mode)

    assert team.agent.update(field, content="anything")["status"] == "PROPOSED"
    assert team.agent.change("memoryArchive", id=field["id"])["status"] == "PROPOSED"
    assert fields_of(team.viewer, "u-1") == {"diet": "vegan"}
