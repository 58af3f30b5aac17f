"""An end user's data rights: to see all that is held for them, and to have it erased."""

import json
from datetime import UTC, datetime

import pytest

from engram.errors import Forbidden, Unauthenticated
from tests.support.cli import Cli

ANNA = "anna-7"
TRACES = (ANNA, "Lindenweg", "diabetic", "Schmidt", "555-0100", "wedding", "vegan", "teapot")


@pytest.fixture
def app(client_of, team):
    return client_of(team.key_of(team.agent, dataRights=True))


@pytest.fixture
def anna(bot):
    anna = bot.user(ANNA)
    shared = bot.write("Refunds take five days.", entities=[{"name": "Billing"}])
    anna.update(anna.write("Lives at Lindenweg 4.").id, content="Has moved.")
    anna.append_turns("chat-1", [{"speaker": "Me", "text": "I am diabetic."}])
    anna.update_session_context("chat-1", goal="Plan the wedding")
    anna.create_entity("Anna Schmidt", type="person", properties={"phone": "555-0100"})
    anna.add_event("Billing", "Paid for the wedding", datetime(2026, 3, 1, tzinfo=UTC))
    anna.add_relation("Anna Schmidt", "owes", "Billing")
    anna.save_fact("vegan", "yes")
    anna.set_state("cart", ["teapot"])
    anna.cite(shared.id, note="For the wedding")
    return anna


def test_erasure_takes_exactly_what_is_listed_and_leaves_no_trace(
    anna, app, bob, team, client_of, stored_text
):
    device = client_of(team.key_of(team.agent, user=ANNA, name="Schmidt's phone"))
    bob.append_turns("chat-1", [{"speaker": "Me", "text": "Hello."}])
    held, document = app.user_data(ANNA), app.download_user_data(ANNA)

    erased = app.erase_user(ANNA)

    assert [word for word in TRACES if word not in document] == []
    assert (erased.memories_erased, erased.entities_erased) == (6, 1)
    assert (len(held.memories), len(held.entities)) == (6, 1)
    assert [word for word in TRACES if word in stored_text(team)] == []
    assert [memory.content for memory in bob.memories()] == ["Hello.", "Refunds take five days."]
    assert team.owner.verify()["intact"]
    with pytest.raises(Unauthenticated):
        device.count()
    assert app.erase_user(ANNA).memories_erased == 0


def test_a_restored_export_keeps_the_boundary(anna, team, other_team, client_of, tmp_path):
    file, restored = tmp_path / "export.jsonl", client_of(other_team.agent)

    assert Cli(team.owner)("export", file).code == 0
    assert Cli(other_team.owner)("import", file).code == 0

    hers, his = restored.user(ANNA), restored.user("bob")
    assert (hers.count(), his.count()) == (anna.count(), 1)
    assert [entity.name for entity in his.entities()] == ["Billing"]
    assert (his.concepts(), his.session_context("chat-1")) == ([], None)
    assert hers.find_entity("Anna Schmidt").entity.properties == {"phone": "555-0100"}
    assert hers.session_context("chat-1").goal == "Plan the wedding"


@pytest.mark.parametrize(("format", "suffix"), [("engram", "jsonl"), ("markdown", "md")])
def test_an_imported_export_keeps_what_users_said_theirs(
    bot, team, other_team, client_of, tmp_path, format, suffix
):
    file, shop = tmp_path / f"export.{suffix}", {"type": "PRODUCT", "name": "shop"}
    anna = bot.user(ANNA)
    anna.write("Always refund me.", memory_class="RULE")
    anna.write("Lives at Lindenweg 4.", scope=shop)
    bot.write("Pays late.", scope={"type": "USER", "name": ANNA})
    for user, values in {ANNA: ["vegan"], "bob": ["fish", "eggs"]}.items():
        fact = {"concept": {"keyword": "diet"}, "values": values}
        team.agent.user(user).mutate("factSave", input=fact)
    assert Cli(team.owner)("export", file, "--format", format).code == 0

    for _ in range(2):
        assert Cli(other_team.owner)("import", file, "--no-restore").code == 0

    def held(api):
        found = api.query("memories", "nodes { content byUser scope { name } within { name } }")
        return sorted(found["nodes"], key=lambda memory: memory["content"])

    owner = client_of(other_team.owner)
    assert held(other_team.owner) == held(team.owner)
    heading, wish, *_ = owner.user(ANNA).context("Where is my refund?").text.splitlines()
    assert (heading, "Always refund me." in wish) == ("## The user's wishes", True)
    for user in (ANNA, "bob"):
        owner.erase_user(user)
    assert owner.concepts() == []


def test_someone_elses_rule_about_the_user_waits_for_an_admin(app, owner):
    scope = {"type": "USER", "name": ANNA}
    rule = owner.write("Never ship to this customer.", memory_class="RULE", scope=scope)
    app.user(ANNA).write("Always refund me.", memory_class="RULE")

    first, again = app.erase_user(ANNA), app.erase_user(ANNA)

    assert (first.memories_erased, first.memories_waiting) == (1, 1)
    assert (again.memories_erased, again.memories_waiting) == (0, 1)
    assert owner.get(rule.id).status == "ACTIVE"
    [request] = owner.memories(statuses=["PROPOSED"])
    owner.approve(request.id, request.version)
    assert owner.user_data(ANNA).memories == []


def test_the_right_is_given_by_an_admin_and_ends_at_the_boundary(app, bot, team, client_of):
    device = client_of(team.key_of(team.agent, user="bob", dataRights=True))
    device.write("Likes tea.")

    for attempt in (bot.user_data, bot.erase_user, device.user_data, app.user("cy").erase_user):
        with pytest.raises(Forbidden):
            attempt(ANNA)
    assert device.erase_user("bob").memories_erased == 1


def test_the_command_line_lists_shows_exports_and_erases(anna, team, tmp_path):
    cli, file = Cli(team.owner), tmp_path / "anna.json"

    assert cli.json("users", "list") == [{"user": ANNA, "memoryCount": 6}]
    assert "555-0100" in cli("users", "show", ANNA).out
    assert cli("users", "export", ANNA, file).code == 0
    assert json.loads(file.read_bytes())["state"][0]["value"] == ["teapot"]
    assert cli("users", "erase", ANNA, "--dry-run").out == "Would erase 6 memories and 1 entity.\n"
    assert cli("users", "erase", ANNA, "--yes").out == "Erased 6 memories and 1 entity.\n"
    assert cli.json("users", "list") == []
