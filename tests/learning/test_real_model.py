"""Opt in with ENGRAM_TEST_LLM_BASE_URL, ENGRAM_TEST_LLM_MODEL and, if needed, its _API_KEY."""

import os
from dataclasses import replace

import pytest

from engram.providers.language import LanguageSettings
from tests.support.server import running

URL = os.environ.get("ENGRAM_TEST_LLM_BASE_URL")


@pytest.mark.skipif(not URL, reason="ENGRAM_TEST_LLM_BASE_URL names no server")
def test_a_real_server_answers_in_the_shapes_that_are_asked_for(new_settings):
    """What a model finds is not judged here, only that the protocol holds."""
    language = LanguageSettings(_env_prefix="ENGRAM_TEST_LLM_", timeout=110, retries=0)
    turn = {"speaker": "Ana", "text": "Sarah Chen joined Acme last month as head of engineering."}
    with running(replace(new_settings(), language=language)) as server:
        agent = server.new_team().agent
        remembered = agent.mutate("memoryRemember", "inferredBy warning", text="We use Stripe")
        learned = agent.mutate(
            "conversationLearn",
            "memories { kind title content } notExtracted { part message }",
            input={"session": "s", "turns": [turn]},
        )
    print(learned)
    assert remembered["inferredBy"] == "MODEL", remembered["warning"]
    assert [gap["message"] for gap in learned["notExtracted"] if gap["part"] is None] == []
