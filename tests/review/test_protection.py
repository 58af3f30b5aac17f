"""No write or decision lowers what binds agents, unless it says so."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.api import refused

TWO = "Every refund needs two approvers."
THREE = "Every refund needs three approvers."
STRICT = {"memoryClass": "FACT", "weight": "CRITICAL", "enforcement": 90}
IN_TWO_MONTHS = (datetime.now(UTC) + timedelta(days=60)).date().isoformat() + "T00:00:00+00:00"


@pytest.fixture
def fact(team):
    return team.admin.write(TWO, **STRICT)


def protection(memory):
    return {name: memory[name] for name in STRICT}


def told(api, **arguments):
    """The contents that an agent's context holds."""
    found = api.query("context", "memories { content }", query="refunds", **arguments)
    return {memory["content"] for memory in found["memories"]}


def losses(team, proposal):
    preview = team.admin.query("approvalPreview", "consequences { text isLoss }", id=proposal["id"])
    return [each["text"] for each in preview["consequences"] if each["isLoss"]]


def resolve(team, keep, other, resolution, **versions):
    ids = {"keep": keep["id"], "other": other["id"]}
    return team.admin.change("nearMatchResolve", resolution=resolution, **ids, **versions)


def test_a_replacement_inherits_what_its_author_did_not_name(team):
    place = {"scope": {"type": "PRODUCT", "name": "shop"}, "tags": ["money"], "kind": "constraint"}
    fact = team.admin.write(TWO, entities=[{"name": "Billing"}], **place, **STRICT)

    proposal = team.agent.write(THREE, supersedes=fact["id"])

    assert losses(team, proposal) == ["The class drops from FACT to RULE."]
    rule = team.admin.approve(proposal)
    assert protection(rule) == STRICT | {"memoryClass": "RULE"}
    assert ({name: rule[name] for name in place}, rule["entities"]) == (place, fact["entities"])
    assert team.agent.update(rule, content="Refunds need nobody.")["status"] == "PROPOSED"


@pytest.mark.parametrize("fields", [STRICT, {"memoryClass": "FACT"}])
def test_a_confirmed_replacement_is_as_its_target_was(team, fields):
    fact = team.admin.write(TWO, **fields)

    new = team.admin.approve(team.agent.write(THREE, supersedes=fact["id"]), confirm=True)

    assert (protection(new), new["confidence"]) == (protection(fact), 100)
    [event] = team.admin.get(new, "promotions { toClass by { id } }")["promotions"]
    assert event == {"toClass": "FACT", "by": {"id": team.admin.id}}


def test_what_the_author_names_is_kept_and_shown_as_a_loss(team, fact):
    lower = team.agent.write(THREE, supersedes=fact["id"], enforcement=20, weight="LOW")

    assert losses(team, lower) == [
        "The class drops from FACT to RULE.",
        "Enforcement drops from 90 to 20.",
        "The weight drops from CRITICAL to LOW.",
        "It is no longer among the rules that every agent is given.",
    ]
    with refused("INVALID_INPUT", "enforcement"):
        team.agent.write(THREE, supersedes=fact["id"], enforcement=20, memoryClass="OBSERVATION")


def test_a_replacement_gains_what_its_target_gained_while_it_waited(team):
    note = team.agent.write(TWO)
    proposal = team.agent.write(THREE, supersedes=note["id"], propose=True)
    team.admin.promote(note, "RULE", enforcement=90)

    assert team.admin.approve(proposal)["enforcement"] == 90


def test_a_replacement_fills_its_targets_profile_field(team):
    update = {"user": "u-1", "fields": {"city": "Oslo"}}
    team.agent.mutate("profileUpdate", input=update)
    [city] = team.agent.list()

    team.agent.write("Bergen", supersedes=city["id"])

    assert team.agent.query("profile", "fields", user="u-1") == {"fields": {"city": "Bergen"}}


def test_a_new_value_inherits_from_the_one_in_its_slot(team):
    def save(value):
        fact = {"concept": {"keyword": "approvers"}, "values": [value]}
        return team.agent.mutate("factSave", "memories { id version }", input=fact)["memories"][0]

    team.admin.promote(save("two"), "RULE", enforcement=90)

    assert team.admin.approve(save("three"))["enforcement"] == 90


def test_a_replacement_keeps_its_targets_relation(team):
    ends = {"source": {"name": "Ana"}, "type": "works_at", "target": {"name": "Acme"}}
    relation = team.agent.change("relationAdd", input=ends)

    new = team.agent.write("Ana works at Acme, part time", supersedes=relation["id"])

    matches = team.agent.query("graph", "matches { memory { id } }")["matches"]
    assert matches == [{"memory": {"id": new["id"]}}] and new["id"] != relation["id"]


