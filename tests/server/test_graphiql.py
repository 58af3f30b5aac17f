"""GraphiQL, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium

EXPECTED = {
    "WhoAmI": '"kind": "USER"',
    "Write": '"status": "ACTIVE"',
    "Recall": "Deploys are frozen",
    "Newest": '"totalCount": 1',
    "Follow": '"kind": "CREATED"',
}


@pytest.fixture
def page():
    with chromium() as browser:
        yield browser.new_page()


def test_every_example_works_and_nothing_is_fetched_from_elsewhere(page, team):
    requested, problems = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda said: said.type == "error" and problems.append(said.text))
    page.on("pageerror", problems.append)

    page.goto(f"{team.owner.url}/graphql")
    page.get_by_label("Key", exact=True).fill(team.owner.key)
    for example, answer in EXPECTED.items():
        page.get_by_role("button", name="Execute query").click()
        expect(page.get_by_role("menuitem")).to_have_text(list(EXPECTED))
        page.get_by_role("menuitem", name=example).click()
        expect(page.get_by_label("Result Window")).to_contain_text(answer, timeout=60_000)

    assert problems == []
    assert [url for url in requested if not url.startswith((team.owner.url, "data:"))] == []
    assert team.owner.key not in page.evaluate("JSON.stringify(localStorage)")
