"""A model's verdicts on pairs of an older and a newer memory."""

from dataclasses import replace

import pytest

from engram.service import background
from tests.support.language import asked, finds, statements
from tests.support.model_server import ModelServer
from tests.support.server import running
from tests.support.waiting import wait_until

CHANGED, UNAFFECTED = {"old_note": "changed"}, {"old_note": "unaffected"}
MARKED_BY_WORDING = ("The standup is at 09:00.", "The standup has moved to 10:30.")
UNMARKED = ("Nadia lives in Lisbon.", "Nadia also lives in Porto.")


@pytest.fixture(scope="module")
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="module")
def judging_server(new_settings, model):
    language = model.language_settings(judge_updates=True)
    with running(replace(new_settings(), language=language)) as started:
        yield started


@pytest.fixture
def judged(judging_server, served_workspaces, monkeypatch):
    monkeypatch.setattr(background, "POLL_SECONDS", 0.05)
    team = judging_server.new_team()
    served_workspaces.add(team.owner.workspace_id)
    yield team
    served_workspaces.clear()


def verdict(team):
    def pairs():
        selection = "pairs { kind outdates proposedReplacement { content } }"
        return [
            it
            for it in team.owner.query("nearMatches", selection)["pairs"]
            if it["outdates"] is not None
        ]

    [pair] = wait_until(pairs, timeout=45)
    return pair


def marks(api, query):
    hits = api.query("recall", "hits { possiblyOutdatedBy { content } }", query=query)["hits"]
    return [hit["possiblyOutdatedBy"]["content"] for hit in hits if hit["possiblyOutdatedBy"]]


def test_a_verdict_sets_the_mark_and_proposes_a_replacement_until_a_text_changes(judged, model):
    finds(model, Judgement=CHANGED)
    older, newer = map(judged.agent.write, UNMARKED)

    assert verdict(judged) == {
        "kind": "CONFLICT",
        "outdates": True,
        "proposedReplacement": {"content": UNMARKED[1]},
    }
    for reader in (judged.agent, judged.agent.user("ann")):
        assert marks(reader, "Where does Nadia live?") == [UNMARKED[1]]
    assert judged.agent.get(older)["status"] == "ACTIVE"
    assert len(asked(model, "Judgement")) == 1
    assert len(judged.owner.audit(action="near_match.judge")) == 2
    assert judged.owner.verify()["intact"]

    finds(model, Judgement=UNAFFECTED)
    judged.agent.update(newer, content="Nadia also lives in Braga.")
    assert marks(judged.agent, "Where does Nadia live?") == []
    assert verdict(judged)["outdates"] is False


def test_a_verdict_clears_the_mark_that_the_wording_gives(judged, server, model):
    finds(model, Judgement=UNAFFECTED)
    for text in MARKED_BY_WORDING:
        judged.agent.write(text)
    verdict(judged)
    assert marks(judged.agent, "When is the standup?") == []
    without_verdicts = server.api(judged.agent.key)
    assert marks(without_verdicts, "When is the standup?") == [MARKED_BY_WORDING[1]]


def test_no_verdict_lets_an_agent_cast_doubt_on_a_rule(judged, model):
    finds(model, Judgement=CHANGED)
    judged.set_policy(resemblanceThreshold=0.99)
    judged.owner.write(MARKED_BY_WORDING[0], memoryClass="RULE")
    judged.agent.write(MARKED_BY_WORDING[1])
    assert verdict(judged)["outdates"]
    assert marks(judged.agent, "When is the standup?") == []


def test_learning_trusts_such_a_model_whatever_the_wording(judged, model):
    older = judged.agent.write(UNMARKED[0])
    finds(model, Statements=statements(UNMARKED[1]), Judgement=CHANGED)
    turns = [{"speaker": "Ana", "text": UNMARKED[1]}]
    judged.agent.mutate("conversationLearn", input={"session": "s", "turns": turns})
    assert judged.agent.get(older)["status"] == "SUPERSEDED"
