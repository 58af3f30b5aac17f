"""Learning from a finished session."""

import json
import time
from dataclasses import replace

import pytest

from tests.support.apps import CodingApp, Told
from tests.support.language import asked, finds
from tests.support.model_server import ModelServer, fails, says
from tests.support.server import running

CAUSE = "Checkout failed because the cart cache kept stale prices."
TOKEN = "ghp_" + "a1B2" * 9
LEARNS = (
    says({"facts": [CAUSE]}),
    says({"kind": "bug-root-cause", "weight": "HIGH", "memory_class": "OBSERVATION"}),
)


@pytest.fixture(scope="module")
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="module")
def learning_server(new_settings, model):
    with running(replace(new_settings(), language=model.language_settings(retries=0))) as started:
        yield started


@pytest.fixture
def learners(learning_server, serve_locally, model):
    model.script(*LEARNS)
    return serve_locally(learning_server.new_team())


@pytest.fixture
def transcript(tmp_path):
    file = tmp_path / "session.jsonl"
    say(file, "user", f"Why does checkout fail? My token is {TOKEN}")
    say(file, "assistant", "The cart cache kept stale prices.")
    return file


def say(file, role, text):
    with file.open("a") as appended:
        print(json.dumps({"type": role, "message": {"role": role, "content": text}}), file=appended)


def stored(team, status):
    selection = "nodes { content scope { name } }"
    nodes = team.owner.query("memories", selection, filter={"statuses": [status]})["nodes"]
    return [(node["content"], node["scope"]["name"]) for node in nodes]


def test_in_the_background_lessons_go_to_review_redacted(learners, transcript, model, stored_text):
    assert CodingApp("claude-code", "--learn").end(transcript) == Told()

    give_up = time.monotonic() + 120
    while len(stored(learners, "ARCHIVED")) < 2 and time.monotonic() < give_up:
        time.sleep(0.2)
    assert stored(learners, "PROPOSED") == [(CAUSE, "my checkout")]
    assert stored(learners, "ACTIVE") == []
    assert "causes of bugs" in str(model.requests[0].body)
    assert TOKEN not in str(model.requests) + stored_text(learners)


def test_a_resumed_session_sends_only_its_new_turns(learners, transcript, model):
    app = CodingApp("codex", "--learn", "--wait")
    app.end(transcript)
    finds(model)
    app.end(transcript)
    assert model.requests == []

    for n in range(6):
        say(transcript, "user", f"Line {n} of a long log.\n" * 2_000)
    app.end(transcript)

    assert all(f"Line {n} of" in str(model.requests) for n in range(6))
    assert "stale prices" not in asked(model, "Statements")[-1]
    assert len(stored(learners, "ARCHIVED")) == 8


def test_a_failure_is_reported_at_the_next_start_and_tried_again(learners, transcript, model):
    app = CodingApp("claude-code", "--learn", "--wait")
    model.script(fails(500), *LEARNS)
    app.end(transcript)

    assert "did not learn" in CodingApp("claude-code", session="next").start().user
    assert "did not learn" not in CodingApp("claude-code", session="third").start().user
    app.end(transcript)
    assert stored(learners, "PROPOSED") == [(CAUSE, "my checkout")]


def test_nothing_is_sent_without_the_option(learners, transcript, stored_text):
    CodingApp("claude-code", "--wait").end(transcript)

    assert "stale prices" not in stored_text(learners)


def test_nothing_is_sent_to_a_server_without_a_model(local, transcript, stored_text):
    app = CodingApp("claude-code", "--learn", "--wait")
    app.end(transcript)

    assert "stale prices" not in stored_text(local)
    assert "no language model" in app.start().user
