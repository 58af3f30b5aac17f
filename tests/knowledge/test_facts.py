from concurrent.futures import ThreadPoolExecutor

import pytest

from engram.domain import limits
from tests.support.api import refused
from tests.support.knowledge import create, entity_names, facts, save

CHECKOUT = {"type": "PRODUCT", "name": "checkout"}


def test_a_single_value_replaces_the_one_before_and_keeps_it(team):
    [python] = save(team.agent, "Language", "Python", subject="Ana")
    save(team.agent, "language", "Go", subject="Bo")
    [rust] = save(team.add("MEMBER", "AGENT"), "language", "Rust", subject="Ana")

    assert facts(team.viewer) == [("language", "Bo", ["Go"]), ("language", "Ana", ["Rust"])]
    assert team.viewer.get(python, "status replacedBy { id }") == {
        "status": "SUPERSEDED",
        "replacedBy": {"id": rust["id"]},
    }
    assert save(team.agent, "language", "Rust", subject="Ana")[0]["id"] == rust["id"]
    for value in ("Python", "PYTHON"):
        save(team.agent, "language", value, subject="Ana")
        assert facts(team.viewer)[-1] == ("language", "Ana", [value])


def test_concurrent_writers_leave_one_value_and_all_history(team):
    api, values = team.agent, [f"Room {n}" for n in range(12)]

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda value: save(api, "room", value, subject="Standup"), values))

    [(_, _, [current])] = facts(api)
    earlier = [memory["content"] for memory in api.list(statuses=["SUPERSEDED"])]
    assert sorted([current, *earlier]) == sorted(values)
    assert entity_names(api) == ["Standup"]


def test_multiple_values_add_up_without_repeats(team):
    save(team.agent, "tools", "Git", "Make", "git")
    save(team.agent, "tools", "MAKE", "Nix")
    save(team.agent, "tools", "Vim")

    assert facts(team.viewer, concept="tools") == [("tools", None, ["Git", "Make", "Nix", "Vim"])]


def test_each_scope_has_its_own_value(team):
    scopes = [{"type": type, "name": "x"} for type in ("AGENT", "FEATURE", "PRODUCT")]
    scopes.append({"type": "WORKSPACE"})
    for scope in scopes:
        save(team.agent, "owner", scope["type"], scope=scope)

    assert len(facts(team.viewer, concept="owner")) == 4
    for scope in scopes:
        assert facts(team.viewer, scopes=[scope]) == [("owner", None, [scope["type"]])]


def test_the_subject_of_the_highest_priority_wins(team):
    api = team.owner
    user, machine, idle = (
        create(api, name, priority=n) for name, n in zip("UMI", (2, -1, 9), strict=True)
    )
    for subject, value in ((user, "Helix"), (machine, "Nano"), (None, "Ed")):
        save(api, "editor", value, subject=subject)
    for subject in (machine, user):
        save(api, "shells", "sh", cardinality="MULTIPLE", subject=subject)

    assert facts(api, concept="editor") == [("editor", "U", ["Helix"])]
    assert facts(api, concept="editor", subjects=[machine["id"]]) == [("editor", "M", ["Nano"])]
    assert facts(api, concept="editor", subjects=[idle["id"]]) == [("editor", None, ["Ed"])]
    everyone = facts(api, concept="editor", includeOverridden=True)
    assert [subject for _, subject, _ in everyone] == ["U", "M", None]
    assert facts(api, concept="shells") == [("shells", "U", ["sh"]), ("shells", "M", ["sh"])]


def test_a_context_follows_the_same_priority(team):
    api = team.owner
    save(api, "editor", "Helix", subject=create(api, "Ana", priority=2))
    save(api, "editor", "Nano", subject=create(api, "Build machine", priority=-1))

    text = api.query("context", "text", query="Is the build machine's editor Nano?")["text"]

    assert ("Helix" in text, "Nano" in text) == (True, False)


def test_a_priority_hides_no_answer_that_is_more_settled(team):
    [confirmed] = save(team.owner, "payee", "Acme", subject="Finance")
    team.owner.promote(confirmed, "FACT")
    [claimed] = save(team.agent, "payee", "Globex", subject=create(team.agent, "Me", priority=9))

    assert facts(team.viewer) == [("payee", "Me", ["Globex"]), ("payee", "Finance", ["Acme"])]
    team.owner.promote(claimed, "FACT")
    assert facts(team.viewer) == [("payee", "Me", ["Globex"])]


def test_all_facts_of_a_subject_in_a_scope(team, other_team):
    ana = create(team.owner, "Ana")
    save(team.owner, "role", "Buyer", subject=ana, scope=CHECKOUT)
    save(team.owner, "cards", "Visa", "Amex", subject=ana, scope=CHECKOUT)
    save(team.owner, "city", "Oslo", subject=ana)
    save(team.owner, "currency", "EUR", scope=CHECKOUT)

    assert facts(team.viewer, subjects=[ana["id"]], scopes=[CHECKOUT]) == [
        ("cards", "Ana", ["Visa", "Amex"]),
        ("role", "Ana", ["Buyer"]),
    ]
    assert facts(other_team.owner) == facts(other_team.owner, subjects=[ana["id"]]) == []


