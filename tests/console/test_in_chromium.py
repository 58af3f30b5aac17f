"""The main flows and the accessibility checks, in a real browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.support.tls_proxy import tls_proxy

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """It fails the test on a script error, a breach of the content policy or an outside request."""
    problems = []
    with browser.new_context(ignore_https_errors=True) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda m: "Content Security" in m.text and problems.append(m.text))
        page.on("request", lambda r: "//127.0.0.1:" not in r.url and problems.append(r.url))
        yield page
    assert problems == []


def follow_link(page, api, then="/"):
    page.goto(f"{api.url}{api.mutate('signInLinkCreate', 'path')['path']}&next={then}")


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def expect_notice(page, text):
    expect(page.get_by_role("main").get_by_role("status")).to_contain_text(text)
    page.wait_for_load_state()


def test_a_review_by_keyboard_alone(page, team):
    texts = ["Bulk one.", "Bulk two.", "To reject.", "To edit.", "To approve."]
    proposals = [team.agent.write(text, propose=True) for text in texts]
    keyboard = page.keyboard
    page.goto(f"{team.admin.url}/login?next=/review")
    expect(page.get_by_label("Your key")).to_be_focused()
    keyboard.type(f"{team.admin.key}\n")
    expect(page.locator(".count")).to_have_text("5")
    page.wait_for_load_state()

    keyboard.type("jjka")
    expect_notice(page, "Approved 1 proposal.")
    keyboard.press("e")
    expect(page.locator("details[open] textarea")).to_be_focused()
    keyboard.press("ControlOrMeta+a")
    keyboard.type("Edited, jar and axe.")
    for key in ("Tab", "Enter"):
        keyboard.press(key)
    expect_notice(page, "Edited and approved 1 proposal.")
    keyboard.press("r")
    expect(page.locator("details[open]").get_by_label("Reason")).to_be_focused()
    keyboard.type("Wrong.\n")
    expect_notice(page, "Rejected 1 proposal.")
    keyboard.type("xjx")
    page.locator(".proposal [type=checkbox]").first.press("Enter")  # It must decide nothing.
    keyboard.press("Shift+A")
    expect_notice(page, "Approved 2 proposals.")

    decided = [team.owner.get(proposal) for proposal in proposals]
    assert [(m["content"], m["rejectionReason"] or m["status"]) for m in decided] == [
        ("Bulk one.", "ACTIVE"),
        ("Bulk two.", "ACTIVE"),
        ("To reject.", "Wrong."),
        ("Edited, jar and axe.", "ACTIVE"),
        ("To approve.", "ACTIVE"),
    ]


def test_a_letter_beside_an_open_form_decides_nothing_and_ticks_and_place_are_kept(page, team):
    team.agent.write_many([{"content": f"Number {n}.", "propose": True} for n in range(4)])
    follow_link(page, team.admin, "/review")
    card = {n: page.locator(".proposal", has_text=f"Number {n}.") for n in range(4)}
    card[0].get_by_label("Select").check()

    card[2].get_by_text("Reject", exact=True).click()
    card[2].locator("details[open] .hint").click()
    page.keyboard.press("a")
    card[2].locator(".proposed > .text").click(position={"x": 5, "y": 5})
    page.keyboard.press("a")
    team.agent.write("A newcomer.", propose=True)
    card[2].get_by_role("button", name="Reject it").click()

    expect_notice(page, "Rejected 1 proposal.")
    expect(card[0].get_by_label("Select")).to_be_checked()
    expect(card[1]).to_be_focused()
    assert team.owner.count() == 0


def test_signing_in_behind_a_tls_proxy_in_front_of_two_servers(page, team, server, demo, tmp_path):
    with tls_proxy(tmp_path, server.url, demo.url) as url:
        page.goto(f"{url}/memories/new")
        page.get_by_label("Your key").fill(team.admin.key)
        click(page, "Sign in")
        page.get_by_label("Text").fill("Written over TLS.")
        click(page, "Save")

        expect_notice(page, "Saved.")
        assert page.url.startswith(f"{url}/memories/mem_")
        [cookie] = page.context.cookies()
        assert (cookie["secure"], cookie["httpOnly"]) == (True, True)
        click(page, "Sign out")
        expect(page.get_by_label("Your key")).to_be_visible()
        page.context.add_cookies([cookie])
        for _ in ("one server", "the other"):
            assert page.request.get(f"{url}/memories", max_redirects=0).status == 303


def test_all_proposals_are_rejected_at_once(page, team):
    team.agent.write_many([{"content": text, "propose": True} for text in ("One.", "Two.")])
    follow_link(page, team.admin, "/review")

    page.get_by_label("All", exact=True).check()
    page.get_by_text("Reject selected").click()
    page.locator("#selected").get_by_label("Reason").fill("Noise.")
    page.keyboard.press("Enter")

    expect_notice(page, "Rejected 2 proposals.")
    assert team.owner.count(statuses=["REJECTED"]) == 2


def test_all_unused_memories_are_archived_at_once(page, team):
    team.agent.write_many([{"content": text} for text in ("Tugs are slow.", "The gate is red.")])
    follow_link(page, team.admin)
    page.locator(".figure", has_text="Never used").click()
    page.wait_for_url("**/never-used")

    page.get_by_label("All", exact=True).check()
    page.keyboard.press("Enter")  # It must confirm nothing.
    page.get_by_text("Archive selected").click()
    click(page, "Archive them")

    expect_notice(page, "Archived 2 memories.")
    assert team.owner.count(statuses=["ARCHIVED"], classes=["OBSERVATION"]) == 2


def test_a_memory_is_written_found_confirmed_and_erased(page, team):
    text = "<script>alert(1)</script> Invoices go out on Fridays."
    follow_link(page, team.admin)
    click(page, "Memories", "link")
    click(page, "New memory", "link")
    page.get_by_label("Text").fill(text)
    page.get_by_label("Entities").fill("Billing, Finance")
    click(page, "Save")

    click(page, "Billing", "link")
    page.locator(".neighbourhood a").click()
    expect(page.locator("h1")).to_have_text("Finance")

    click(page, "Memories", "link")
    page.get_by_label("Search by meaning").fill("When are bills sent?")
    click(page, "Search")
    page.wait_for_url("**/memories?q=*")
    click(page, text, "link")
    page.get_by_text("Confirm as FACT").click()
    click(page, "Confirm")
    expect_notice(page, "It is now a FACT.")

    page.get_by_text("Erase", exact=True).click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Erase for good")).to_be_hidden()
    page.keyboard.press("Enter")
    click(page, "Erase for good")
    expect(page.get_by_text("No memories yet")).to_be_visible()


def test_a_file_is_imported_and_the_workspace_downloaded(page, team):
    notes = {"name": "AGENTS.md", "mimeType": "text/plain", "buffer": b"# Git\n- Never force-push."}
    follow_link(page, team.admin)
    click(page, "Import and export", "link")

    page.get_by_label("File", exact=True).set_input_files(notes)
    click(page, "Import")
    expect_notice(page, "Imported 1 memory")
    with page.expect_download() as download:
        click(page, "Download")

    assert "Never force-push." in download.value.path().read_text()


def demo_paths(owner):
    def id_of(found, key, start):
        return next(item["id"] for item in found if item[key].startswith(start))

    memory = id_of(owner.list(), "content", "Database migrations")
    entity = id_of(owner.query("entities", "nodes { id name }")["nodes"], "name", "Checkout")
    members = [member["principal"] for member in owner.query("members", "principal { id name }")]
    return [
        *("/", "/overview/never-used", "/overview/questions"),
        *("/review", "/review/pairs", "/review/candidates", "/memories", "/memories?from=soon"),
        *("/memories/new", f"/memories/{memory}", "/memories/unknown", "/entities"),
        *(
            f"/entities/{entity}",
            f"/entities/{entity}/erase",
            "/recall?q=deploy",
            "/audit",
            "/transfer",
            "/login",
        ),
        f"/undo?principal={id_of(members, 'name', 'Deploy')}&since=2000-01-01T00:00",
        *("/settings/members", "/settings/keys", "/settings/policy", "/settings/workspaces"),
    ]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_page_passes_axe_and_fits_the_screen(page, demo, scheme, width):
    owner = demo.api(demo.credentials.demo_key)
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    follow_link(page, owner)

    findings = []
    for path in demo_paths(owner):
        page.goto(demo.url + path)
        if page.locator(".popup").count():
            page.locator(".popup > summary").last.click()
        violations = Axe().run(page).response["violations"]
        findings += [(path, v["id"], v["nodes"][0]["html"]) for v in violations]
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            findings.append((path, "scrolls sideways"))

    assert findings == []
