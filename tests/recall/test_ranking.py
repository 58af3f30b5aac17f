from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple, replace

from engram.domain.memories.memory import MemoryClass, Weight
from engram.domain.recall.question import Question
from engram.domain.recall.ranking import Candidate, SharedEntity, Turn, rank
from engram.domain.recall.terms import analyse

NOW = datetime(2026, 3, 11, tzinfo=UTC)
BEST_STANDING = {
    "memory_class": MemoryClass.FACT,
    "weight": Weight.CRITICAL,
    "confidence": 100,
    "dated_at": NOW.timestamp(),
}


def found(text, similarity, **changes):
    old = (NOW - timedelta(days=900)).timestamp()
    terms = analyse(text)
    plain = Candidate(text, similarity, terms, MemoryClass.OBSERVATION, Weight.LOW, 20, old)
    return replace(plain, **changes)


def ranked(query, *candidates, shared_entities=()):
    speakers = {each.turn.speaker for each in candidates if each.turn}
    return rank(
        Question.read(query, NOW).about_speakers(speakers), candidates, shared_entities, NOW
    )


def order(*arguments, **options):
    return list(ranked(*arguments, **options).best_first)


def test_one_shared_word_does_not_beat_a_paraphrase():
    paraphrase, noise = found("Postmortems are due soon", 0.45), found("The outage ended", 0.35)
    assert order("deadline for an outage report", noise, paraphrase)[0] == paraphrase.id


def test_a_keyword_only_match_surfaces():
    match = found("codename plum otter", 0.02)
    assert order("plum otter", found("fruit and animals", 0.4), match)[0] == match.id


def test_words_together_at_the_end_of_a_long_text_count_for_more_than_scattered_ones():
    filler = "office move " * 100
    together = found(f"{filler} spare key {filler}", 0.1)
    scattered = found(f"{filler} spare {filler} key", 0.1)
    alike = found("the spare laptop", 0.55)
    scores = ranked("spare key", scattered, alike, together).best_first
    assert scores[together.id].total > 1.1 * max(scores[scattered.id].total, scores[alike.id].total)


@pytest.mark.parametrize("field", BEST_STANDING)
def test_standing_breaks_a_near_tie(field):
    better = found("b", 0.598, **{field: BEST_STANDING[field]})
    assert order("anything", found("c", 0.6), better)[0] == "b"


def test_the_hop_goes_through_the_entity_that_the_question_does_not_name():
    best, far = found("Ana maintains billing", 0.8), found("Ana lives in Oslo", 0.2)
    near = found("Billing is slow", 0.4)
    shared_entities = [
        SharedEntity("Ana", [best.id, far.id], 2),
        SharedEntity("Billing", [best.id, near.id], 2),
    ]
    query = "Where is the billing maintainer?"
    assert order(query, best, far, near) == [best.id, near.id, far.id]
    assert order(query, best, far, near, shared_entities=shared_entities) == [
        best.id,
        far.id,
        near.id,
    ]


def test_an_answer_gains_from_the_question_before_it():
    asked = found("Which instrument do you play?", 0.7, turn=Turn("s", 0, "Bo", asks=True))
    answer = found("The cello", 0.3, turn=Turn("s", 1, "Ana", asks=False))
    other = found("The drums", 0.4, turn=Turn("t", 1, "Ana", asks=False))
    assert order("Which instrument does Ana play?", other, asked, answer)[0] == answer.id


def test_a_note_about_a_speaker_is_not_buried_by_their_turns():
    note = found("Ana plays the cello", 0.5)
    turn = found("I play outside", 0.45, turn=Turn("s", 0, "Ana", asks=False))
    assert order("What does Ana play?", turn, note)[0] == note.id


def test_a_named_date_prefers_its_day_and_then_the_days_after():
    day = datetime(2025, 5, 8, 9, tzinfo=UTC)
    days = {"before": -1, "on": 0, "after": 3}
    memories = [
        found(name, 0.5, dated_at=(day + timedelta(shift)).timestamp())
        for name, shift in days.items()
    ]
    assert order("What broke on 8 May 2025?", *memories) == ["on", "after", "before"]


@pytest.mark.parametrize(
    ("query", "similarity", "low"),
    [
        ("holiday policy", 0.1, True),
        ("holiday policy", 0.5, False),
        ("double charge", 0.1, False),
        ("INC-2041", 0.1, False),
        ("INC-2140", 0.8, True),
    ],
)
def test_low_confidence(query, similarity, low):
    assert ranked(query, found("INC-2041: a double charge", similarity)).low_confidence is low


@pytest.mark.parametrize(
    ("query", "is_relevant"),
    [("What happened in INC-2140?", False), ("Stop the double charge in pay_order.py", True)],
)
def test_an_unknown_identifier_rules_out_hits_only_if_it_is_what_is_asked(query, is_relevant):
    assert bool(ranked(query, found("INC-2041: a double charge", 0.5)).relevant) is is_relevant


def test_nothing_found_is_low_confidence():
    assert ranked("anything").low_confidence


texts = st.lists(st.sampled_from(["cache", "Ana", "week", "发票", "the", "ops"])).map(" ".join)
turns = st.builds(Turn, st.just("s"), st.integers(0, 6), st.just("Ana"), st.booleans())
candidates = st.lists(
    st.builds(
        found,
        texts,
        st.floats(-1, 1),
        memory_class=st.sampled_from(MemoryClass),
        weight=st.sampled_from(Weight),
        turn=st.none() | turns,
    ),
    unique_by=(lambda each: each.id, lambda each: each.turn.position if each.turn else each.id),
)


@settings(derandomize=True)
@given(texts, candidates)
def test_scores_are_sums_of_their_parts_in_an_order_that_ignores_arrival(query, candidates):
    scored = ranked(query, *candidates).best_first
    totals = [parts.total for parts in scored.values()]
    assert totals == sorted(totals, reverse=True)
    assert totals == pytest.approx([sum(astuple(parts)) for parts in scored.values()])
    assert list(scored) == order(query, *reversed(candidates))


@settings(derandomize=True)
@given(texts, candidates)
def test_the_one_memory_with_the_asked_id_is_first(query, candidates):
    assert order(f"{query} OPS-4821", *candidates, found("OPS-4821", 0))[0] == "OPS-4821"


@settings(derandomize=True)
@given(st.floats(0.05, 0.9))
def test_standing_never_buries_a_clearly_more_relevant_old_memory(similarity):
    old, fresh = found("old", similarity * 1.1), found("fresh", similarity, **BEST_STANDING)
    assert order("anything", fresh, old) == ["old", "fresh"]
