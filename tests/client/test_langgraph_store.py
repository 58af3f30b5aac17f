import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from typing import TypedDict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore, GetOp, PutOp
from langgraph.store.memory import InMemoryStore

from engram.client.langgraph import EngramStore, expiry
from engram.client.langgraph.matching import has_fields

ANN, BOB = ("users", "ann", "notes"), ("users", "bob", "notes")
ITEMS = [
    (ANN, "food", {"text": "Loves pizza", "stars": 5, "meta": {"source": "chat", "tags": ["a"]}}),
    (ANN, "Food", {"text": "Loves pizza", "stars": 5, "meta": {"source": "chat", "tags": ["a"]}}),
    (ANN, "work", {"text": "Repairs bicycles", "stars": 2.5, "snake_case": None}),
    (BOB, "food", {"text": "loves  PIZZA", "stars": 1}),
    (("users", "anna"), "k/1", {"stars": 0, "key": "k", "namespace": "n", "value.x": "日本語"}),
    (("docs",), "long", {"text": "a" + " " * 25_000 + "z", "stars": 3}),
]


@pytest.fixture
def store(agent):
    return EngramStore(agent)


def plain(items):
    return {(item.namespace, item.key): item.value for item in items if item}


def observations(store):
    filters = [
        {"text": "Loves pizza"},
        {"stars": 5.0},
        {"stars": {"$gt": 1, "$lte": 3}},
        {"text": {"$ne": "Loves pizza"}},
        {"meta": {"tags": ["a"]}},
        {"snake_case": None},
    ]
    listings = [
        {},
        {"prefix": ("users", "*", "notes")},
        {"suffix": ("notes",), "max_depth": 2},
        {"limit": 2, "offset": 1},
    ]
    return [
        plain(store.get(namespace, key) for namespace, key, _ in ITEMS),
        *(plain(store.search(prefix)) for prefix in [(), ("users",), ("users", "ann"), ("use",)]),
        *(plain(store.search(("users",), filter=filter)) for filter in filters),
        plain(item for offset in (0, 2, 4) for item in store.search((), limit=2, offset=offset)),
        *(store.list_namespaces(**listing) for listing in listings),
    ]


def test_it_answers_as_langgraphs_own_store_does(store):
    steps = [
        lambda it: [it.put(*item) for item in ITEMS],
        lambda it: it.put(ANN, "food", {"stars": 4}),
        lambda it: [it.delete(ANN, key) for key in ("work", "work", "never there")],
        lambda it: it.put(*ITEMS[2]),
        lambda it: it.batch([PutOp(BOB, "food", None), PutOp(BOB, "food", {"stars": 9})]),
    ]
    reference = InMemoryStore()

    for step in steps:
        step(store), step(reference)
        assert observations(store) == observations(reference)
    for it in (store, reference):
        assert it.batch([PutOp(BOB, "new", {}), GetOp(BOB, "new")]) == [None, None]
        assert it.get(BOB, "new").value == {}


scalars = st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(["a", "b"])
names = st.sampled_from(["x", "y"])
values = st.recursive(scalars, lambda it: st.lists(it, max_size=2) | st.dictionaries(names, it))
conditions = values | st.dictionaries(st.sampled_from(["$eq", "$ne"]), values)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(names, values), st.dictionaries(names, conditions))
def test_filters_mean_what_they_mean_to_langgraph(value, filter):
    reference = InMemoryStore()
    reference.put(ANN, "key", value)

    assert has_fields(value, filter) == bool(reference.search(ANN, filter=filter))


def test_search_ranks_by_meaning_within_the_namespace(store):
    store.put(ANN, "food", {"text": "Loves pizza", "stars": 5})
    store.put(ANN, "work", {"text": "Repairs bicycles", "stars": 2})
    store.put(ANN, "hidden", {"text": "Eats pasta for dinner"}, index=False)
    store.put(BOB, "food", {"text": "Eats soup for dinner"})

    found = store.search(ANN, query="What do they like to eat?")
    filtered = store.search(ANN, query="pizza", filter={"stars": {"$lt": 3}}, limit=1)

    assert [item.key for item in found] == ["food", "work", "hidden"]
    assert found[0].score > 0
    assert found[2].score is None
    assert [item.key for item in filtered] == ["work"]


@pytest.mark.parametrize(
    ("value", "condition", "fits"),
    [
        ("2026-01-01T09:00:00Z", {"$gte": "2026-01-01", "$lt": "2026-01-02"}, True),
        ("2025-12-31", {"$gte": "2026-01-01"}, False),
        ("2026-03-01", {"$gt": "2026"}, True),
        ("2026-03-01", {"$gt": date(2026, 2, 1)}, True),
        ("2026-03-01T08:00:00Z", {"$lt": datetime(2026, 3, 1, 9, tzinfo=UTC)}, True),
        ("pear", {"$lte": "apple"}, False),
        (10, {"$gt": "9"}, True),
        ("10", {"$gt": 9}, True),
        ("many", {"$gt": 9}, False),
        (3000, {"$gte": "2026-01-01"}, False),
        (None, {"$lt": "2026-01-01"}, False),
    ],
)
def test_numbers_are_ordered_as_numbers_and_other_texts_as_texts(value, condition, fits):
    assert has_fields({"x": value}, {"x": condition}) is fits


