from datetime import timedelta

import pytest

from tests.support.api import Api, refused


def key_id(team, api):
    keys = team.owner.query("keys", "nodes { id principal { id } }")["nodes"]
    return next(key["id"] for key in keys if key["principal"]["id"] == api.id)


@pytest.mark.parametrize("key", ["nonsense", "engram_" + "0" * 48])
def test_an_unknown_key_is_refused(server, key):
    response = server.api(key).post("{ viewer { role } }")

    assert response.status_code == 401
    assert response.json()["errors"][0]["extensions"]["code"] == "UNAUTHENTICATED"


def test_the_first_start_makes_an_owner_and_an_agent_that_acts_for_them(server):
    owner, agent = map(server.api, (server.credentials.owner_key, server.credentials.agent_key))

    assert owner.workspace_id == agent.workspace_id == server.credentials.workspace
    assert agent.query("viewer", "role principal { kind } onBehalfOf { id }") == {
        "role": "MEMBER",
        "principal": {"kind": "AGENT"},
        "onBehalfOf": {"id": owner.id},
    }


def test_keys_are_stored_hashed(team, stored_text):
    assert team.agent.key.removeprefix("engram_") not in stored_text(team)


def test_a_revoked_key_ends_at_once(team):
    team.owner.mutate("keyRevoke", id=key_id(team, team.member))

    with refused("UNAUTHENTICATED"):
        team.member.count()


def test_a_key_expires(team, clock):
    expiry = (clock() + timedelta(hours=1)).isoformat()
    draft = {"principal": team.member.id, "expiresAt": expiry}
    api = Api(team.owner.http, team.owner.mutate("keyCreate", "secret", input=draft)["secret"])

    assert api.count() == 0
    clock.advance(hours=1)
    with refused("UNAUTHENTICATED"):
        api.count()
    with refused("INVALID_INPUT", "expiresAt"):
        team.owner.mutate("keyCreate", input=draft)


def test_an_agent_follows_the_rights_of_its_human(team):
    agent = team.add("MEMBER", "AGENT", on_behalf_of=team.member)
    memory = agent.write("Allowed.")

    team.owner.mutate("memberSetRole", id=team.member.id, role="VIEWER")
    with refused("FORBIDDEN"):
        agent.write("Denied.")
    team.owner.mutate("memberRemove", id=team.member.id)
    with refused("UNAUTHENTICATED"):
        agent.count()
    assert team.owner.get(memory) == memory


def test_only_an_agent_acts_for_a_human(team):
    with refused("INVALID_INPUT", "onBehalfOf"):
        team.owner.mutate(
            "keyCreate", input={"principal": team.member.id, "onBehalfOf": team.owner.id}
        )


def test_an_admin_cannot_reach_for_an_owners_rights(team):
    for mutation, arguments in [
        ("memberAdd", {"input": {"name": "Me", "role": "OWNER"}}),
        ("memberSetRole", {"id": team.admin.id, "role": "OWNER"}),
        ("memberSetRole", {"id": team.owner.id, "role": "VIEWER"}),
        ("memberRemove", {"id": team.owner.id}),
        ("keyCreate", {"input": {"principal": team.owner.id}}),
        ("keyCreate", {"input": {"principal": team.agent.id, "onBehalfOf": team.owner.id}}),
        ("keyRevoke", {"id": key_id(team, team.owner)}),
    ]:
        with refused("FORBIDDEN"):
            team.admin.mutate(mutation, **arguments)


def test_the_last_owner_with_a_key_keeps_it(team):
    team.owner.mutate("memberAdd", input={"name": "Owner", "role": "OWNER"})
    team.key_of(team.owner, user="u-1")

    with refused("INVALID_STATE"):
        team.owner.mutate("keyRevoke", id=key_id(team, team.owner))
    with refused("INVALID_STATE"):
        team.owner.mutate("memberRemove", id=team.owner.id)

    team.key_of(team.owner).mutate("keyRevoke", id=key_id(team, team.owner))


def test_the_last_human_owner_stays(team):
    team.add("OWNER", "AGENT")

    with refused("INVALID_STATE"):
        team.owner.mutate("memberRemove", id=team.owner.id)
    with refused("INVALID_STATE"):
        team.owner.mutate("memberSetRole", id=team.owner.id, role="ADMIN")

    successor = team.add("OWNER")
    team.owner.mutate("memberRemove", id=team.owner.id)
    assert {"principal": {"id": team.owner.id}} not in successor.query(
        "members", "principal { id }"
    )


def test_another_workspaces_id_is_an_unknown_id(team, other_team):
    theirs = other_team.owner.write("Theirs.", entities=[{"name": "Billing"}])

    assert team.owner.get(theirs) is None
    assert team.owner.list(entity=theirs["entities"][0]["id"]) == []
    for attempt in (
        lambda: team.owner.update(theirs, content="Ours."),
        lambda: team.owner.write("Ours.", supersedes=theirs["id"]),
        lambda: team.owner.write("Ours.", entities=[{"id": theirs["entities"][0]["id"]}]),
        lambda: team.owner.mutate("memoryErase", id=theirs["id"]),
        lambda: team.owner.mutate("keyCreate", input={"principal": other_team.owner.id}),
        lambda: team.owner.mutate("keyRevoke", id=key_id(other_team, other_team.owner)),
    ):
        with refused("NOT_FOUND"):
            attempt()
    ours = team.owner.write("Theirs.", entities=[{"name": "Billing"}])
    assert ours["id"] != theirs["id"]
    assert ours["entities"] != theirs["entities"]


def test_workspaces_with_like_names_share_nothing(server):
    teams = {name: server.new_team(name) for name in ("ops_1", "ops-1", "ops_10")}
    for name, team in teams.items():
        team.owner.write(f"A note of {name}")

    assert teams["ops_1"].owner.recall("A note") == ["A note of ops_1"]
    assert teams["ops_1"].owner.query("workspaces", "name") == [{"name": "ops_1"}]


def test_an_organization_holds_its_workspaces(team):
    def organization(key):
        return Api(team.owner.http, key).query("viewer", "organization { id name }")["organization"]

    sibling = team.owner.mutate("workspaceCreate", "ownerKey", name="Sibling")["ownerKey"]
    foreign = team.owner.mutate("organizationCreate", "ownerKey", name="Acme")["ownerKey"]

    assert organization(sibling) == organization(team.owner.key)
    assert organization(foreign)["name"] == "Acme"
    assert len(team.owner.query("workspaces", "id")) == 3
