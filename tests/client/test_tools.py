"""What a model sends to the tools, and what it reads back."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.client.tools import TOOLS
from engram.client.tools.arguments import read
from engram.client.tools.tool import ToolOptions
from engram.domain.errors import InvalidInput
from engram.domain.ids import short_id
from tests.support.cli import run
from tests.support.mcp import over_http, over_stdio

NPM, PNPM = "We use npm to install packages.", "We have moved from npm to pnpm."


@pytest.fixture
def tool(agent):
    return lambda name, /, **arguments: agent.call_tool(name, arguments)


def follow(tool, reply):
    """Make the call that a reply gives, to the letter."""
    name, arguments = re.search(r"call (\w+) (\{.*\})", reply).groups()
    return tool(name, **json.loads(arguments))


def contents(team, **filter):
    return sorted(memory["content"] for memory in team.owner.list(**filter))


def test_a_write_names_what_it_may_outdate_and_the_call_that_replaces_it(tool, team):
    tool("memory_write", content=NPM, weight="high", tags=["build"])
    reply = tool("memory_write", content=PNPM)
    first, second = tool("memory_recall", query="npm").splitlines()

    assert NPM in reply
    assert f"POSSIBLY OUTDATED by the newer {first.split()[0]}" in second
    assert follow(tool, reply).startswith("ACTIVE")
    assert contents(team) == [PNPM]
    assert "OUTDATED" not in tool("memory_context", query="npm")


@pytest.mark.parametrize("memory_class", ["OBSERVATION", "RULE"])
def test_without_the_right_that_call_is_a_proposal(tool, team, memory_class):
    team.owner.write(NPM, memoryClass=memory_class)

    reply = follow(tool, tool("memory_write", content=PNPM))

    assert "waits for review" in reply
    assert NPM in contents(team)
    [proposal] = team.owner.list(statuses=["PROPOSED"])
    team.owner.approve(proposal)
    [left] = team.owner.list()
    assert (left["content"], left["memoryClass"]) == (PNPM, memory_class)


@pytest.mark.parametrize("memory_class", ["OBSERVATION", "RULE"])
def test_a_write_to_a_product_names_the_shared_memory_that_it_may_outdate(
    agent, team, memory_class
):
    def tool(name, /, **arguments):
        return agent.call_tool(name, arguments, product="shop")

    team.owner.write(NPM, memoryClass=memory_class)
    team.owner.write(NPM, scope={"type": "PRODUCT", "name": "blog"})

    reply = tool("memory_write", content=PNPM)

    assert (reply.count("This may outdate"), NPM in reply) == (1, True)
    assert "If it does in every project" in reply
    team.owner.approve(team.owner.get({"id": follow(tool, reply).split()[1]}))
    assert contents(team, scopes=[{"type": "WORKSPACE"}]) == [PNPM]


def test_a_product_may_repeat_what_is_shared(agent, team):
    team.owner.write(NPM)

    assert "\n" not in agent.call_tool("memory_write", {"content": NPM}, product="shop")


def test_a_request_to_forget_stores_nothing_and_names_the_memory(tool, team):
    tool("memory_write", content="The flag newcart is on.")
    tool("memory_write", content="Lunch is at noon.")

    reply = tool("memory_remember", text="Forget that flag newcart is on")

    assert team.owner.count() == 2
    assert "Lunch" not in reply
    assert follow(tool, reply).startswith("ARCHIVED")
    assert contents(team) == ["Lunch is at noon."]


def test_forgetting_a_rule_waits_for_review(tool, team):
    rule = team.owner.write("Never deploy on Fridays.", memoryClass="RULE")

    assert "waits for review" in tool("memory_forget", id=short_id(rule["id"]))
    assert team.owner.get(rule)["status"] == "ACTIVE"


def test_a_short_id_works_only_in_its_workspace(tool, team, other_team):
    ours, theirs = team.owner.write(NPM), other_team.owner.write(NPM)

    assert tool("memory_cite", ids=[short_id(ours["id"])]) == "Cited 1."
    assert tool("memory_cite", ids=[short_id(theirs["id"])]).startswith("Error NOT_FOUND")


def test_a_tool_can_propose_a_binding_rule(tool, team):
    tool("memory_write", content="Never run migrations on Fridays.", enforcement=90)
    [proposal] = team.owner.list(statuses=["PROPOSED"])
    team.owner.approve(proposal)

    assert tool("memory_context", query="lunch").startswith("## Rules that always apply")


def test_a_server_with_a_product_reads_and_writes_its_scope(local):
    for name in ("shop", "blog"):
        scope = {"type": "PRODUCT", "name": name}
        local.owner.write(f"Sign {name} commits.", memoryClass="RULE", enforcement=90, scope=scope)
    printed = run("mcp", "config", "cursor", "--product", "shop", "--tools", "coding").out

    with over_stdio(**json.loads(printed)["mcpServers"]["engram"]) as tool:
        names = {it.name for it in tool.tools()}
        read = tool("memory_context", query="lunch") + tool("memory_recall", query="Sign commits")
        own = tool("memory_write", content="The cart is in Redis.").split()[1]
        shared = tool("memory_write", content="Fridays are short.", shared=True).split()[1]

    assert names == {f"memory_{it}" for it in ("context", "recall", "write", "forget", "cite")}
    assert (read.count("Sign shop commits."), read.count("blog")) == (2, 0)
    assert local.owner.get({"id": own})["scope"] == {"type": "PRODUCT", "name": "shop"}
    assert local.owner.get({"id": shared})["scope"]["type"] == "WORKSPACE"


def test_over_http_the_address_names_the_product(team):
    with over_http(team.agent, query="product=shop&tools=coding") as tool:
        assert len(tool.tools()) == 5
        assert 'for product "shop"' in tool("memory_write", content="The cart is in Redis.")


def test_tools_that_replace_or_clear_say_so(team):
    with over_http(team.agent) as tool:
        destructive = {it.name for it in tool.tools() if it.annotations.destructive_hint}

    assert destructive == {
        "memory_write",
        "memory_forget",
        "create_entity",
        "update_profile",
        "update_session_context",
    }


@pytest.mark.parametrize(
    ("sent", "field", "stored"),
    [
        ({"tags": '["billing"]'}, "tags", ["billing"]),
        ({"tags": "billing"}, "tags", ["billing"]),
        ({"tags": "", "supersedes": "", "user": None, "weight": ""}, "tags", []),
        ({"weight": "High"}, "weight", "HIGH"),
        ({"memoryClass": "rule", "enforcement": "80"}, "enforcement", 80),
    ],
)
def test_arguments_are_read_as_clients_send_them(tool, team, sent, field, stored):
    id = tool("memory_write", content="We bill monthly.", **sent).split()[1]

    assert team.owner.get({"id": id})[field] == stored


def test_empty_still_clears_a_goal_and_null_a_profiles_field(tool):
    tool("update_session_context", session="s", goal="Get paid", plan='["Call"]')
    tool("update_profile", user="u", fields='{"name": "Ann", "city": "Oslo"}')
    tool("update_session_context", session="s", goal="", plan=None)
    tool("update_profile", user="u", fields={"city": None})

    left = tool("memory_context", query="lunch", user="u", session="s")

    assert [word in left for word in ("Call", "Ann", "paid", "Oslo")] == [True, True, False, False]


def test_an_unknown_key_is_ignored_and_the_reply_says_so(tool):
    reply = tool("memory_write", content="We bill monthly.", toolCallId="c-1")

    assert reply.startswith("ACTIVE")
    assert reply.endswith('Ignored unknown arguments: "toolCallId".')


@pytest.mark.parametrize("key", ["user_id", "customerId", "scope", "is_private", "needs-review"])
def test_an_unknown_key_that_would_restrict_the_write_is_refused(tool, team, key):
    reply = tool("memory_write", content="Ann is ill.", **{key: "x"})

    assert reply.startswith("Error INVALID_INPUT")
    assert "The arguments are: content" in reply
    assert team.owner.count() == 0


@pytest.mark.parametrize("metadata", [{"user_id": "ann"}, '{"user_id": "ann"}'])
def test_such_a_key_is_refused_inside_an_unknown_object_too(tool, team, metadata):
    reply = tool("memory_write", content="Ann is ill.", metadata=metadata)

    assert '"metadata.user_id" is no argument' in reply
    assert team.owner.count() == 0
    assert tool("memory_write", content="We bill monthly.", metadata={"n": 1}).startswith("ACTIVE")


def test_an_error_names_the_choices(tool):
    assert "CRITICAL" in tool("memory_write", content="We bill monthly.", weight="urgent")


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('[]{}",:a1 ', max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("a"), inner, max_size=2),
    max_leaves=3,
)


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(list(TOOLS.values())), st.data())
def test_any_arguments_are_read_or_refused_as_invalid(tool, data):
    sent = data.draw(st.fixed_dictionaries(dict.fromkeys(tool.__struct_fields__, values)))
    try:
        outcome = read(tool, sent, ToolOptions(product="shop")).tool
    except InvalidInput as refusal:
        outcome = refusal
    assert isinstance(outcome, tool | InvalidInput)