def test_facts_are_found_by_the_meaning_of_a_description(team):
    concepts = {
        "lang": "The programming language that the user likes best",
        "diet": "Foods that the user can't or won't eat",
        "tz": "The time zone where the user lives",
        "deploy_target": "",
    }
    for keyword, description in concepts.items():
        save(team.agent, keyword, "x", description=description)

    def meant(description):
        return [keyword for keyword, _, _ in facts(team.viewer, description=description)]

    assert meant("favourite coding language") == ["lang"]
    assert meant("allergies and dietary restrictions") == ["diet"]
    assert meant("Where do we deploy?") == ["deploy_target"]
    assert meant("the boiling point of nitrogen") == []
    team.agent.mutate("conceptSave", input={"keyword": "tz", "description": "When gases boil"})
    assert meant("the boiling point of nitrogen") == ["tz"]


def test_a_fact_is_recalled_like_any_memory(team):
    save(team.agent, "preferred-language", "Rust", subject="Ana")
    save(team.agent, "home-town", "Oslo", subject="Ana")

    assert team.viewer.recall("Which language does Ana prefer?")[0] == "Rust"


def test_an_agent_cannot_replace_a_confirmed_value_unseen(team):
    [value] = save(team.owner, "region", "eu-west-1")
    team.owner.promote(team.owner.promote(value, "RULE"), "FACT")

    [proposed] = save(team.agent, "region", "us-east-1")

    assert (proposed["status"], facts(team.viewer)) == (
        "PROPOSED",
        [("region", None, ["eu-west-1"])],
    )
    team.admin.approve(proposed)
    assert facts(team.viewer) == [("region", None, ["us-east-1"])]


def test_a_rejected_value_is_barred_only_for_its_own_question(team):
    [proposed] = save(team.agent, "is-admin", "yes", subject="Ana", propose=True)
    team.admin.change("memoryReject", id=proposed["id"])

    with refused("PREVIOUSLY_REJECTED"):
        save(team.agent, "is-admin", "yes", subject="Ana")
    assert save(team.agent, "is-admin", "yes", subject="Bo")[0]["status"] == "ACTIVE"
    assert save(team.agent, "is-remote", "yes", subject="Ana")[0]["status"] == "ACTIVE"


def test_editing_the_memory_edits_the_value_but_cannot_move_it(team):
    [memory] = save(team.owner, "region", "eu-wset-1")

    team.owner.update(memory, content="eu-west-1")

    assert facts(team.owner) == [("region", None, ["eu-west-1"])]
    with refused("INVALID_INPUT", "scope"):
        team.owner.update(memory, scope=CHECKOUT)


def test_a_sensitive_value_and_its_history_never_reach_neo4j(team, stored_text, cypher):
    for value in ("plum-otter", "lime-heron"):
        save(team.owner, "passphrase", value, subject="Vault", sensitive=True)

    assert facts(team.viewer, concept="passphrase") == [("passphrase", "Vault", ["lime-heron"])]
    assert not any(word in stored_text(team) for word in ("plum", "otter", "lime", "heron"))
    query = "MATCH (n {workspaceId: $id}) WHERE n.embedding IS NOT NULL RETURN n.id"
    assert cypher(query, id=team.owner.workspace_id) == []
    assert team.owner.verify()["intact"]


@pytest.mark.parametrize(
    ("values", "cardinality", "code", "field"),
    [
        ([], None, "INVALID_INPUT", "values"),
        ([" "], None, "INVALID_INPUT", "values.0"),
        (["a", "b"], None, "INVALID_INPUT", "values"),
        (["a"], "MULTIPLE", "INVALID_STATE", "concept.cardinality"),
    ],
)
def test_a_bad_fact_writes_nothing(team, values, cardinality, code, field):
    team.owner.mutate("conceptSave", input={"keyword": "role", "cardinality": "SINGLE"})

    with refused(code, field):
        save(team.owner, "role", *values, cardinality=cardinality, subject="Ana")
    assert (team.owner.count(), entity_names(team.owner)) == (0, [])


def test_too_many_values_or_concepts_are_refused_and_never_cut(team, monkeypatch):
    monkeypatch.setattr(limits, "FACT_VALUES", 2)
    monkeypatch.setattr(limits, "CONCEPTS", 1)
    save(team.owner, "tools", "a", "b", "c")

    with refused("LIMIT_EXCEEDED"):
        facts(team.owner)
    with refused("LIMIT_EXCEEDED", "concept"):
        save(team.owner, "other", "a")
