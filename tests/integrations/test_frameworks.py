"""Each example of examples/frameworks, with its real framework and a scripted model."""

import json

import pytest

from engram import Engram
from tests.support.model_server import Reply

EXAMPLES = [
    ("venv/bin/python", "with_openai_agents.py"),
    ("venv/bin/python", "with_pydantic_ai.py"),
    ("venv/bin/python", "with_agno.py"),
    ("node", "with_vercel_ai.ts"),
]
USER = "Zoë 李"
MESSAGE = "Which pets do I keep? Also, I am vegan."


def completion(finish_reason, **message):
    """With all the fields that the frameworks insist on."""
    choice = {"index": 0, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return Reply(
        {"id": "chat-1", "object": "chat.completion", "created": 1, "model": "chat", "usage": usage}
        | {"choices": [choice | {"message": {"role": "assistant", **message}}]}
    )


def calls(tool, **arguments):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    call = {"id": f"call-{tool}", "type": "function", "function": function}
    return completion("tool_calls", content=None, tool_calls=[call])


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example[1])
def test_an_example_gives_context_and_tools_and_stores_the_turn(example, run, team, model):
    team.owner.write("Never promise a refund.", memoryClass="RULE", enforcement=90)
    team.agent.user(USER).write("The user keeps two parrots as pets, {both} green.")
    team.agent.user("bob").write("The user keeps a ferret as a pet.")
    model.script(
        calls("memory_recall", query="pets"),
        calls("memory_forget", id="no such id"),
        calls("memory_write", content="The user is vegan."),
        completion("stop", content="Two parrots."),
    )

    ran = run(*example, USER, "chat-1", MESSAGE)

    assert (ran.returncode, ran.stdout) == (0, "Two parrots.\n"), ran.stderr
    prompt, recalled, refused, _ = (request.body["messages"] for request in model.requests)
    assert "Never promise a refund." in prompt[0]["content"]
    assert "two parrots as pets, {both} green" in prompt[0]["content"]
    assert "two parrots" in str(recalled[-1])
    assert "NOT_FOUND" in str(refused[-1])
    assert "ferret" not in str(model.requests)
    with Engram(team.owner.url, team.owner.key) as owner:
        own = owner.memories(scopes=[{"type": "USER", "name": USER}])
        assert {(it.session, it.speaker, it.content) for it in own if "{" not in it.content} == {
            (None, None, "The user is vegan."),
            ("chat-1", "user", MESSAGE),
            ("chat-1", "assistant", "Two parrots."),
        }
