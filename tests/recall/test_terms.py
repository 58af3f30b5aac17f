import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.recall.languages import Language, guess
from engram.domain.recall.terms import (
    MAX_TERM_LENGTH,
    analyse,
    index_terms,
    with_grams,
    workspace_token,
)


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
def test_stored_terms_are_parted_by_single_spaces_and_hold_no_syntax(text):
    terms = index_terms(text).split()
    assert " ".join(terms) == index_terms(text)
    assert all(len(term) <= MAX_TERM_LENGTH and not set(term) & set('"\\') for term in terms)


def test_workspace_tokens_are_single_terms_that_differ():
    tokens = {workspace_token(id) for id in ("ops_1", "ops-1", "ops_10", "ops 1*")}
    assert len(tokens) == 4
    assert all(token.isalnum() for token in tokens)


@pytest.mark.parametrize(
    "text",
    [
        "Accounting checks and approves incoming invoices every Friday.",
        "José lives near Zürich",
        "Kim owns billing",
        "MIT licence only",
        "See docs/de/index.md",
        "Run az login, then vi app.ini",
        "We've moved the café to Los Angeles",
    ],
)
def test_english_has_the_terms_of_its_words_and_no_more(text):
    assert guess(text).language is not Language.OTHER
    assert index_terms(text).split() == analyse(text)


@pytest.mark.parametrize(
    "text",
    [
        "Wo liegt der Schlüssel?",
        "Les factures sont payées le vendredi",
        "Faktury są płacone w piątki",
        "Tagihan harus dibayar setiap Jumat",
        "Τα τιμολόγια πληρώνονται την Παρασκευή",
        "החשבוניות משולמות ביום שישי",
        "ใบแจ้งหนี้จ่ายทุกวันศุกร์",
        "kubectl rollout restart 之前先通知",
        "Перезапусти payments-api через kubectl",
    ],
)
def test_other_languages_are_noticed(text):
    assert guess(text).language is Language.OTHER


@pytest.mark.parametrize("text", ["Где лежат счета?", "发票每周审核", "Where are the invoices?"])
def test_older_terms_gain_their_grams_once(text):
    renewed = with_grams(" ".join(analyse(text)))
    assert set(index_terms(text).split()) - {"~"} <= set(renewed.split())
    assert with_grams(renewed) == renewed
