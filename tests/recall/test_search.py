from datetime import timedelta

import pytest

from benchmarks.harness import Client
from benchmarks.recall import quality
from engram.store.recall.search import depth_for
from tests.support.api import refused
from tests.support.server import running
from tests.support.waiting import wait_until

PARTS = "meaning keywords exact conversation speaker time graph standing"
NOTE = "Cached pages last an hour"


def write_all(api, texts, **fields):
    api.write_many([{"content": text, **fields} for text in texts])


@pytest.fixture(scope="module")
def library(server):
    """A workspace that tests only read."""
    api = server.new_team().owner
    write_all(api, [f"INC-{number}: checkout failed" for number in range(2000, 2060)])
    write_all(
        api,
        [
            "ERR_CONN_RESET came from idle sockets",
            "ERR_CONN_REFUSED came from the proxy",
            "App 5.8.11 crashed at launch",
            "App 5.8.1 drained batteries",
            "The /v2/orders route needs C++17",
            "发票每周五统一审核",
            "上海仓库的标签打印乱码",
            "請求書は金曜日に確認する",
            "会議室は月曜日に予約する",
            "Never run schema migrations on a Friday",
            "The spare laptop is in the cupboard",
            "Our office move went smoothly overall. " * 130 + "The spare key is under the gnome.",
        ],
    )
    return api


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("INC-2041", "INC-2041"),
        ("why did checkout fail in inc-2014?", "INC-2014"),
        ("ERR_CONN_RESET", "ERR_CONN_RESET"),
        ("5.8.11", "5.8.11"),
        ('/v2/orders (C++17 AND "', "/v2/orders"),
        ("发票", "发票"),
        ("发票什么时候审核？", "发票"),
        ("請求書", "請求書"),
        ("Where is the spare key?", "gnome"),
        ("Can I alter database tables just before the weekend?", "migrations"),
    ],
)
def test_what_is_found_first(library, query, words):
    assert words in library.recall(query)[0]


@pytest.mark.parametrize(
    "query",
    [
        *("*", "OR", "AND NOT", "the of a", "🙂", 'terms:* \\ "~^[{', "c# c++ && || !", "\u200b"),
        *("on 31 February 2026", "in 9999", "2025 years ago"),
        pytest.param(" ".join(f"w{number}x" for number in range(2000)), id="2,000 words"),
        pytest.param("x" * 20_000, id="one long word"),
    ],
)
def test_any_text_gets_results(library, query):
    assert len(library.recall(query)) == 10


@pytest.mark.parametrize(
    ("arguments", "field"),
    [({"query": " "}, "query"), ({"query": "x" * 20_001}, "query"), ({"limit": 101}, "limit")],
)
def test_refusals_name_the_argument(library, arguments, field):
    with refused("INVALID_INPUT", field):
        library.recall(**{"query": "x"} | arguments)


def test_each_score_is_the_sum_of_its_explanation(library):
    selection = f"hits {{ score explanation {{ {PARTS} }} }}"
    hits = library.query("recall", selection, query="INC-2041", limit=70)["hits"]
    assert len(hits) == 70
    assert [hit["explanation"]["exact"] > 0 for hit in hits[:2]] == [True, False]
    assert [sum(hit["explanation"].values()) for hit in hits] == pytest.approx(
        sorted((hit["score"] for hit in hits), reverse=True)
    )


@pytest.mark.parametrize(
    ("query", "low"), [("checkout errors", False), ("INC-7777", True), ("banana bread", True)]
)
def test_low_confidence(library, query, low):
    assert library.query("recall", "lowConfidence", query=query)["lowConfidence"] is low


def test_meaning_is_measured_from_the_cosine_of_unrelated_texts(library, new_settings):
    def meaning(api):
        found = api.query("recall", "hits { explanation { meaning } }", query="spare laptop")
        return found["hits"][0]["explanation"]["meaning"]

    with running(new_settings(unrelated_cosine=0.5)) as other:
        assert meaning(other.api(library.key)) == pytest.approx(2 * meaning(library) - 1)


def test_the_team_questions_are_answered(server, team):
    figures = quality.team(Client(server.url, team.owner.key), baselines=[])
    in_top_five, reciprocal_rank, superseded = (float(f.results["Engram"]) for f in figures)
    assert in_top_five >= 0.90
    assert reciprocal_rank >= 0.83
    assert superseded == 0


@pytest.fixture(scope="module")
def crowded(server):
    """One note, behind more and closer matches than the indexes are asked for."""
    team = server.new_team()
    crowd = [f"Cache expiry, note {number}" for number in range(depth_for(0) + 20)]
    write_all(team.owner, crowd, confidence=30, validFrom="2020-01-01T00:00:00Z")
    return team, team.admin.write(
        NOTE,
        memoryClass="RULE",
        kind="gotcha",
        weight="HIGH",
        source="DOCUMENT",
        tags=["web"],
        collection="procedural",
        scope={"type": "PRODUCT", "name": "site"},
        entities=[{"name": "Varnish"}],
        metadata={"ticket": "WEB-1"},
        externalId="web-1",
    )


@pytest.mark.parametrize("answering", ["server", "unindexed"])
def test_every_filter_holds_before_the_cut(crowded, request, answering):
    team, note = crowded
    api = request.getfixturevalue(answering).api(team.owner.key)
    filters = {
        "classes": ["RULE"],
        "kinds": ["gotcha"],
        "weights": ["HIGH"],
        "sources": ["DOCUMENT"],
        "tags": ["web"],
        "collection": "procedural",
        "scopes": [note["scope"]],
        "entity": note["entities"][0]["id"],
        "metadata": note["metadata"],
        "externalId": "web-1",
        "createdBy": team.admin.id,
        "createdAfter": note["createdAt"],
        "minConfidence": 50,
        "validAt": "2019-01-01T00:00:00Z",
    }
    found = {name: api.recall("cache expiry", filter={name: filters[name]}) for name in filters}
    assert found == {name: [NOTE] for name in filters}
    everything = filters | {"createdBefore": "2999-01-01T00:00:00Z"}
    assert api.recall("cache expiry in May 2025", filter=everything) == [NOTE]


