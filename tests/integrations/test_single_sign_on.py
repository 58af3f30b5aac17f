"""Single sign-on in Chromium, and access tokens, against a real provider."""

import asyncio
import json
import re
import time
from base64 import urlsafe_b64encode
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from axe_playwright_python.sync_playwright import Axe
from joserfc import jwt
from joserfc.jwk import OctKey
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from playwright.sync_api import expect

from tests.support.api import Api, refused
from tests.support.browser import chromium
from tests.support.console import Console
from tests.support.identity_provider import CLIENT, Provider, new_key
from tests.support.mcp import over_http
from tests.support.server import running
from tests.support.sockets import following

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def provider(installed):
    return Provider(installed)


@pytest.fixture(scope="module")
def server(new_settings, server_clock, provider):
    """It starts while the provider is down."""
    settings = replace(new_settings(), identity=provider.engram_settings())
    with running(settings, server_clock) as started:
        provider.set(clients=[CLIENT | {"redirect_uris": [f"{started.url}/login/callback"]}])
        provider.start()
        yield started
        provider.stop()


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, server):
    with browser.new_context(base_url=server.url) as context:
        context.set_default_timeout(60_000)
        yield context.new_page()


@pytest.fixture
def ada(provider, team):
    """An admin of the team, who has yet to sign in."""
    person = provider.person()
    invite(team, person, name="Ada", role="ADMIN")
    return person


@pytest.fixture
def bearer(server, provider):
    def make(person, workspace=None, **changes):
        claims = {"email": person.email, "email_verified": True} | changes
        api = Api(server.http, provider.access_token(person, f"{server.url}/mcp", **claims))
        api.headers |= {"Engram-Workspace": workspace} if workspace else {}
        return api

    return make


def invite(team, person, **fields):
    invitation = {"email": person.email, **fields}
    return team.owner.mutate("memberInvite", "key { id principal { id } }", input=invitation)["key"]


def invitation_of(team):
    keys = team.owner.query("keys", "nodes { id email principal { id } identity { subject } }")
    return next(key for key in keys["nodes"] if key["email"])


def sign_in(page, person, path="/login"):
    page.context.clear_cookies(name=re.compile("^_session"))
    if path:
        page.goto(path)
    page.get_by_role("link", name="Sign in with Acme").click()
    answer_as(page, person)


def answer_as(page, person):
    page.get_by_label("Account").fill(person.subject)
    page.keyboard.press("Enter")
    expect(page).to_have_title(re.compile("Engram"))


def expect_refusal(page, text):
    expect(page.get_by_role("alert")).to_contain_text(text)
    assert "engram_sign_in" not in {cookie["name"] for cookie in page.context.cookies()}


def expect_accessible(page):
    page.wait_for_load_state()
    assert Axe().run(page).violations_count == 0


def test_an_admin_invites_a_person_who_signs_in_until_they_are_removed(page, provider, team):
    person, memory = provider.person(), team.owner.write("Deploys stop at four.")
    admin = Console(team.admin.url)
    admin.sign_in(team.admin.key)
    typed = {"email": f" {person.email.upper()} ", "name": "Ada", "role": "VIEWER"}
    assert (
        "Not signed in yet"
        in admin.open("/settings/members").press("Invite person", **typed).text()
    )
    page.goto(f"/memories/{memory['id']}")
    expect_accessible(page)

    sign_in(page, person, path=None)

    expect(page.get_by_role("main")).to_contain_text("Deploys stop at four.")
    expect(page.locator(".account p")).to_have_text("AdaViewer")
    members = admin.open("/settings/members")
    assert person.email in members.text()
    assert "Not signed in yet" not in members.text()
    assert team.owner.verify()["intact"]

    members.press("Remove the member", near="Ada")
    page.reload()
    sign_in(page, person, path=None)
    expect_refusal(page, "Ask it@acme.test.")