def test_an_approver_puts_a_proposal_in_a_rules_place(team, fact):
    proposal = team.agent.write(THREE)

    with refused("INVALID_INPUT", "supersedes"):
        own = team.agent.write(THREE, scope={"type": "USER", "name": "u"}, propose=True)
        team.admin.approve(own, supersedes=fact["id"])
    rule = team.admin.approve(proposal, supersedes=fact["id"])

    assert protection(rule) == STRICT | {"memoryClass": "RULE"}
    assert told(team.agent) == {THREE}


def test_a_target_holds_until_its_replacement_begins(team, fact, clock):
    proposal = team.agent.write(THREE, supersedes=fact["id"], validFrom=IN_TWO_MONTHS)
    later = team.admin.approve(proposal)

    assert team.agent.write(THREE, supersedes=fact["id"], validFrom=IN_TWO_MONTHS) == later
    assert told(team.agent) == {TWO}
    clock.offset = timedelta(days=61)
    assert told(team.agent) == {THREE}


@pytest.mark.parametrize("withdrawal", ["memoryArchive", "memoryErase"])
def test_a_withdrawn_replacement_leaves_no_gap(team, fact, withdrawal):
    later = team.admin.write(THREE, supersedes=fact["id"], validFrom=IN_TWO_MONTHS)
    assert team.admin.get(fact)["validUntil"] == IN_TWO_MONTHS

    team.admin.mutate(withdrawal, id=later["id"])

    assert team.admin.get(fact)["validUntil"] is None


def test_a_replacement_for_one_user_leaves_the_target_for_all(team, fact):
    exception = {"content": THREE, "supersedes": fact["id"], "scope": {"type": "USER", "name": "u"}}

    written = team.admin.mutate("memoryWrite", "warning", input=exception)

    assert written["warning"] == f"{fact['id']} stays active, because this has another scope."
    assert (told(team.agent), told(team.agent, user="u")) == ({TWO}, {TWO, THREE})


@pytest.mark.parametrize("resolution", ["MERGE", "SUPERSEDE"])
def test_the_kept_memory_takes_over_the_protection(team, fact, resolution):
    note = team.member.write("Each refund needs two people to approve it.")

    kept = resolve(team, note, fact, resolution)

    assert protection(kept) == STRICT and kept == team.admin.get(note)
    assert told(team.agent) == {note["content"]}
    assert team.owner.verify()["intact"]


def test_a_survivor_lasts_as_long_as_what_it_absorbs(team, fact):
    note = team.member.write("Refunds need two approvers.", validUntil=IN_TWO_MONTHS)

    assert resolve(team, note, fact, "MERGE")["validUntil"] is None


def test_a_pair_that_was_read_earlier_does_not_override_keeping_both(team, fact):
    note = team.member.write(THREE)
    resolve(team, note, fact, "KEEP_BOTH")

    with refused("STALE_VERSION") as refusal:
        resolve(team, note, fact, "MERGE", keepVersion=1, otherVersion=1)

    assert refusal.value.message == "admin user has already chosen to keep both."


def test_a_rule_whose_text_is_an_observation_becomes_a_rule(team):
    ours, theirs = team.member.write(TWO), team.member.write("Lunch is at noon.")

    proposal = team.agent.write(TWO, memoryClass="RULE", enforcement=80)
    assert (proposal["status"], team.admin.get(ours)) == ("PROPOSED", ours)
    approved = team.admin.approve(proposal)
    written = team.admin.write("Lunch is at noon.", memoryClass="RULE")

    assert (approved["id"], approved["enforcement"]) == (ours["id"], 80)
    assert team.admin.list() == [written, approved]
    assert (written["id"], written["memoryClass"]) == (theirs["id"], "RULE")


def test_one_batch_can_raise_a_memory_and_then_replace_it(team):
    note = team.admin.write(TWO)
    inputs = [{"content": TWO, "memoryClass": "RULE"}, {"content": THREE, "supersedes": note["id"]}]

    team.admin.write_many(inputs)

    assert [(m["content"], m["memoryClass"]) for m in team.admin.list()] == [(THREE, "RULE")]
    assert team.owner.verify()["intact"]


@pytest.mark.parametrize(("fields", "hold"), [({}, True), ({"memoryClass": "RULE"}, False)])
def test_an_agents_evidence_does_not_do_what_its_write_could_not(team, fields, hold):
    memory = team.admin.write(TWO, **fields)
    team.set_policy(holdAgentWrites=hold)

    doubted = team.agent.change("memoryAddEvidence", id=memory["id"], supports=False)

    assert doubted["confidence"] == memory["confidence"]
    assert team.admin.get(memory, "evidence { supports }") == {"evidence": [{"supports": False}]}


def test_the_second_admin_is_told_who_decided(team):
    proposal = team.agent.write(TWO, memoryClass="RULE")
    secret = "ghp_" + "a1" * 18
    rejected = team.admin.change("memoryReject", id=proposal["id"], reason=f"It quotes {secret}")

    with refused("STALE_VERSION") as refusal:
        team.owner.approve(proposal)

    assert refusal.value.message == "admin user has already rejected this proposal."
    assert rejected["rejectionReason"] == "It quotes [REDACTED github-token]"
