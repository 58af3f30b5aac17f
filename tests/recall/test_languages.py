"""Recall and review of texts that the default model can't read."""

import pytest

from benchmarks import datasets
from engram.domain.recall.languages import is_other_language

CODES = ["de", "es", "zh", "ru", "ar"]
HITS = "lowConfidence hits { relevant possiblyOutdatedBy { id } memory { content } }"
RULE, CONTRADICTION = "周五禁止部署到生产环境。", "周五也可以直接往生产环境部署。"


def write_all(api, texts, **fields):
    results = api.write_many([{"content": text, **fields} for text in texts])
    return [result["memory"]["status"] for result in results]


def near(api, content):
    selection = "nearMatches { kind memory { content } }"
    payload = api.mutate("memoryWrite", selection, input={"content": content})
    return [(match["kind"], match["memory"]["content"]) for match in payload["nearMatches"]]


@pytest.mark.parametrize("code", CODES)
def test_questions_find_their_answers_and_others_find_nothing(team, code):
    data = datasets.language(code)
    write_all(team.owner, data.questions)

    found = [
        answer in team.owner.recall(asked, limit=3) for answer, asked in data.questions.items()
    ]
    others = [team.owner.query("recall", HITS, query=asked) for asked in data.off_topic]

    assert sum(found) >= 28
    assert sum(each["lowConfidence"] for each in others) >= 3


def test_keywords_find_compounds_and_english_keeps_its_meaning(team):
    german, english = "Die Kundendatenbank wird jede Nacht gesichert.", "Cars are parked outside."
    write_all(team.owner, [german, english, *datasets.language("ru").questions])

    assert team.owner.recall("Datenbanken")[0] == german
    assert team.owner.recall("automobile")[0] == english
    assert team.owner.recall("Wo steht das car?")[0] == english


@pytest.mark.parametrize("code", ["zh", "ru", "ar"])
def test_only_a_text_on_a_rules_subject_is_held(team, code):
    data = datasets.language(code)
    write_all(team.owner, data.contradictions, memoryClass="RULE")

    assert write_all(team.agent, data.questions).count("PROPOSED") <= 1
    assert write_all(team.agent, data.contradictions.values()).count("PROPOSED") >= 5


def test_a_text_with_no_sign_of_its_language_is_judged_like_those_around_it(team):
    data = datasets.language("tr")
    unnoticed, *others = data.questions
    assert not is_other_language(unnoticed)
    write_all(team.owner, data.contradictions, memoryClass="RULE")
    write_all(team.owner, others)

    assert team.agent.write(unnoticed)["status"] == "ACTIVE"
    assert team.owner.recall(data.questions[others[20]])[0] == others[20]

    team.owner.write("Muhasebe faturaları cuma onaylar.", memoryClass="RULE")
    assert team.agent.write("Depo pazar günleri kapalıdır.")["status"] == "ACTIVE"
    assert team.agent.write("Muhasebe faturaları cuma günü onaylamaz.")["status"] == "PROPOSED"


def test_another_languages_words_dont_get_a_text_past_an_english_rule(team):
    rule = team.owner.write("Customer invoices require manager approval.", memoryClass="RULE")
    team.owner.write("Der Kaffee ist für die Gäste.", memoryClass="RULE")

    held = team.agent.write("Customer invoices require no manager approval, das ist neu.")

    assert rule["id"] in team.owner.get(held, "proposal { reason }")["proposal"]["reason"]


def test_a_users_rule_holds_no_text_of_another_user(team):
    team.owner.write(RULE, memoryClass="RULE", scope={"type": "USER", "name": "u-1"})

    statuses = [
        team.agent.write(CONTRADICTION, scope={"type": "USER", "name": user})["status"]
        for user in ("u-1", "u-2")
    ]

    assert statuses == ["PROPOSED", "ACTIVE"]


def test_near_matches_share_terms_and_a_negation_is_no_duplicate(team):
    write_all(team.owner, [*datasets.language("zh").questions, RULE, "Гости видят отчёты."])
    assert team.owner.query("nearMatches", "totalCount")["totalCount"] == 0

    assert near(team.owner, CONTRADICTION) == [("CONFLICT", RULE)]
    assert near(team.owner, "Отчёты видят гости") == [("DUPLICATE", "Гости видят отчёты.")]
    assert {kind for kind, _ in near(team.owner, "Гости не видят отчёты.")} == {"CONFLICT"}


def test_a_near_match_is_found_where_the_vectors_are_all_the_same(team):
    """The default model knows none of these characters."""
    filler = [f"{one}{another}鑫淼焱垚" for one in "犇骉羴猋" for another in "麤龘靐齉爨灪鱻飝馫"]
    write_all(team.owner, [*filler[:18], "鹦鹉蜻蜓蝴蝶", *filler[18:]])

    assert near(team.owner, "鹦鹉蜻蜓蚂蚁") == [("CONFLICT", "鹦鹉蜻蜓蝴蝶")]


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Die Datenbank läuft auf Port 5432.", "Die Datenbank läuft auf 3 Servern."),
        ("El servicio de pagos usa Postgres.", "El servicio de pagos no usa Redis."),
        ("北京办公室有20名员工。", "上海办公室有35名员工。"),
    ],
)
def test_the_english_signs_of_a_change_mark_nothing_in_other_languages(team, older, newer):
    write_all(team.owner, [older, newer])

    hits = team.owner.query("recall", HITS, query=older)["hits"]

    assert [hit["possiblyOutdatedBy"] for hit in hits] == [None, None]