def test_an_invitation_is_claimed_once_and_then_the_account_counts(page, provider, team, ada):
    sign_in(page, ada)
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/login")
    renamed = provider.person(subject=ada.subject, verified=False)

    sign_in(page, provider.person(ada.email))
    expect_refusal(page, f"no invitation awaits {ada.email}. Ask it@acme.test.")
    page.get_by_role("link", name="Sign in with Acme").click()  # The provider asks again.
    answer_as(page, renamed)

    expect(page.locator(".account bdi")).to_have_text("Ada")
    assert len(team.owner.audit(action="invitation.claim")) == 1


def test_an_unverified_email_claims_nothing(page, provider, team, ada):
    sign_in(page, provider.person(ada.email, verified=False))

    expect_refusal(page, f"has not verified {ada.email}")
    assert invitation_of(team)["identity"] is None


def test_a_person_switches_workspaces_and_stays_no_longer_for_it(
    page, team, other_team, ada, clock
):
    invite(other_team, ada, role="VIEWER")
    sign_in(page, ada)
    expect(page.locator(".workspace")).to_have_text("Team")

    clock.advance(hours=11)
    page.get_by_role("link", name="Switch workspace").click()
    expect_accessible(page)
    page.get_by_role("button", name="Switch").click()
    expect(page.locator(".workspace")).to_have_text("Other team")
    expect(page.locator(".account span")).to_have_text("Viewer")

    clock.advance(hours=1)
    page.reload()
    expect(page).to_have_title(re.compile("Sign in"))
    clock.advance(hours=-12)
    sign_in(page, ada)
    expect(page.locator(".workspace")).to_have_text("Other team")


def test_a_key_in_a_persons_name_opens_none_of_their_other_workspaces(
    team, other_team, ada, bearer
):
    invite(other_team, ada)
    assert bearer(ada, "Team").viewer
    holder = {"principal": invitation_of(team)["principal"]["id"]}
    console = Console(team.owner.url)
    console.sign_in(team.owner.mutate("keyCreate", "secret", input=holder)["secret"])

    listed = console.open("/workspaces")
    form = {"csrf": listed.value("[name=csrf]"), "do": "switch"}
    answer = console.http.post("/workspaces", data=form | {"key": other_team.owner.workspace_id})

    assert answer.status_code == 403
    assert "Other team" not in answer.text + listed.text()


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"nonce": "another"}, "'nonce'"),
        ({"aud": "another"}, "'aud'"),
        ({"iss": "http://127.0.0.1/another"}, "'iss'"),
        ({"exp": int(time.time()) - 1}, "expired"),
        ({"sub": "not the one of the user info"}, "'sub'"),
    ],
)
def test_a_wrong_id_token_is_refused(page, provider, team, ada, claims, cause):
    provider.set(idTokenClaims=claims)
    try:
        sign_in(page, ada)
    finally:
        provider.set(idTokenClaims=None)

    expect_refusal(page, cause)
    assert invitation_of(team)["identity"] is None


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(page, server, ada):
    with httpx2.Client(follow_redirects=True, trust_env=False) as elsewhere:
        form = elsewhere.get(f"{server.url}/login/sso")
        answer = redirect_from(elsewhere, form, ada)
        page.goto("/login/sso")  # This browser now has a state of its own.

        page.goto(answer)
        expect_refusal(page, "didn’t begin in this browser")

        kept = httpx2.Cookies(elsewhere.cookies)
        assert "another provider" in httpx2.get(f"{answer}&iss=another", cookies=kept).text
        assert "Sign out" in elsewhere.get(answer).text
        assert "invalid_grant" in httpx2.get(answer, cookies=kept).text


def redirect_from(http, form, person):
    """Fill in the provider's form, and return the address that it sends the browser to."""
    sent = http.post(form.url, data={"account": person.subject}, follow_redirects=False)
    return http.send(sent.next_request, follow_redirects=False).headers["location"]


def test_rotated_keys_are_followed(page, provider, ada, bearer, clock):
    old = bearer(ada)
    assert old.query("viewer", "role")

    provider.rotate_keys()
    sign_in(page, ada)
    expect(page.locator(".account bdi")).to_have_text("Ada")
    new = bearer(ada)
    assert new.query("viewer", "role")
    with refused("UNAUTHENTICATED"):
        old.query("viewer", "role")

    provider.rotate_keys()  # And nobody comes with a token of the new key.
    clock.advance(minutes=1)
    with refused("UNAUTHENTICATED"):
        new.query("viewer", "role")