def test_any_message_can_be_a_query(store):
    store.put(ANN, "food", {"text": "Loves pizza", "on": "2026-02-01"})
    store.put(ANN, "work", {"text": "Repairs bicycles", "on": "2025-02-01"})
    pasted = " " * 25_000 + "pizza\0\ud83c" * 5_000

    assert [item.score for item in store.search(ANN, query=" \n\u3000")] == [None, None]
    assert [item.key for item in store.search(ANN, query=pasted)] == ["food", "work"]
    assert [it.key for it in store.search(ANN, filter={"on": {"$gte": "2026-01-01"}})] == ["food"]


@pytest.fixture
def wait(clock, monkeypatch):
    monkeypatch.setattr(expiry, "now", clock)
    return lambda minutes: clock.advance(minutes=minutes)


def test_an_expired_item_is_gone_from_every_read_until_it_is_put_again(store, wait):
    store.put(ANN, "food", {"text": "Loves pizza"}, ttl=10)
    store.put(BOB, "food", {"text": "Loves soup"}, ttl=10)
    store.put(BOB, "food", {"text": "Loves soup"})

    wait(11)

    assert store.get(ANN, "food") is None
    for query in (None, "pizza"):
        assert [item.namespace for item in store.search((), query=query)] == [BOB]
    assert store.list_namespaces() == [BOB]
    store.put(ANN, "food", {"text": "Loves pizza"}, ttl=10)
    assert store.get(ANN, "food").value == {"text": "Loves pizza"}


def test_a_read_starts_the_time_to_live_anew_unless_told_not_to(agent, wait):
    store = EngramStore(agent, ttl={"default_ttl": 10})
    for key in ("got", "found", "peeked at", "unread"):
        store.put(ANN, key, {"name": key})

    wait(8)
    got = store.get(ANN, "got")
    store.search(ANN, filter={"name": "found"})
    store.get(ANN, "peeked at", refresh_ttl=False)
    wait(8)

    assert {item.key for item in store.search(ANN, refresh_ttl=False)} == {"got", "found"}
    assert store.get(ANN, "got", refresh_ttl=False) == got
    wait(4)
    assert store.search(ANN) == []


def test_reads_in_quick_succession_add_one_revision(store, agent):
    store.put(ANN, "key", {"n": 1}, ttl=60)

    for _ in range(3):
        store.get(ANN, "key")

    [memory] = agent.memories()
    assert memory.version == 2
    assert timedelta(minutes=60) < memory.valid_until - memory.created_at < timedelta(minutes=67)


@pytest.mark.parametrize("author", ["agent", "owner"])
def test_a_key_that_may_not_extend_a_life_still_reads(store, team, owner, author, request):
    EngramStore(request.getfixturevalue(author)).put(ANN, "key", {"n": 1}, ttl=60)
    team.set_policy(holdAgentWrites=True)

    with pytest.warns(UserWarning, match="doesn't extend its life") as warned:
        assert [store.get(ANN, "key").value for _ in range(2)] == [{"n": 1}] * 2

    assert len(warned) == 1
    assert owner.count(statuses=["PROPOSED"]) == 0


def test_only_the_chosen_fields_are_searched(agent):
    EngramStore(agent, fields=["about.text"]).put(ANN, "k", {"about": {"text": "Tea"}, "n": "x"})

    assert [memory.content for memory in agent.memories()] == ["Tea"]


def test_writers_that_race_for_a_key_leave_one_item(store, agent):
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda n: store.put(ANN, "key", {"n": n}), range(6)))

    assert agent.count() == 1


def test_a_held_write_warns_and_shows_once_it_is_approved(store, team, owner):
    team.set_policy(holdAgentWrites=True)

    for n, before in enumerate([None, {"n": 0}]):
        with pytest.warns(UserWarning, match="review"):
            store.put(ANN, "key", {"n": n})
        assert plain([store.get(ANN, "key")]).get((ANN, "key")) == before
        [proposal] = owner.memories(statuses=["PROPOSED"])
        owner.approve(proposal.id, proposal.version)
        assert store.get(ANN, "key").value == {"n": n}


def test_one_users_items_stay_out_of_everyones_context(store, agent):
    store.put(ANN, "food", {"text": "Loves pizza"})

    assert "pizza" not in agent.context("Who loves pizza?").text


def test_it_serves_a_compiled_graph(store):
    class State(TypedDict, total=False):
        said: str
        known: list[str]

    def listen(state: State, *, store: BaseStore):
        store.put(ANN, state["said"], {"text": state["said"]})

    async def think(state: State, *, store: BaseStore):
        return {"known": [it.value["text"] for it in await store.asearch(ANN, query="food")]}

    builder = StateGraph(State).add_sequence([listen, think]).add_edge(START, "listen")
    graph = builder.compile(store=store)

    asyncio.run(graph.ainvoke({"said": "I love pizza"}))
    final = asyncio.run(graph.ainvoke({"said": "I drive a bus"}))

    assert final["known"] == ["I love pizza", "I drive a bus"]
