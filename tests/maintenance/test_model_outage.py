"""Recall and context while the embedding server hangs or fails."""

import pytest

from engram import Engram
from engram.domain.recall.compact import DEGRADED
from tests.support.api import refused
from tests.support.model_server import SILENCE, fails

QUESTION = "When does the evening ferry leave the harbour?"


@pytest.fixture
def owner(installation, use_remote_model, monkeypatch):
    use_remote_model("embed")
    monkeypatch.setenv("ENGRAM_EMBEDDING_RETRIES", "2")
    monkeypatch.setenv("ENGRAM_EMBEDDING_TIMEOUT", "4")
    with installation.serving() as owner:
        owner.write("Never sail at night.", memoryClass="RULE", enforcement=90)
        owner.write("Prefer short knots.", memoryClass="RULE")
        owner.write_many([{"content": "The ferry leaves at six."}, {"content": "Tugs are slow."}])
        yield owner


@pytest.mark.parametrize("failure", [SILENCE, fails(401)], ids=["hung", "refusing"])
def test_rules_and_keyword_hits_still_come_and_are_marked(owner, model_server, failure):
    with Engram(owner.url, owner.key) as engram:
        model_server.script(*[failure] * 3)
        recalled, context = engram.recall(QUESTION), engram.context(QUESTION, format="COMPACT")
        with refused("MODEL_UNAVAILABLE"):
            owner.write("Not stored.")
        assert len(model_server.requests) == 3

        hits = [(hit.memory.content, hit.relevant) for hit in recalled]
        assert (hits, recalled.degraded) == ([("The ferry leaves at six.", True)], True)
        assert (context.degraded, context.text.splitlines()[0]) == (True, DEGRADED)
        for text in ("Never sail at night.", "Prefer short knots.", "The ferry leaves at six."):
            assert text in context.text
        assert not engram.recall(QUESTION).degraded
        assert not engram.context(QUESTION).degraded


def test_the_notice_displaces_no_rule_and_any_query_is_answered(owner, model_server):
    model_server.script(*[fails(401)] * 9)
    roomy = owner.query("context", "text tokens", query="?")
    budget = roomy["tokens"] - 5
    tight = owner.query("context", "text omittedRules degraded", query="?", tokenBudget=budget)

    assert (tight["omittedRules"], tight["degraded"]) == (0, True)
    assert roomy["text"] == f"{DEGRADED}\n{tight['text']}"
    assert owner.recall("the ferry today") == ["The ferry leaves at six."]
    assert owner.recall("ferry", asOf="2100-01-01T00:00:00Z") == ["The ferry leaves at six."]
