import pytest

from tests.support.api import refused


@pytest.fixture(scope="module")
def shelf(server):
    """A team with a plain memory, and one that differs from it in every field."""
    team = server.new_team()
    plain = team.owner.write("Plain.", confidence=30, validUntil="2026-02-01T00:00:00Z")
    special = team.admin.write(
        "Special.",
        memoryClass="RULE",
        kind="Gotcha",
        weight="HIGH",
        source="DOCUMENT",
        tags=["billing", "eu"],
        collection="procedural",
        scope={"type": "USER", "name": "u-17"},
        entities=[{"name": "Billing"}],
        externalId="fin-12",
        validFrom="2026-03-01T01:00:00+05:30",
        metadata={"ticket": "FIN-12", "nested": {"b": 1, "a": [None]}},
    )
    return team, plain, special


@pytest.mark.parametrize(
    "filter",
    [
        {"classes": ["RULE", "FACT"]},
        {"kinds": ["gotcha"]},
        {"weights": ["HIGH"]},
        {"sources": ["DOCUMENT"]},
        {"tags": ["eu", "billing"]},
        {"collection": "procedural"},
        {"scopes": [{"type": "USER", "name": "u-17"}]},
        {"externalId": "fin-12"},
        {"minConfidence": 40},
        {"metadata": {"ticket": "FIN-12"}},
        {"metadata": {"nested": {"a": [None], "b": 1}}},
        {"validAt": "2026-02-28T20:00:00Z"},
        {"validAt": "2026-02-28T20:00:00"},
    ],
    ids=str,
)
def test_a_filter_lists_and_counts_what_matches(shelf, filter):
    team, _, special = shelf

    assert [memory["id"] for memory in team.viewer.list(**filter)] == [special["id"]]
    assert team.viewer.count(**filter) == 1


@pytest.mark.parametrize(
    "filter",
    [
        {"statuses": ["PROPOSED", "ARCHIVED"]},
        {"tags": ["billing", "us"]},
        {"metadata": {"ticket": "FIN-13"}},
        {"entity": "ent_1"},
        {"validAt": "2026-02-28T19:00:00Z"},
    ],
    ids=str,
)
def test_a_filter_that_nothing_meets(shelf, filter):
    assert shelf[0].viewer.list(**filter) == []


def test_filters_by_author_entity_and_time(shelf):
    team, plain, special = shelf

    assert team.viewer.list(createdBy=team.admin.id) == [special]
    assert team.viewer.list(entity=special["entities"][0]["id"]) == [special]
    assert team.viewer.list(createdAfter=special["createdAt"]) == [special]
    assert team.viewer.list(createdBefore=special["createdAt"]) == [plain]


def test_pages_miss_and_repeat_nothing_while_others_write(team):
    contents = [f"Note {number}" for number in range(7)]
    team.owner.write_many([{"content": content} for content in contents])
    seen, info = [], {"hasNextPage": True, "endCursor": None}

    while info["hasNextPage"]:
        selection = "nodes { content } pageInfo { hasNextPage endCursor }"
        page = team.owner.query("memories", selection, first=3, after=info["endCursor"])
        seen += [memory["content"] for memory in page["nodes"]]
        info = page["pageInfo"]
        team.owner.write(f"Newer than {len(seen)}")

    assert seen == contents[::-1]


@pytest.mark.parametrize(
    "arguments", [{"first": -1}, {"first": 501}, {"after": "nonsense"}, {"after": "WzFd"}]
)
def test_a_bad_page_is_refused(shelf, arguments):
    with refused("INVALID_INPUT", *arguments):
        shelf[0].viewer.query("memories", "totalCount", **arguments)
