from concurrent.futures import ThreadPoolExecutor

import pytest

ALERT = "[role=alert]"


def new_link(api):
    return api.mutate("signInLinkCreate", "path")["path"]


def test_a_key_signs_in_and_leads_back_to_the_page_that_was_wanted(team, new_console, stored_text):
    console = new_console()
    asked = console.open("/memories", kind="note")
    assert asked.path == "/login"

    page = asked.press("Sign in", key=f" {team.member.key}\n")

    assert page.response.url.raw_path == b"/memories?kind=note"
    cookie = page.response.history[0].headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=lax" in cookie
    assert team.member.key not in cookie
    assert console.http.cookies["engram_sign_in"] not in stored_text(team)


@pytest.mark.parametrize(
    "elsewhere", ["//example.invalid", "/\\example.invalid", "https://x.invalid"]
)
def test_signing_in_never_leads_to_another_site(team, new_console, elsewhere):
    response = new_console().http.post(
        "/login", params={"next": elsewhere}, data={"key": team.owner.key}, follow_redirects=False
    )
    assert response.headers["location"] == "/"


def test_a_wrong_key_and_an_agents_key_are_refused(team, new_console):
    console = new_console()

    wrong, agent = console.sign_in("engram_wrong"), console.sign_in(team.agent.key)

    assert (wrong.status, wrong.text(ALERT)) == (401, "The key is unknown, revoked or expired.")
    assert agent.status == 403
    assert "agent's key" in agent.text(ALERT)
    assert team.agent.key not in agent.response.text
    assert console.open("/memories").path == "/login"


def test_a_link_works_once_however_many_follow_it_together(team, new_console):
    link = new_link(team.owner)
    consoles = [new_console() for _ in range(4)]
    assert consoles[0].http.head(link).status_code == 200

    with ThreadPoolExecutor() as threads:
        pages = sorted(threads.map(lambda c: c.open(link), consoles), key=lambda page: page.status)

    assert [page.status for page in pages] == [200, 401, 401, 401]
    assert pages[0].text("h1") == "Overview"
    assert "engram console" in pages[1].text(ALERT)


def test_links_and_sign_ins_expire(team, new_console, admin, clock):
    link = new_link(team.owner)

    clock.advance(minutes=61)
    assert new_console().open(link).status == 401
    assert admin.open("/").path == "/"
    clock.advance(hours=11)
    assert admin.open("/").path == "/login"


def test_a_cookie_is_no_link_and_neither_is_a_key(team, server, new_console, admin):
    cookie, link = admin.http.cookies["engram_sign_in"], new_link(team.owner).partition("=")[2]
    other = new_console()

    assert other.open("/login", link=cookie).status == 401
    assert server.api(cookie).post("{ viewer { role } }").json()["data"] is None
    other.http.cookies["engram_sign_in"] = link
    assert other.open("/").path == "/login"


def test_revoking_the_key_ends_the_sign_in(team, admin):
    keys = team.owner.query("keys", "nodes { id principal { id } }")["nodes"]
    [key] = [key for key in keys if key["principal"]["id"] == team.admin.id]

    team.owner.mutate("keyRevoke", id=key["id"])

    assert admin.open("/").path == "/login"


def test_signing_out_ends_a_copy_of_the_cookie_too(new_console, admin):
    copy = new_console()
    copy.http.cookies = dict(admin.http.cookies)
    assert copy.open("/").path == "/"

    assert admin.open("/").press("Sign out").path == "/login"

    assert copy.open("/").path == "/login"


def test_a_form_that_outlived_its_sign_in_comes_back_as_typed(team, admin, clock):
    form = admin.open("/memories/new")
    clock.advance(hours=13)

    ended = form.press("Save", content="A long\r\nthought.", tags="ideas")
    assert ended.text(".typed .text") == "A long thought."
    back = ended.press("Sign in", signInKey="wrong").press("Sign in", signInKey=team.admin.key)
    assert team.admin.key not in back.response.text and team.owner.count() == 0
    back.press("Save")

    assert [(m["content"], m["tags"]) for m in team.owner.list()] == [
        ("A long\nthought.", ["ideas"])
    ]


@pytest.mark.parametrize("token", ["", "0" * 64, "é", "someone else's"])
def test_a_form_needs_the_token_of_its_own_sign_in(team, new_console, admin, token):
    if token == "someone else's":
        token = new_console(team.member).open("/memories").value(".account [name=csrf]")

    page = admin.open("/memories/new").press("Save", content="Forged.", csrf=token)

    assert page.status == 403
    assert team.owner.count() == 0


@pytest.mark.parametrize(
    "headers", [{"Sec-Fetch-Site": "same-site"}, {"Origin": "http://example.invalid"}]
)
def test_another_site_cant_post_the_sign_in_form(team, new_console, headers):
    response = new_console().http.post("/login", data={"key": team.owner.key}, headers=headers)
    assert response.status_code == 403


@pytest.mark.parametrize("path", ["/", "/login", "/memories/unknown"])
def test_every_answer_has_a_strict_policy_and_is_not_cached(admin, path):
    headers = admin.open(path).response.headers

    policy = headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert headers["cache-control"] == "no-store"


def test_a_sign_in_and_its_forms_work_on_another_server(team, new_console, admin, demo):
    form, other = admin.open("/memories/new"), new_console(url=demo.url)
    other.http.cookies = dict(admin.http.cookies)
    token = form.value(".account [name=csrf]")

    other.open("/memories/new").press("Save", content="Written elsewhere.", csrf=token)

    assert team.owner.count() == 1


def test_failed_sign_ins_of_every_kind_count_towards_the_limit(team, new_console, demo):
    console = new_console(url=demo.url)
    assert console.sign_in("engram_wrong").status == 401
    assert console.open("/login", link="wrong").status == 401

    limited = console.sign_in("engram_wrong")

    assert limited.status == 429
    assert int(limited.response.headers["retry-after"]) > 0
    assert console.sign_in(team.owner.key).status == 200


@pytest.mark.parametrize(
    ("kind", "body", "problem"),
    [
        ("application/x-www-form-urlencoded", b"a=" + b"%41" * 400_000, "bytes"),
        ("application/x-www-form-urlencoded", b"&" * 5_000, "fields"),
        ("multipart/form-data; boundary=b", b"\r\n" * 5_000, "boundary"),
        ("multipart/form-data; boundary=b", b"--b\r\n" * 100, "fields"),
    ],
    ids=["escapes", "separators", "preamble", "parts"],
)
def test_a_form_that_would_be_slow_to_parse_is_refused(new_console, team, kind, body, problem):
    console = new_console()
    console.sign_in(team.owner.key)

    response = console.http.post("/memories/new", content=body, headers={"Content-Type": kind})

    assert response.status_code in (400, 413)
    assert problem in response.text
