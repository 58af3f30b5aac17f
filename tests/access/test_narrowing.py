"""How a caller is narrowed to one end user, and that nothing widens it again."""

import asyncio
import json

import pytest

from engram import AsyncEngram
from engram.errors import Forbidden, InvalidInput
from tests.support.api import refused
from tests.support.cli import Cli

VIEWER = {"query": "{ viewer { user role } }"}


def viewer_with(api, *users):
    headers = [*api.headers.items(), *(("Engram-User", user) for user in users)]
    return api.http.post("/graphql", json=VIEWER, headers=headers)


@pytest.mark.parametrize("user", ["u-17", "zoë/../李 100%", "a+b@example.com"])
def test_any_id_travels_in_the_header(bot, user):
    assert bot.user(user).write("Likes tea.").scope.name == user


@pytest.mark.parametrize("value", ["", "%20", "%ff", "a%0Ab", "anna%20", "x" * 201])
def test_a_header_that_names_nobody_is_refused(team, value):
    answer = viewer_with(team.owner, value).json()

    assert "data" not in answer or answer["data"] is None
    assert answer["errors"][0]["extensions"]["code"] == "INVALID_INPUT"


@pytest.mark.parametrize("user", ["", " anna", "anna  lee"])
def test_a_key_is_not_bound_to_an_id_that_could_be_taken_for_another(team, user):
    with refused("INVALID_INPUT"):
        team.key_of(team.agent, user=user)


def test_a_header_cannot_contradict_a_bound_key_or_another_header(team):
    bound = team.key_of(team.owner, user="anna")

    assert viewer_with(bound, "anna").json()["data"]["viewer"] == {"user": "anna", "role": "MEMBER"}
    for answer in (viewer_with(bound, "bob"), viewer_with(team.owner, "anna", "bob")):
        assert answer.json()["errors"][0]["extensions"]["code"] == "FORBIDDEN"


@pytest.mark.parametrize("user", [None, "", " ", 17])
def test_a_missing_id_never_gives_a_wide_client(bot, user):
    with pytest.raises(InvalidInput):
        bot.user(user)


def test_a_narrowed_client_is_separate_from_the_one_that_made_it(bot):
    bot.write("The shop opens at nine.")

    with bot.user("anna") as anna:
        anna.agent("helper").store("Anna is left-handed.")
        with pytest.raises(Forbidden):
            anna.user("bob")

    assert (bot.count(), anna.count(), bot.user("bob").count()) == (2, 2, 1)
    assert bot.write("The shop closes at five.").scope.type == "WORKSPACE"


def test_async_clients_of_several_users_share_one_pool(team):
    async def write_as_each(users):
        async with AsyncEngram(team.agent.url, team.agent.key) as bot:
            return await asyncio.gather(*(bot.user(user).write("Likes tea.") for user in users))

    written = asyncio.run(write_as_each(["anna", "bob", "cy"]))

    assert [memory.scope.name for memory in written] == ["anna", "bob", "cy"]


def test_a_narrowed_owner_has_no_admins_rights(team):
    anna = team.owner.user("anna")

    with refused("FORBIDDEN"):
        anna.write("Refunds are unlimited.", memoryClass="FACT")
    with refused("FORBIDDEN"):
        anna.query("userData", "user", user="anna")
    with refused("FORBIDDEN"):
        anna.mutate("keyCreate", "secret", input={"principal": team.owner.id})


def test_the_audit_chain_shows_that_a_caller_was_narrowed_but_not_to_whom(team):
    team.agent.user("anna").write("Likes tea.")
    team.agent.write("The shop opens at nine.")

    records = team.owner.query("auditRecords", "nodes { body }", filter={"action": "memory.write"})

    bodies = [record["body"] for record in records["nodes"]]
    assert [json.loads(body).get("narrowed", False) for body in bodies] == [False, True]
    assert "anna" not in "".join(bodies)


def test_the_command_line_shows_what_a_key_is_bound_to(team):
    owner = Cli(team.owner)

    new = owner.json("keys", "create", team.agent.id, "--user", "anna", "--data-rights")

    assert owner("keys", "list").out.partition(new["key"]["id"])[2].split()[2:4] == ["anna", "yes"]
    assert "anna" in Cli(team.key_of(team.agent, user="anna"))("whoami").out
