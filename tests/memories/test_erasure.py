from tests.support.api import refused

COUNTS = "memoriesErased entitiesErased"


def test_erasure_leaves_no_trace_and_a_valid_chain(team, stored_text):
    memory = team.agent.write(
        "The codename is plum-otter", entities=[{"name": "plum-otter", "type": "project"}]
    )
    edited = team.owner.update(memory, content="The new codename is plum-otter", entities=[])
    rule = team.owner.promote(edited, "RULE", reason="plum-otter is settled")
    team.admin.approve(team.agent.update(rule, title="About plum-otter"))
    team.agent.update(rule, content="Still plum-otter")
    team.agent.mutate("memoriesCite", citations=[{"memory": rule["id"], "note": "plum-otter"}])
    team.agent.change("memoryAddEvidence", id=rule["id"], supports=True, note="plum-otter")
    assert "plum" in stored_text(team)

    erased = team.owner.mutate("memoryErase", f"erasedId {COUNTS}", id=memory["id"])

    assert (erased["erasedId"], erased["memoriesErased"], erased["entitiesErased"]) == (
        memory["id"],
        3,
        1,
    )
    assert "plum" not in stored_text(team)
    assert team.owner.get(memory) is None
    assert team.owner.verify()["intact"]


def test_an_entity_outlives_all_but_its_last_memory(team):
    first, second = (team.owner.write(text, entities=[{"name": "Ops"}]) for text in ("A.", "B."))

    team.owner.mutate("memoryErase", id=first["id"])

    assert team.owner.get(second) == second


def test_a_member_erases_what_their_agent_wrote_but_no_fact(team):
    agent = team.add("MEMBER", "AGENT", on_behalf_of=team.member)
    fact = team.owner.promote(team.member.write("Confirmed."), "FACT")

    team.member.mutate("memoryErase", id=agent.write("Written for me.")["id"])
    with refused("FORBIDDEN"):
        team.member.mutate("memoryErase", id=fact["id"])
    assert team.owner.list() == [fact]


def test_bulk_erasure_does_not_stop_at_a_page(team):
    kept = team.owner.write("Kept.")
    for start in (0, 525):
        team.owner.write_many([{"content": str(start + n), "kind": "bulk"} for n in range(525)])

    erased = team.admin.mutate("memoriesErase", COUNTS, filter={"kinds": ["bulk"]})

    assert erased["memoriesErased"] == 1050
    assert team.owner.list() == [kept]
    assert team.owner.verify()["intact"]


def test_an_empty_filter_erases_nothing(team):
    with refused("INVALID_INPUT", "filter"):
        team.admin.mutate("memoriesErase", filter={"kinds": []})


def test_erasing_a_workspace_keeps_its_members_and_chain(team, other_team, cypher):
    for text in ("One.", "Two.", "Three."):
        team.agent.write(text, entities=[{"name": "Billing"}], propose=text == "Two.")
    for text in ("One.", "Two."):
        other_team.owner.write(text, entities=[{"name": "Billing"}])

    erased = team.owner.mutate("workspaceErase", COUNTS, confirmName="Team")

    assert (erased["memoriesErased"], erased["entitiesErased"]) == (3, 1)
    labels = "MATCH (n {workspaceId: $id}) RETURN DISTINCT labels(n)[0] AS label ORDER BY label"
    left = [row["label"] for row in cypher(labels, id=team.owner.workspace_id)]
    assert left == ["ApiKey", "AuditRecord", "ChangeLogEntry", "Principal"]
    assert team.owner.verify()["intact"]
    assert sorted(other_team.owner.recall("one or two")) == ["One.", "Two."]


def test_deleting_a_workspace_leaves_nothing(team, other_team, cypher):
    team.agent.write("Gone.", entities=[{"name": "Billing"}])
    kept = other_team.owner.write("Kept.")
    id = team.owner.workspace_id

    assert team.owner.mutate("workspaceDelete", "deletedId", confirmName="Team")["deletedId"] == id

    assert cypher("MATCH (n) WHERE $id IN [n.workspaceId, n.id] RETURN n", id=id) == []
    with refused("UNAUTHENTICATED"):
        team.agent.count()
    assert other_team.owner.list() == [kept]
