"""The ready-made nodes, in a compiled graph with a checkpointer."""

import asyncio

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from engram import Engram
from engram.client.langgraph import LoadFacts, SaveFacts
from engram.domain import limits
from tests.support.language import asked, finds
from tests.support.model_server import fails

PLAN = {"keyword": "plan", "description": "What the customer pays for", "cardinality": "SINGLE"}


@pytest.fixture
def chat(learners):
    """Send messages, and return the prompt that the graph's model was given."""
    prompts = []

    def answer(state: MessagesState):
        prompts.append(state["messages"])
        return {"messages": [("ai", "Noted.")]}

    def say(*messages, thread="t-1", user="ann"):
        graph.invoke(
            {"messages": list(messages)}, {"configurable": {"thread_id": thread, "user_id": user}}
        )
        return prompts[-1]

    with Engram(learners.agent.url, learners.agent.key) as engram:
        load = LoadFacts(engram, concepts=["plan"])
        save = SaveFacts(engram, concepts=[PLAN], subjects=["Acme"])
        builder = StateGraph(MessagesState).add_sequence([load, answer, save])
        graph = builder.add_edge(START, "LoadFacts").compile(checkpointer=InMemorySaver())
        yield say


def turns(team):
    return [turn["content"] for turn in reversed(team.owner.list(session="t-1"))]


def test_a_fact_from_one_conversation_is_in_that_users_next_prompt(chat, model):
    fact = {"subject": "Acme", "concept": "plan", "value": "Platinum"}
    finds(model, Facts={"values": [fact]})
    chat("Acme has upgraded.")
    finds(model)

    own, others = chat("Hello", thread="t-2"), chat("Hello", thread="t-3", user="bob")

    assert '"plan" of "Acme": "Platinum"' in own[0].text
    assert "Platinum" not in str(others)


def test_a_thread_keeps_one_memory_message_and_saves_each_turn_once(chat, model, learners):
    learners.owner.write("Never promise a refund.", memoryClass="RULE", enforcement=90)
    finds(model)
    chat(("system", "Be brief."), "Hello")

    prompt = chat("Thanks\0")

    assert [message.type for message in prompt] == ["system", "system", "human", "ai", "human"]
    assert "Never promise a refund." in prompt[1].text
    assert turns(learners) == ["Hello", "Noted.", "Thanks", "Noted."]


@pytest.mark.parametrize("nested", [False, True])
def test_a_stream_of_messages_shows_the_answer_and_not_the_memory(learners, nested):
    learners.owner.write("Never promise a refund.", memoryClass="RULE", enforcement=90)
    question = {"messages": [("user", "Hello")]}

    def answer(state: MessagesState):
        assert "Never promise a refund." in state["messages"][0].text
        return {"messages": [AIMessage("Noted.")]}

    def chain(*nodes):
        builder = StateGraph(MessagesState).add_sequence(nodes)
        return builder.add_edge(START, nodes[0][0]).compile()

    async def streamed():
        return [it.text async for it, _ in graph.astream(question, stream_mode="messages")]

    with Engram(learners.agent.url, learners.agent.key) as engram:
        graph = chain(("load", LoadFacts(engram)), ("answer", answer))
        graph = chain(("inner", graph)) if nested else graph

        assert [it.text for it, _ in graph.stream(question, stream_mode="messages")] == ["Noted."]
        assert asyncio.run(streamed()) == ["Noted."]


def test_a_long_message_is_kept_whole_even_if_the_model_fails(chat, model, learners, monkeypatch):
    monkeypatch.setattr(limits, "CONTENT_CHARS", 12)
    finds(model, Statements=fails(400))

    with pytest.warns(UserWarning, match="not all was learned"):
        chat("Acme went to Pro.")

    assert turns(learners) == ["Acme went to", "Pro.", "Noted."]
    assert len(asked(model, "Statements")) == 2


def test_turns_that_the_model_failed_on_can_be_learned_from_later(chat, model, learners):
    fact = {"subject": "Acme", "concept": "plan", "value": "Platinum"}
    finds(model, Statements=fails(400))
    with pytest.warns(UserWarning, match="not all was learned"):
        chat("Acme has upgraded.")

    finds(model, Facts={"values": [fact]})
    with Engram(learners.agent.url, learners.agent.key) as engram:
        stored = sorted(engram.memories(session="t-1"), key=lambda turn: turn.id)
        again = [
            {"speaker": t.speaker, "text": t.content, "external_id": t.external_id} for t in stored
        ]
        learned = engram.learn("t-1", again, user="ann", subjects=["Acme"], concepts=[PLAN])

    assert [memory.content for memory in learned.memories] == ["Platinum"]
    assert [turn.id for turn in learned.turns] == [turn.id for turn in stored]