def test_a_small_workspace_beside_a_crowded_one_gets_only_its_own(crowded, team):
    team.owner.write("Pages are kept for a day")
    assert team.owner.recall("cache expiry in Varnish") == ["Pages are kept for a day"]


def test_a_memory_is_found_by_an_entity_that_its_text_does_not_name(crowded):
    team, _ = crowded
    assert team.owner.recall("Varnish expiry")[0] == NOTE


def test_only_what_is_active_and_valid_is_recalled(team):
    api, about = team.owner, {"entities": [{"name": "Standup"}]}
    old = api.write("Standup is at 09:00", **about)
    api.write("Standup is at 10:30", supersedes=old["id"], **about)
    api.write("Standup is at noon", propose=True, **about)
    api.write("Standup is in the secret room", sensitive=True, **about)
    api.write("Standup was on Skype", validUntil="2020-01-01T00:00:00Z", **about)
    api.write("Standup will be on Mars", validFrom="2999-01-01T00:00:00Z", **about)
    api.change("memoryArchive", id=api.write("Standup is optional", **about)["id"])

    assert api.recall("When is standup?") == ["Standup is at 10:30"]
    assert api.recall("When is standup?", filter={"statuses": ["PROPOSED"]}) == []


def test_as_of_answers_from_what_was_held_then_as_it_read_then(team, clock):
    api, moments = team.owner, [clock().isoformat()]

    def step(result):
        moments.append(clock().isoformat())
        return result

    first = step(api.write("Standup is at 09:00", entities=[{"name": "Rituals"}]))
    step(api.update(first, content="Standup is at 09:15"))
    second = step(api.write("Standup is at 10:30", supersedes=first["id"], propose=True))
    step(api.approve(second))
    step(api.change("memoryArchive", id=second["id"]))

    times = [[], ["09:00"], ["09:15"], ["09:15"], ["10:30"], []]
    assert [[text[-5:] for text in api.recall("standup", asOf=at)] for at in moments] == times
    of_entity = {"entity": first["entities"][0]["id"]}
    assert api.recall("standup", asOf=moments[1], filter=of_entity) == ["Standup is at 09:00"]
    assert api.recall("standup", asOf=moments[1], filter={"kinds": ["other"]}) == []


def test_a_memory_without_a_keyword_is_found_by_meaning(team):
    team.owner.write("It is what it is")
    assert team.owner.recall("it is what it is") == ["It is what it is"]


def test_valid_at_compares_instants_across_time_zones(team):
    team.owner.write("The new tariff applies", validFrom="2026-03-01T01:00+05:30")
    assert team.owner.recall("tariff", validAt="2026-02-28T20:00Z") == ["The new tariff applies"]
    assert team.owner.recall("tariff", validAt="2026-02-28T19:00Z") == []


def test_two_hops_through_an_entity_that_is_only_named_in_the_text(team):
    api = team.owner
    api.write("Priya Raman maintains payments-api", entities=[{"name": "Priya Raman"}])
    api.write("Priya Raman lives in Bengaluru")
    write_all(api, ["Tomasz lives in Gdansk", "Invoices are paid monthly", "The API is versioned"])
    assert api.recall("Where does the maintainer of payments-api live?", limit=2) == [
        "Priya Raman maintains payments-api",
        "Priya Raman lives in Bengaluru",
    ]


def test_a_named_date_finds_a_memory_that_closer_matches_would_hide(crowded):
    team, _ = crowded
    dated = team.owner.write(
        "The CDN purge shortened how long copies are cached",
        occurredAt="2021-05-08T10:00:00Z",
        confidence=30,
        validFrom="2020-01-01T00:00:00Z",
    )
    assert team.owner.recall("What about the cache on 8 May 2021?")[0] == dated["content"]
    team.owner.mutate("memoryErase", id=dated["id"])


def test_standing_breaks_a_tie_but_does_not_bury_an_old_memory(team, clock):
    api = team.owner
    api.write("The VPN drops at noon", scope={"type": "USER", "name": "ana"})
    fact = api.write("The VPN drops at noon", memoryClass="FACT")
    api.write("The printer jams on thick paper")
    [hit, *_] = api.query("recall", "hits { memory { id } }", query="VPN trouble")["hits"]
    assert hit["memory"]["id"] == fact["id"]

    clock.offset = timedelta(days=1000)
    api.write("Paper is ordered monthly", memoryClass="FACT", weight="CRITICAL")
    assert api.recall("Why does printing get stuck?")[0] == "The printer jams on thick paper"


def test_accesses_are_counted_without_a_new_version(team):
    recalled, other = team.owner.write("Tags use semver"), team.owner.write("Lunch is at noon")
    for _ in range(3):
        team.viewer.recall("version tags", limit=1)

    wait_until(lambda: team.owner.get(recalled, "accessCount")["accessCount"] == 3, timeout=30)
    selection = "version lastAccessedAt"
    assert team.owner.get(recalled, selection)["version"] == 1
    assert team.owner.get(recalled, selection)["lastAccessedAt"] > recalled["createdAt"]
    assert team.owner.get(other, selection)["lastAccessedAt"] is None
