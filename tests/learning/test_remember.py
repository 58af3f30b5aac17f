import pytest

from tests.support.api import refused
from tests.support.model_server import fails, says

STRIPE = "Remember that we bill through Stripe"
REVIEW = "Add a rule: a person reviews each document before it is sent"


def remember(api, text, **arguments):
    selection = "inferredBy warning memory { content kind weight memoryClass status }"
    payload = api.mutate("memoryRemember", selection, text=text, **arguments)
    return payload["memory"] | {"by": payload["inferredBy"], "warning": payload["warning"]}


def test_without_a_model_it_infers_locally(team):
    assert remember(team.agent, STRIPE) == {
        "content": "We bill through Stripe",
        "kind": "fact",
        "weight": "HIGH",
        "memoryClass": "OBSERVATION",
        "status": "ACTIVE",
        "by": "LOCAL",
        "warning": None,
    }


@pytest.mark.parametrize(
    "text",
    ["Forget that flag newcart is on", "please delete the note about Stripe", "Forget it."],
)
def test_a_request_to_forget_is_not_stored(team, text):
    with refused("INVALID_INPUT", "text"):
        remember(team.agent, text)


@pytest.mark.parametrize(
    "text", ["Don't forget to tag releases", "Forget-me-nots are blue", "Delete old branches"]
)
def test_other_talk_of_forgetting_is(team, text):
    assert remember(team.owner, text)["status"] == "ACTIVE"


def test_an_agents_rule_waits_for_review(team):
    rule = remember(team.agent, REVIEW)
    assert rule["content"] == "A person reviews each document before it is sent"
    assert (rule["memoryClass"], rule["status"]) == ("RULE", "PROPOSED")


@pytest.mark.parametrize("text", [" ", "Add a rule:", "a\x00", "a" * 20_001], ids=len)
def test_bad_text_is_refused(team, text):
    with refused("INVALID_INPUT", "text"):
        remember(team.agent, text)


def test_a_model_labels_the_text_and_sees_no_secret(learners, model):
    key = "ghp_" + "a" * 36
    model.script(says({"kind": "gotcha", "weight": "LOW", "memory_class": "RULE", "content": "!"}))
    memory = remember(learners.owner, f"{STRIPE} with {key}")
    assert (memory["by"], memory["kind"], memory["memoryClass"]) == ("MODEL", "gotcha", "RULE")
    assert memory["content"] == "We bill through Stripe with [REDACTED github-token]"
    assert key not in str(model.requests)


@pytest.mark.parametrize(
    "reply", [says({"kind": "fact", "weight": "LOW", "memory_class": "FACT"}), fails(401)]
)
def test_a_failed_model_or_one_that_claims_a_fact_is_passed_over(learners, model, reply):
    model.script(reply)
    memory = remember(learners.owner, STRIPE)
    assert (memory["by"], memory["memoryClass"]) == ("LOCAL", "OBSERVATION")
    assert "language model" in memory["warning"]


def test_a_refused_caller_costs_no_model_call(learners, model):
    with refused("FORBIDDEN"):
        remember(learners.viewer, STRIPE)
    assert model.requests == []
