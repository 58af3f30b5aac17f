import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.recall.terms import MAX_TERM_LENGTH, analyse, index_terms, workspace_token


@pytest.mark.parametrize(
    ("asked", "stored"),
    [
        ("cafe", "Meet at the Café"),
        ("retry", "call retry_with_backoff"),
        ("payments", "payments.api is down"),
        ("payments-api", "payments.api is down"),
        ("config map", "A ConfigMap changed"),
        ("What did she buy?", "I bought two"),
        ("children", "one child"),
        ("发票", "发票每周五统一审核"),
        ("請求書", "請求書は金曜日に確認する"),
        ("ＯＰＳ－４８２１", "OPS-4821"),
        ("Łódź", "lodz"),
    ],
)
def test_a_query_has_only_terms_of_the_text_that_it_should_find(asked, stored):
    assert analyse(asked)
    assert set(analyse(asked)) <= set(analyse(stored))


@pytest.mark.parametrize(
    ("one", "other"),
    [("OPS-4821", "OPS-4822"), ("5.8.11", "5.8.1"), ("C++", "C#"), ("win", "we won't go")],
)
def test_look_alikes_differ(one, other):
    assert analyse(one)[0] not in analyse(other)


def test_stop_words_and_punctuation_give_no_terms():
    assert analyse('What is it? ("the" AND *) 🙂') == []


@settings(derandomize=True)
@given(st.text())
def test_the_index_splits_stored_terms_back_into_the_same_terms(text):
    terms = analyse(text)
    assert index_terms(text).split() == terms
    assert all(len(term) <= MAX_TERM_LENGTH and not set(term) & set('"\\') for term in terms)


def test_workspace_tokens_are_single_terms_that_differ():
    tokens = {workspace_token(id) for id in ("ops_1", "ops-1", "ops_10", "ops 1*")}
    assert len(tokens) == 4
    assert all(token.isalnum() for token in tokens)
