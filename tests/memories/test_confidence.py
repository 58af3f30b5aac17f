from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.memories.confidence import after_evidence, decayed

confidences = st.floats(0, 100)
days = st.floats(0, 10_000)
half_lives = st.floats(0.01, 36_500)
seeded = settings(derandomize=True, max_examples=200, deadline=None)


@seeded
@given(confidences, days, days, half_lives, confidences)
def test_confidence_only_falls_and_stops_at_the_floor(base, first, more, half_life, floor):
    earlier = decayed(base, first, half_life, floor)
    later = decayed(base, first + more, half_life, floor)

    assert min(base, floor) <= later <= earlier <= base + 1e-9


@seeded
@given(confidences, days, days, half_lives)
def test_decay_in_two_steps_equals_decay_in_one(base, first, second, half_life):
    stepwise = decayed(decayed(base, first, half_life, 5), second, half_life, 5)

    assert abs(stepwise - decayed(base, first + second, half_life, 5)) < 1e-6


@seeded
@given(confidences)
def test_evidence_moves_confidence_its_own_way_and_within_bounds(confidence):
    lower, higher = (after_evidence(confidence, supports=side) for side in (False, True))

    assert 0 <= lower <= confidence <= higher <= 100
    assert lower < higher


def test_a_time_before_the_last_evidence_gives_no_more_than_the_base():
    assert decayed(70, -30, 30, 5) == 70
