from datetime import datetime, timedelta

import pytest

from tests.support.api import refused


def confidence(api, memory):
    return api.get(memory)["confidence"]


def test_the_ladder_records_each_step(team):
    rule = team.admin.promote(team.agent.write("Pin versions."), "RULE", enforcement=80, reason="A")
    fact = team.owner.promote(rule, "FACT", reason="B")
    demoted = team.admin.change(
        "memoryDemote", id=fact["id"], expectedVersion=3, input={"to": "OBSERVATION"}
    )

    assert [(m["memoryClass"], m["enforcement"]) for m in (rule, fact, demoted)] == [
        ("RULE", 80),
        ("FACT", 80),
        ("OBSERVATION", None),
    ]
    events = team.viewer.get(fact, "promotions { fromClass toClass reason by { id } }")
    assert [tuple(event.values()) for event in events["promotions"]] == [
        ("OBSERVATION", "RULE", "A", {"id": team.admin.id}),
        ("RULE", "FACT", "B", {"id": team.owner.id}),
        ("FACT", "OBSERVATION", None, {"id": team.admin.id}),
    ]


def test_a_promotion_must_climb_and_be_of_the_version_that_was_read(team):
    memory = team.owner.write("One.", memoryClass="RULE")

    with refused("INVALID_INPUT", "to"):
        team.owner.promote(memory, "OBSERVATION")
    team.owner.update(memory, content="Two.")
    with refused("STALE_VERSION"):
        team.owner.promote(memory, "FACT")
    with refused("INVALID_STATE"):
        team.owner.promote(team.owner.write("Three.", propose=True), "FACT")


def test_only_a_human_admin_writes_a_fact(team):
    admins_agent = team.add("ADMIN", "AGENT", on_behalf_of=team.owner)

    for api in (admins_agent, team.member):
        with refused("FORBIDDEN"):
            api.write("Certain.", memoryClass="FACT")


def test_editing_a_facts_text_needs_fresh_confirmation(team):
    fact = team.owner.write("One.", memoryClass="FACT")

    assert team.owner.update(fact, tags=["x"])["memoryClass"] == "FACT"
    confirmed = team.owner.change(
        "memoryUpdate", id=fact["id"], input={"content": "Two."}, confirm=True
    )
    assert confirmed["memoryClass"] == "FACT"
    assert team.owner.update(fact, content="Three.")["memoryClass"] == "OBSERVATION"


@pytest.mark.parametrize(
    ("memory_class", "days", "expected"),
    [("OBSERVATION", 30, 45), ("OBSERVATION", 60, 25), ("RULE", 90, 45), ("FACT", 900, 85)],
)
def test_confidence_decays_by_class(team, clock, memory_class, days, expected):
    memory = team.owner.write("Decays.", memoryClass=memory_class, confidence=85)
    later = datetime.fromisoformat(memory["createdAt"]) + timedelta(days=days)

    assert team.owner.get(memory, f'confidence(at: "{later.isoformat()}")') == {
        "confidence": expected
    }
    clock.advance(days=days)
    assert confidence(team.owner, memory) == expected
    assert team.owner.count(minConfidence=expected) == 1
    assert team.owner.count(minConfidence=expected + 0.01) == 0


def test_policy_sets_the_half_lives(team, clock):
    memory = team.owner.write("Decays.", confidence=90)
    team.set_policy(observationHalfLifeDays=10, confidenceFloor=10)
    clock.advance(days=10)

    assert confidence(team.owner, memory) == 50
    with refused("INVALID_INPUT", "ruleHalfLifeDays"):
        team.set_policy(ruleHalfLifeDays=0)


def test_evidence_moves_confidence_and_restarts_the_clock(team, clock):
    memory = team.agent.write("Decays.", confidence=75)
    clock.advance(days=30)

    def add(supports):
        return team.agent.change("memoryAddEvidence", id=memory["id"], supports=supports)

    assert add(True)["confidence"] == 55
    assert add(False)["confidence"] == 33
    clock.advance(days=30)
    assert confidence(team.owner, memory) == 19
    assert len(team.owner.get(memory, "evidence { supports }")["evidence"]) == 2


def test_an_agent_cannot_wear_down_a_fact(team):
    fact = team.owner.write("Certain.", memoryClass="FACT")

    assert team.agent.change("memoryAddEvidence", id=fact["id"], supports=False) == fact


def test_echoes_gain_no_trust(team, clock):
    memory = team.agent.write("Logs are kept 30 days", confidence=75)
    clock.advance(days=30)

    for _ in range(3):
        team.agent.write(team.agent.recall("log retention")[0], confidence=100)
    team.agent.write_many([{"content": "Logs are kept 30 days"}] * 50)
    team.agent.mutate("memoriesCite", citations=[{"memory": memory["id"]}])

    assert [m["confidence"] for m in team.owner.list(statuses=["ACTIVE", "PROPOSED"])] == [40]


@pytest.mark.parametrize(("enforcement", "violations"), [(69, 0), (70, 1)])
def test_deviating_from_a_binding_rule_is_a_violation(team, enforcement, violations):
    rule = team.owner.write("Review first.", memoryClass="RULE", enforcement=enforcement)

    team.agent.mutate(
        "memoriesCite",
        citations=[{"memory": rule["id"], "adherence": how} for how in ("DEVIATED", "FOLLOWED")],
    )

    assert team.owner.get(rule, "citationCount violationCount citations { isViolation }") == {
        "citationCount": 2,
        "violationCount": violations,
        "citations": [{"isViolation": bool(violations)}, {"isViolation": False}],
    }


def test_citations_rank_the_candidates_for_promotion(team):
    influences = ["CONSIDERED", "DECISIVE", "IGNORED", "CONTRIBUTING"]
    citations = [{"memory": team.agent.write(i)["id"], "influence": i} for i in influences]
    citations.append({"memory": team.owner.write("Settled.", memoryClass="FACT")["id"]})

    team.agent.mutate("memoriesCite", citations=citations)

    candidates = team.admin.query("promotionCandidates", "content")
    assert [memory["content"] for memory in candidates] == [
        "DECISIVE",
        "CONTRIBUTING",
        "CONSIDERED",
    ]


def test_citing_an_unknown_memory_records_nothing(team):
    memory = team.agent.write("Known.")

    with refused("NOT_FOUND", "citations.1.memory"):
        team.agent.mutate("memoriesCite", citations=[{"memory": memory["id"]}, {"memory": "mem_1"}])
    assert team.owner.get(memory, "citationCount") == {"citationCount": 0}
