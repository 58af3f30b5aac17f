import re

import pytest

from engram import Engram
from engram.errors import Forbidden, NotFound
from tests.support.language import asked, finds, statements
from tests.support.model_server import fails

BUDGET = "The budget is 900 euros."


@pytest.fixture
def engram(learners):
    with Engram(learners.agent.url, learners.agent.key) as client:
        yield client


def turns(*numbers):
    return [{"speaker": "Ana", "text": BUDGET if n == 0 else f"Stop {n}."} for n in numbers]


def summary(text):
    last = re.findall(r'Ana: "Stop (\d+)', text)[-1]
    return {"summary": f"Up to stop {last}.", "goal": "Keep to the budget"}


def sums_up(model, **others):
    facts = lambda text: statements(*[BUDGET] * (BUDGET in text))  # noqa: E731
    finds(
        model, **{"Statements": facts, "SessionSummary": summary, "SessionState": summary} | others
    )


def test_old_turns_become_a_summary_a_goal_and_facts_and_none_is_read_twice(engram, model):
    stored = engram.append_turns("s", turns(*range(110)))
    sums_up(model)

    compressed = engram.compress("s")

    assert compressed.text.splitlines()[1:] == [
        'summary: "Up to stop 103."',
        'goal: "Keep to the budget"',
        "facts:",
        f'- "{BUDGET}"',
    ]
    assert (compressed.through.id, compressed.not_extracted) == (stored[103].id, [])
    assert "Up to stop 99." in asked(model, "SessionSummary")[-1]
    sums_up(model)
    assert engram.compress("s").text == compressed.text
    assert model.requests == []
    assert engram.compress("s", keep_turns=0).through.id == stored[-1].id


def test_turns_that_were_learned_from_count_only_if_none_before_them_was_missed(engram, model):
    sums_up(model)
    [_, learned] = engram.learn("s", turns(0, 1)).turns
    engram.append_turns("s", turns(2))
    engram.learn("s", turns(3))
    assert engram.compress("s").through.id == learned.id

    sums_up(model)
    engram.compress("s", keep_turns=0)
    assert asked(model, "SessionSummary")[0].endswith('goes on:\nAna: "Stop 2."\nAna: "Stop 3."')


@pytest.mark.parametrize("reply", [fails(400), {}, {"summary": " "}, {"summary": "Choirs sing."}])
def test_without_a_summary_no_turn_may_be_dropped(engram, model, reply):
    engram.append_turns("s", turns(0, 1))
    sums_up(model, SessionSummary=reply)
    compressed = engram.compress("s", keep_turns=0)
    assert (compressed.through, compressed.text, len(compressed.not_extracted)) == (None, "", 1)


def test_the_policy_for_session_contexts_holds(engram, learners, model):
    engram.append_turns("s", turns(0, 1))
    sums_up(model)
    learners.set_policy(sessionMode="OFF")
    with pytest.raises(Forbidden):
        engram.compress("s", keep_turns=0)
    learners.set_policy(sessionMode="PROPOSE")
    held = engram.compress("s", keep_turns=0)
    assert (held.through, "review" in held.not_extracted[0].message) == (None, True)
    learners.set_policy(sessionMode="AGENTIC")
    engram.append_turns("s", turns(2))
    assert engram.compress("s", keep_turns=0).through.content == "Stop 2."


def test_sessions_of_one_name_are_compressed_apart(engram, model):
    engram.user("ann").append_turns("s", turns(0, 1))
    engram.user("bob").append_turns("s", turns(7))
    sums_up(model)
    assert BUDGET in engram.user("ann").compress("s", keep_turns=0).text
    with pytest.raises(NotFound):
        engram.compress("s")
    engram.append_turns("s", turns(8))

    sums_up(model, SessionSummary=lambda text: summary(text) | {"goal": None})
    for reader, stop in ((engram, 8), (engram.user("bob"), 7)):
        text = reader.compress("s", keep_turns=0).text
        assert text.splitlines()[1:] == [f'summary: "Up to stop {stop}."']
    assert "budget is 900" not in str(model.requests)
