from engram.domain import limits
from tests.support.knowledge import (
    add_event,
    add_fact,
    create,
    entity_names,
    graph,
    merge,
    relate,
    save,
    set_profile,
    set_session,
    set_state,
)

COUNTS = "memoriesErased entitiesErased"


def counts(payload):
    return payload["memoriesErased"], payload["entitiesErased"]


def contents(api):
    return sorted(memory["content"] for memory in api.list())


def say(api, session, speaker, text, **arguments):
    turns = [{"speaker": speaker, "text": text}]
    appended = api.mutate(
        "conversationAppend", "memories { id }", session=session, turns=turns, **arguments
    )
    return appended["memories"][0]


def mark_learned(cypher, team, memory, turn):
    query = "MATCH (m:AgentMemory {workspaceId: $workspace, id: $id}) SET m.derivedFrom = [$turn]"
    cypher(query, workspace=team.owner.workspace_id, id=memory["id"], turn=turn["id"])


def test_erasing_an_entity_leaves_no_trace(team, other_team, stored_text, cypher, monkeypatch):
    api = team.owner
    api.write("ZOË QUILL's badge was written before she was known.")
    api.write("A ticket.", metadata={"notes": "From:\nZoë Quill"})
    api.write("Pay Zoë Quill a bonus.", sensitive=True)
    zoe = create(api, "Zoë Quill", "person", properties={"born": "Narvik"}, externalId="crm-9")
    merge(api, create(api, "zq-otter", "person"), zoe)
    api.update(api.write("Owns a kayak.", entities=[{"id": zoe["id"]}]), entities=[])
    api.update(api.write("Ask zq-otter."), content="Ask somebody.")
    mark_learned(cypher, team, add_fact(api, zoe, "Sails."), say(api, "s", "Bo", "She sails."))
    add_event(api, "Acme", "Hired a CTO.", "2026-01-01T00:00:00Z", participants=[{"name": "Zoë"}])
    add_fact(api, zoe, "Perhaps retired.", propose=True)
    for value in ("Tern", "Skua"):
        save(api, "boat", value, subject=zoe, description="What Zoë sails")
    relate(api, "Bo", "reports_to", zoe)
    relate(api, "Bo", "works_at", "Acme")
    api.write("Quilling is a craft, says Zoëy Quill.")
    add_fact(other_team.owner, "Zoë Quill", "Is theirs.")
    monkeypatch.setattr(limits, "BATCH", 5)

    planned = api.mutate("entityErase", COUNTS, id=zoe["id"], dryRun=True)
    erased = team.admin.mutate("entityErase", COUNTS, id=zoe["id"])

    assert counts(planned) == counts(erased) == (12, 1)
    assert contents(api) == ["Bo works at Acme", "Quilling is a craft, says Zoëy Quill."]
    assert graph(api) == [("Bo", "works_at", "Acme", 1)]
    left = stored_text(team).lower()
    words = ("zoë ", "otter", "narvik", "crm-9", "kayak", "sails", "skua", "boat")
    assert [word for word in words if word in left] == []
    assert api.verify()["intact"]
    assert contents(other_team.owner) == ["Is theirs."]


def test_mentions_can_be_spared(team):
    go = create(team.owner, "Go", "tool")
    add_fact(team.owner, go, "Compiles quickly.")
    team.owner.write("Releases go out on Mondays.")

    erased = team.owner.mutate("entityErase", COUNTS, id=go["id"], includeMentions=False)

    assert counts(erased) == (1, 1)
    assert (contents(team.owner), entity_names(team.owner)) == (["Releases go out on Mondays."], [])
    assert team.owner.verify()["intact"]


def test_erasing_a_user_takes_their_profile_conversations_and_lessons(team, stored_text, cypher):
    api, otter, heron = (
        team.agent,
        {"type": "USER", "name": "otter"},
        {"type": "USER", "name": "heron"},
    )
    for city in ("Narvik", "Tromsø"):
        set_profile(api, "otter", {"city": city})
    api.write("Likes plums.", scope=otter)
    mark_learned(
        cypher, team, api.write("Kayaks sell."), say(api, "a", "user", "I row.", scope=otter)
    )
    set_session(api, "a", summary="They row.")
    say(api, "a", "user", "I stay.", scope=heron)
    say(api, "b", "assistant", "Your parcel is late.")
    set_session(api, "b", user="otter", goal="Find the parcel")
    say(api, "c", "otter", "Hello all.")
    say(api, "c", "Bo", "Good morning.")
    set_profile(api, "heron", {"city": "Oslo"})

    planned = team.admin.mutate("userErase", COUNTS, user="otter", dryRun=True)
    erased = team.admin.mutate("userErase", COUNTS, user="otter")

    assert counts(planned) == counts(erased) == (9, 0)
    assert contents(api) == ["Good morning.", "I stay.", "Oslo"]
    assert not any(word in stored_text(team) for word in ("otter", "Narvik", "parcel"))
    assert len(team.owner.audit(action="user.erase")) == 1
    assert team.owner.verify()["intact"]


def test_erasing_a_workspace_takes_concepts_aliases_and_state(team, stored_text):
    create(team.owner, "Loom", aliases=["plum-alias"])
    team.owner.mutate("conceptSave", input={"keyword": "plum-concept"})
    set_state(team.agent, "plum-key", "plum-value")

    team.owner.mutate("workspaceErase", confirmName="Team")

    assert "plum" not in stored_text(team)
