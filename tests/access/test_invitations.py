"""What single sign-on does without a provider. tests/integrations has the rest, with a real one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.access.accounts import folded
from engram.domain.errors import SetupError
from engram.service.settings import read_settings
from tests.support.api import Api, refused
from tests.support.cli import Cli
from tests.support.console import Console

INVITATION = "member { role principal { id name kind } } key { id email identity { subject } }"


def invite(api, email="ada@example.com", **fields):
    return api.mutate("memberInvite", INVITATION, input={"email": email, **fields})


def test_an_invitation_adds_a_person_and_keeps_the_address_out_of_the_audit_log(team, cypher):
    invited = invite(team.admin, " Ada.Quill@Example.COM\n")

    person = invited["member"]["principal"]
    assert (person["name"], person["kind"]) == ("ada.quill", "USER")
    assert (invited["key"]["email"], invited["key"]["identity"]) == ("ada.quill@example.com", None)
    own = {"id": team.owner.workspace_id}
    assert "quill" not in repr(cypher("MATCH (r:AuditRecord {workspaceId: $id}) RETURN r", **own))
    assert team.owner.verify()["intact"]


@pytest.mark.parametrize(
    "change", ["k.email = 'eve@example.com'", "k.identityIssuer = 'i', k.identitySubject = 'eve'"]
)
def test_an_invitation_that_is_diverted_in_the_database_fails_verification(team, cypher, change):
    id = invite(team.owner)["key"]["id"]

    cypher(f"MATCH (k:ApiKey {{id: $id}}) SET {change}", id=id)

    assert id in team.owner.verify()["problem"]


@pytest.mark.parametrize(
    "email", ["ada", "ada@", "Ada <ada@example.com>", "a@b.c, d@e.f", "a@b.c.", "a\u200b@b.c"]
)
def test_anything_but_one_address_is_refused(team, email):
    with refused("INVALID_INPUT", "email"):
        invite(team.owner, email)


@settings(derandomize=True, database=None)
@given(st.characters(min_codepoint=128, codec="utf-8") | st.sampled_from("\u212a\u0130\u017f"))
def test_no_other_letter_passes_for_an_ascii_one(letter):
    assert folded(f"A{letter}@B") == f"a{letter}@b"


def test_an_address_and_a_member_have_one_invitation_at_a_time(team, other_team):
    first = invite(team.owner, principal=team.member.id)
    count = len(team.owner.query("members", "role"))

    for again in ({"email": "ADA@example.com"}, {"email": "b@c.d", "principal": team.member.id}):
        with refused("INVALID_STATE", "email"):
            invite(team.owner, **again)

    assert len(team.owner.query("members", "role")) == count
    assert invite(other_team.owner)
    team.owner.mutate("keyRevoke", id=first["key"]["id"])
    assert invite(team.owner, principal=team.member.id)


def test_an_invitation_gives_no_more_than_its_sender_could(team, other_team):
    for code, fields in [
        ("FORBIDDEN", {"role": "OWNER"}),
        ("FORBIDDEN", {"principal": team.owner.id}),
        ("NOT_FOUND", {"principal": other_team.owner.id}),
        ("INVALID_INPUT", {"principal": team.agent.id}),
        ("INVALID_INPUT", {"principal": team.viewer.id, "role": "ADMIN"}),
    ]:
        with refused(code):
            invite(team.admin, **fields)


def test_an_owner_who_is_only_invited_cannot_be_the_last(team):
    invite(team.owner, role="OWNER")

    with refused("INVALID_STATE"):
        team.owner.mutate("memberRemove", id=team.owner.id)


def test_an_invitation_outlasts_erasure_and_is_restored_as_revoked(team, other_team, tmp_path):
    person = Cli(team.owner).json("members", "invite", "ada@example.com")["principal"]
    team.owner.mutate("workspaceErase", confirmName="Team")
    assert Cli(team.owner)("export", tmp_path / "team.jsonl").code == 0

    assert Cli(other_team.owner)("import", tmp_path / "team.jsonl").code == 0

    for api, is_revoked in ((team.owner, False), (other_team.owner, True)):
        [key] = [
            it for it in api.query("keys", "nodes { email revokedAt }")["nodes"] if it["email"]
        ]
        assert bool(key["revokedAt"]) == is_revoked
        assert api.verify()["intact"]
    assert invite(other_team.owner, principal=person["id"])


def test_a_key_is_refused_if_the_request_names_another_workspace(team, other_team):
    api = Api(team.owner.http, team.owner.key)

    api.headers["Engram-Workspace"] = team.owner.workspace_id
    assert api.write("Ours.")
    api.headers["Engram-Workspace"] = other_team.owner.workspace_id
    with refused("FORBIDDEN"):
        api.write("Meant for the others.")


def test_without_a_provider_nothing_offers_one(server):
    console = Console(server.url)

    assert "Sign in with" not in console.open("/login").text()
    for path in ("/login/sso", "/login/callback", "/.well-known/oauth-protected-resource/mcp"):
        assert console.open(path).status == 404


@pytest.mark.parametrize(
    ("variables", "problem"),
    [
        ({"OIDC_CLIENT_ID": ""}, "set both ENGRAM_OIDC_ISSUER and ENGRAM_OIDC_CLIENT_ID"),
        ({"OIDC_ISSUER": "http://login.example.com"}, "ENGRAM_OIDC_ISSUER: must begin with https"),
        ({"OIDC_ISSUER": "https://a.example/.well-known/openid-configuration"}, "must end before"),
        ({"OIDC_AUDIENCE": "console"}, "ID tokens would pass"),
        ({"PUBLIC_URL": "engram.example.com"}, "ENGRAM_PUBLIC_URL: must be a scheme and a host"),
    ],
)
def test_wrong_settings_say_what_to_change(monkeypatch, variables, problem):
    good = {"OIDC_ISSUER": "https://login.example.com", "OIDC_CLIENT_ID": "console"}
    for name, value in (good | variables).items():
        monkeypatch.setenv(f"ENGRAM_{name}", value)

    with pytest.raises(SetupError, match=problem):
        read_settings()
