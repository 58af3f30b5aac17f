"""Batches that are too large for one transaction, and bodies that are too large to parse."""

import threading

import pytest

from engram.domain import limits
from engram.domain.memories.redaction import Redactor
from engram.store.learning import turns as stored_turns
from engram.store.memories import memories
from tests.support.api import refused

TEXTS = [f"Crate {number} " + "is heavy " * 10 for number in range(7)]


@pytest.fixture
def in_parts_of_two(monkeypatch):
    monkeypatch.setattr(limits, "TRANSACTION_CHARS", 2 * len(TEXTS[0]))


def commits(team):
    changes = team.owner.query("memoryChanges", "changes { at }", after="0")["changes"]
    return len({change["at"] for change in changes})


def test_each_item_of_a_batch_in_parts_gets_its_own_answer(team, in_parts_of_two):
    results = team.owner.write_many([{"content": text} for text in (*TEXTS, " ", TEXTS[0])])

    ids = [result["memory"] and result["memory"]["id"] for result in results]
    assert (len(set(ids[:7])), ids[7:], commits(team)) == (7, [None, ids[0]], 4)
    assert team.owner.verify()["problem"] is None


def test_a_facts_values_are_stored_in_parts_too(team, in_parts_of_two):
    team.owner.mutate("factSave", input={"concept": {"keyword": "crates"}, "values": TEXTS})

    assert team.owner.query("facts", "values", concept="crates") == [{"values": TEXTS}]
    assert commits(team) > 1


def test_turns_that_were_cut_off_between_parts_are_not_added_twice(
    team, in_parts_of_two, monkeypatch
):
    turns = [{"speaker": "Ana", "text": text} for text in TEXTS]
    link_turns, parts = stored_turns.link_turns, iter(range(2))

    async def failing(graph, ids):
        next(parts)
        await link_turns(graph, ids)

    with monkeypatch.context() as crash, refused("INTERNAL"):
        crash.setattr(stored_turns, "link_turns", failing)
        team.owner.mutate("conversationAppend", session="chat", turns=turns)
    assert team.owner.count() == 4
    for _ in range(2):
        team.owner.mutate("conversationAppend", session="chat", turns=turns)

    assert [memory["content"] for memory in team.owner.list()] == TEXTS[::-1]


def test_long_texts_are_redacted_and_analysed_off_the_event_loop(team, monkeypatch):
    threads = {}

    def watch(owner, name):
        original = getattr(owner, name)

        def watched(*arguments):
            threads.setdefault(name, set()).add(threading.current_thread().name[:10])
            return original(*arguments)

        monkeypatch.setattr(owner, name, watched)

    watch(Redactor, "clean")
    watch(memories, "index_terms")
    team.owner.write("港口" * (limits.CONTENT_CHARS // 2))

    assert threads == {"clean": {"long-texts"}, "index_terms": {"long-texts"}}


@pytest.mark.parametrize(
    "body",
    [b"[" + b"[]," * limits.MCP_JSON_MARKS + b"[]]", b" " * (limits.MCP_BODY_BYTES + 1)],
    ids=["values", "bytes"],
)
def test_an_mcp_body_is_refused_before_it_is_parsed(team, body):
    response = team.owner.http.post("/mcp", content=body, headers=team.owner.headers)

    assert (response.status_code, response.json()["code"]) == (413, "LIMIT_EXCEEDED")
