from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import MEMORY, refused


def turn(speaker, text, **fields):
    return {"speaker": speaker, "text": text, **fields}


def append(api, *turns, session="chat", **arguments):
    selection = f"memories {{ {MEMORY} speaker session }}"
    payload = api.mutate("conversationAppend", selection, session=session, turns=turns, **arguments)
    return payload["memories"]


@pytest.fixture
def chain(team, cypher):
    """The texts along each whole run of NEXT edges."""
    query = """
        MATCH path = (first:AgentMemory {workspaceId: $id})-[:NEXT*0..]->(last)
        WHERE NOT ()-[:NEXT]->(first) AND NOT (last)-[:NEXT]->()
        RETURN [turn IN nodes(path) | turn.content] AS texts
    """
    return lambda: sorted(row["texts"] for row in cypher(query, id=team.owner.workspace_id))


def test_turns_are_episodic_memories_joined_in_order(team, chain):
    scope = {"type": "USER", "name": "ana"}
    [first] = append(team.agent, turn("Ana", "One", at="2026-03-01T10:00:00+01:00"), scope=scope)
    append(team.agent, turn("Bo", "Two"), turn("Ana", "Three"))
    append(team.agent, turn("Ana", "One"), session="another")

    assert (first["speaker"], first["session"], first["scope"]) == ("Ana", "chat", scope)
    assert (first["collection"], first["source"]) == ("episodic", "CONVERSATION")
    assert first["occurredAt"] == "2026-03-01T09:00:00+00:00"
    assert chain() == [["One"], ["One", "Two", "Three"]]
    assert team.owner.verify()["intact"]


@pytest.mark.parametrize("fields", [{}, {"at": "2026-03-01T10:00:00Z"}])
def test_equal_turns_stay_separate_and_a_retry_adds_nothing(team, chain, fields):
    turns = [turn("Ana", text, **fields) for text in ("Thanks!", "One more thing", "Thanks!")]
    assert append(team.agent, *turns) == append(team.agent, *turns)
    assert chain() == [["Thanks!", "One more thing", "Thanks!"]]


def test_an_equal_turn_in_a_later_call_is_new(team, chain):
    for speaker, text in [("Ana", "Thanks!"), ("Bo", "Thanks!"), ("Ana", "Thanks!")]:
        append(team.agent, turn(speaker, text))
    assert chain() == [["Thanks!"] * 3]


def test_sending_the_whole_history_again_adds_only_what_is_new(team, chain):
    turns = [turn("Ana", "Yes", externalId=f"t{number}") for number in range(3)]
    earlier = append(team.agent, *turns[:2])
    again = append(team.member, *turns, turns[2])
    assert again[:2] == earlier == append(team.agent, *turns[:2])
    assert again[2] == again[3]
    assert chain() == [["Yes"] * 3]


def test_concurrent_appends_make_one_chain(team, chain):
    agent = team.agent
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: append(agent, turn("Ana", f"Turn {n}")), range(8)))
    [texts] = chain()
    assert sorted(texts) == [f"Turn {n}" for n in range(8)]


def test_a_bad_turn_is_named_and_nothing_is_stored(team):
    with refused("INVALID_INPUT", "turns.1.text"):
        append(team.agent, turn("Ana", "Fine"), turn("Bo", " "))
    assert append(team.agent) == []
    assert team.owner.count() == 0


def test_an_answer_is_found_by_its_speaker_and_the_question_before_it(team):
    append(team.agent, turn("Bo", "Hi Ana! Which instrument do you play?"))
    append(team.agent, turn("Ana", "The cello, since school."))
    append(team.agent, turn("Bo", "I play the drums."), session="another")
    assert team.agent.recall("Which instrument does Ana play?")[0] == "The cello, since school."
    assert team.agent.recall("What does Bo play?")[0] == "I play the drums."


def test_an_erased_question_leaves_no_trace_in_its_answer(team, stored_text):
    asked, _ = append(team.agent, turn("Bo", "Is the codename zebrawood?"), turn("Ana", "Yes."))
    team.owner.mutate("memoryErase", id=asked["id"])
    assert "zebrawood" not in stored_text(team)