def test_while_the_provider_is_down_only_new_sign_ins_wait(
    page, provider, team, ada, bearer, clock
):
    sign_in(page, ada)
    provider.stop()
    try:
        clock.advance(minutes=2)
        assert bearer(ada).query("viewer", "role")
        assert team.owner.query("viewer", "role")
        with refused("IDENTITY_PROVIDER_UNAVAILABLE"):
            bearer(ada, key=new_key()).query("viewer", "role")
        page.reload()
        page.get_by_role("button", name="Sign out").click()
        page.get_by_role("link", name="Sign in with Acme").click()
        expect_refusal(page, "no usable answer from Acme")
    finally:
        provider.start()

    sign_in(page, ada, path=None)
    expect(page.locator(".account bdi")).to_have_text("Ada")


class Tokens:
    """Where the MCP client keeps what it gets."""

    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


def test_an_mcp_client_finds_the_provider_and_writes_as_the_persons_agent(
    server, team, other_team, ada, page
):
    invite(other_team, ada)
    sign_in(page, ada)
    url, answer = f"{server.url}/mcp?workspace={other_team.owner.workspace_id}", {}

    async def visit(address):
        with httpx2.Client(follow_redirects=True, trust_env=False) as http:
            answer.update(parse_qsl(urlsplit(redirect_from(http, http.get(address), ada)).query))

    async def code():
        return AuthorizationCodeResult(**answer)

    async def remember():
        app = OAuthClientMetadata(redirect_uris=[f"{server.url}/unused"])
        async with (
            httpx2.AsyncClient(auth=OAuthClientProvider(url, app, Tokens(), visit, code)) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            await client.call_tool("memory_remember", {"text": "The kiln cools overnight."})

    with ThreadPoolExecutor() as thread:  # Playwright has this thread's event loop.
        thread.submit(asyncio.run, remember()).result()

    [memory] = other_team.owner.list()
    assert memory["createdBy"]["kind"] == "AGENT"
    assert memory["onBehalfOf"] == invitation_of(other_team)["principal"]
    assert team.owner.list() == []


@pytest.mark.parametrize("path", ["/mcp", "/graphql"])
def test_a_refusal_points_to_the_metadata(server, provider, path):
    answer = server.http.post(path, json={"query": "{ viewer { role } }"}, headers={"Host": "x"})

    [address] = re.findall(r'^Bearer resource_metadata="(.*)"$', answer.headers["WWW-Authenticate"])
    metadata = server.http.get(address.removeprefix(server.url)).json()
    assert metadata["resource"] == server.url + path
    assert metadata["authorization_servers"] == [provider.issuer]


def test_a_token_is_an_agent_and_can_neither_review_nor_confirm(team, ada, bearer):
    with ThreadPoolExecutor() as threads:  # Its first requests, all at once.
        [id] = set(threads.map(lambda _: bearer(ada).id, range(4)))
    api = bearer(ada, email=None)
    team.owner.mutate("memberSetRole", id=id, role="ADMIN")
    rule = api.write("Never deploy on Fridays.", memoryClass="RULE")

    assert (rule["status"], rule["createdBy"]["name"]) == ("PROPOSED", "Ada's agent")
    for attempt in (
        lambda: api.approve(rule),
        lambda: api.promote(api.write("Deploys take an hour."), "FACT"),
        lambda: api.mutate("signInLinkCreate", "path"),
        lambda: api.mutate("memberInvite", input={"email": "eve@acme.test"}),
    ):
        with refused("FORBIDDEN"):
            attempt()
    assert Console(api.url).sign_in(api.key).status == 401
    assert api.user("u-1").query("viewer", "user") == {"user": "u-1"}
    assert team.owner.verify()["intact"]


def encoded(header):
    return urlsafe_b64encode(json.dumps(header).encode()).decode().rstrip("=")


def test_only_a_current_token_of_the_provider_for_engram_is_accepted(server, provider, ada, bearer):
    good, now = bearer(ada), int(time.time())
    header, payload, _ = good.key.split(".")
    claims = jwt.decode(good.key, provider.key).claims
    public_key = OctKey.import_key(json.dumps(provider.key.as_dict(private=False)))
    wrong = [
        *(bearer(ada, aud=aud).key for aud in ("another", "console", f"{server.url}/mcp/x", None)),
        *(bearer(ada, exp=exp).key for exp in (now - 1, None, "never", 10**30)),
        *(bearer(ada, **it).key for it in ({"iss": "another"}, {"nbf": now + 500}, {"sub": None})),
        bearer(ada, key=new_key()).key,
        f"{header}.{payload}.{bearer(ada, jti='another').key.split('.')[2]}",
        f"{encoded({'alg': 'none'})}.{payload}.",
        jwt.encode({"alg": "HS256", "kid": provider.key.kid}, claims, public_key),
        *(f"{encoded({'alg': it, 'kid': it})}.{payload}.AA" for it in ("\ud800", [], None)),
        f"{encoded({'alg': 'RS256', 'kid': chr(0xD800)})}.{payload}.AA",
        *("opaque", "a.b.c", "W10.W10.W10", "e30.e30.e30"),
    ]

    assert good.viewer
    assert bearer(ada, aud=["another", server.url], iat=now + 30).viewer
    for token in wrong:
        assert Api(server.http, token).ask("viewer", "role").status_code == 401, token
    posing = bearer(ada, aud="http://another.test/mcp")
    posing.headers["Host"] = "another.test"
    assert posing.ask("viewer", "role").status_code == 401


def test_the_header_or_the_address_chooses_a_workspace(server, team, other_team, ada, bearer):
    invite(other_team, ada)
    one, other = team.owner.workspace_id, other_team.owner.workspace_id

    with refused("AMBIGUOUS") as caught:
        bearer(ada).query("viewer", "role")
    assert f"{one} (Team), {other} (Other team)" in caught.value.message
    assert [bearer(ada, it).workspace_id for it in (one, "other%20team")] == [one, other]
    with over_http(bearer(ada), query=f"workspace={other}") as call:
        call("memory_remember", text="The kiln cools overnight.")
    assert (team.owner.count(), other_team.owner.count()) == (0, 1)
    with refused("FORBIDDEN"):
        bearer(ada, server.new_team("Third").owner.workspace_id).query("viewer", "role")
    both = server.http.post(f"/mcp?workspace={other}", headers=bearer(ada, one).headers)
    assert both.status_code == 403


def test_a_token_of_a_stranger_is_told_whom_to_ask(provider, ada, bearer):
    for api in (bearer(provider.person()), bearer(ada, email_verified=False)):
        with refused("FORBIDDEN") as caught:
            api.query("viewer", "role")
        assert "it@acme.test" in caught.value.message


@pytest.mark.parametrize("end", ["person", "invitation", "agent", "token"])
def test_a_tokens_access_ends_at_once_even_on_an_open_socket(team, ada, bearer, clock, end):
    api, invitation = bearer(ada), invitation_of(team)
    with following(api) as socket:
        team.owner.write("Before.")
        assert socket.changes(1)

        {
            "person": lambda: team.owner.mutate("memberRemove", id=invitation["principal"]["id"]),
            "invitation": lambda: team.owner.mutate("keyRevoke", id=invitation["id"]),
            "agent": lambda: team.owner.mutate("memberRemove", id=api.id),
            "token": lambda: clock.advance(minutes=10),
        }[end]()
        team.owner.write("After.")

        assert socket.error() == "UNAUTHENTICATED"
    with refused("UNAUTHENTICATED" if end == "token" else "FORBIDDEN"):
        api.query("viewer", "role")


def test_a_person_who_is_invited_again_keeps_their_agent(team, ada, bearer):
    agent, invitation = bearer(ada).id, invitation_of(team)
    team.owner.mutate("keyRevoke", id=invitation["id"])

    invite(team, ada, principal=invitation["principal"]["id"])

    assert bearer(ada).id == agent
    assert team.owner.verify()["intact"]
