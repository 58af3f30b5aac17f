"""Learning after the call has returned."""

from dataclasses import replace

import pytest

from engram import Engram
from tests.support.language import asked, finds, statements, thinking
from tests.support.model_server import fails, says
from tests.support.server import running
from tests.support.waiting import wait_until

REFUNDS = "Refunds need two approvers"
JOB = "id status attempts memories { content scope { type } } notExtracted { code part }"


def submit(api, *texts, **fields):
    turns = [{"speaker": "Ana", "text": text, "externalId": text[:20]} for text in texts]
    asked = {"session": "s", "turns": turns, "background": True, **fields}
    learned = api.mutate("conversationLearn", f"turns {{ id }} job {{ {JOB} }}", input=asked)
    return learned["job"] | {"turns": learned["turns"]}


def state(api, job):
    return api.query("learningJob", JOB, id=job["id"])


def ended(api, job):
    wait_until(lambda: state(api, job)["status"] in ("DONE", "FAILED"), timeout=90)
    return state(api, job)


def has_failed_once(api, job):
    return wait_until(
        lambda: (now := state(api, job))["notExtracted"] and now["status"] == "WAITING"
    )


def test_the_call_returns_before_the_model_answers_and_a_retry_adds_no_job(learners, model):
    turns = [{"speaker": "Ana", "text": REFUNDS}]
    with Engram(learners.agent.url, learners.agent.key) as engram:
        with thinking(statements(REFUNDS)) as (answer, is_asked):
            finds(model, Statements=answer)
            job = engram.learn_in_background("s", turns)
            assert (job.status, learners.agent.count(session="s")) == ("WAITING", 1)
            assert is_asked.wait(60)
            assert engram.learning_job(job.id).status == "RUNNING"
        ended(learners.agent, {"id": job.id})
        again = engram.learn_in_background("s", turns)

    assert (again.id, again.status, again.attempts) == (job.id, "DONE", 1)
    assert [(m.content, m.created_by.id) for m in again.memories] == [(REFUNDS, learners.agent.id)]
    assert len(learners.owner.audit(target=job.id)) == 1
    assert learners.owner.verify()["intact"]


def test_a_failure_is_tried_again_and_later_turns_wait_for_it(learners, model, learning_clock):
    finds(model, Statements=fails(400))
    first = submit(learners.agent, REFUNDS)
    has_failed_once(learners.agent, first)
    second = submit(learners.agent, "Thanks")
    finds(model, Statements=statements(REFUNDS))
    learning_clock.advance(minutes=1)

    assert ended(learners.agent, second)["attempts"] == 1
    assert state(learners.agent, first)["notExtracted"] == []
    assert [text.split(": ")[-1] for text in asked(model, "Statements")] == [
        f'"{REFUNDS}"',
        '"Thanks"',
    ]


def test_bad_answers_end_a_job_and_the_same_call_begins_it_again(learners, model, learning_clock):
    def nonsense(_):
        learning_clock.advance(minutes=1)
        return says("Hm.")

    finds(model, Statements=nonsense)
    job = submit(learners.agent, REFUNDS)
    wait_until(lambda: nonsense("") and state(learners.agent, job)["status"] == "FAILED")
    assert state(learners.agent, job)["notExtracted"] == [
        {"code": "MODEL_UNAVAILABLE", "part": None}
    ]

    finds(model, Statements=statements(REFUNDS))
    assert len(ended(learners.agent, submit(learners.agent, REFUNDS))["memories"]) == 1


def test_a_users_job_is_theirs_alone_and_holds_no_text(learners, model, cypher):
    token = "ghp_" + "a" * 36
    ann = learners.agent.user("ann")
    finds(model, Statements=statements(REFUNDS))
    job = submit(ann, f"{REFUNDS}, and my token is {token}")

    assert ended(ann, job)["memories"] == [{"content": REFUNDS, "scope": {"type": "USER"}}]
    assert state(learners.agent.user("bob"), job) is None
    assert token not in str(model.requests)
    assert "Refunds" not in str(cypher("MATCH (j:LearningJob {id: $id}) RETURN j", id=job["id"]))


@pytest.mark.parametrize("what", ["user", "turn", "key"])
def test_what_is_erased_or_revoked_while_the_model_reads_leaves_nothing(
    learners, model, learning_clock, stored_text, what
):
    agent, owner = learners.agent, learners.owner
    with thinking(statements(REFUNDS)) as (answer, is_asked):
        finds(model, Statements=answer)
        job = submit(agent, REFUNDS, user="wilhelmina")
        assert is_asked.wait(60)
        if what == "user":
            owner.mutate("userErase", user="wilhelmina")
        elif what == "turn":
            owner.mutate("memoryErase", id=job["turns"][0]["id"])
        else:
            owner.mutate("memberRemove", id=agent.id)
        finds(model)
    if what == "turn":
        has_failed_once(owner, job)
        learning_clock.advance(minutes=1)
    ended(owner, submit(owner, "Thanks", session="other"))  # One job runs at a time.

    if what == "user":
        assert "wilhelmina" not in stored_text(learners)
    else:
        assert ended(owner, job)["status"] == {"turn": "DONE", "key": "FAILED"}[what]
    assert owner.count(collection="semantic") == 0


def test_another_process_finishes_what_a_stopped_one_began(
    learners, model, new_settings, learning_clock
):
    """The first server is kept busy, so that the second takes the job."""
    settings = replace(new_settings(), language=model.language_settings())
    with thinking(statements()) as (busy, is_busy), thinking(statements()) as (stuck, is_stuck):
        finds(model, Statements=lambda text: (stuck if REFUNDS in text else busy)(text))
        submit(learners.agent, "Hello", session="other")
        assert is_busy.wait(60)
        job = submit(learners.agent, REFUNDS)
        with running(settings, learning_clock):
            assert is_stuck.wait(60)
        finds(model, Statements=lambda text: statements(*[REFUNDS] * (REFUNDS in text)))

    done = ended(learners.agent, job)
    assert (done["status"], done["attempts"], len(done["memories"])) == ("DONE", 2, 1)


def test_without_a_model_the_job_fails_at_once(team):
    job = submit(team.agent, REFUNDS)
    assert (job["status"], job["notExtracted"][0]["code"]) == ("FAILED", "MODEL_NOT_CONFIGURED")
