"""The tools of a narrowed caller, which give a model no way to name a user."""

import json
import re
from contextlib import contextmanager

import pytest

from engram import Engram
from tests.support.api import refused
from tests.support.cli import Cli
from tests.support.mcp import over_http, over_stdio


@contextmanager
def session_of(team, way):
    env = {"ENGRAM_URL": team.agent.url, "ENGRAM_KEY": team.agent.key}
    connect = {
        "header": lambda: over_http(team.agent.user("zoë 7")),
        "bound key": lambda: over_http(team.key_of(team.agent, user="zoë 7")),
        "--user": lambda: over_stdio(env, args=("-m", "engram", "mcp", "--user", "zoë 7")),
    }
    with connect[way]() as session:
        yield session


def arguments_of(tools):
    return {name for tool in tools for name in tool["function"]["parameters"]["properties"]}


@pytest.mark.parametrize("way", ["header", "bound key", "--user"])
def test_mcp_acts_for_the_user_and_has_no_argument_for_one(team, bot, anna, way):
    anna.write("Lives at Lindenweg 4.")

    with session_of(team, way) as tool:
        listed = {name for it in tool.tools() for name in it.input_schema["properties"]}
        tool("update_profile", fields={"city": "Oslo"})
        tool("memory_remember", text="Never call me, always use email.")
        context = tool("memory_context", query="Where do I live?")
        recalled = tool("memory_recall", query="Call or email?")
        with refused("INVALID_INPUT"):
            tool("memory_recall", query="Where do I live?", user="anna")

    assert "user" not in listed
    assert bot.profile("zoë 7").fields == {"city": "Oslo"}
    assert re.findall("^## (.*)", context, re.MULTILINE) == ["The user", "The user's wishes"]
    assert 'WISH for user "zoë 7": "Never call me' in recalled


def test_function_calling_is_narrowed_by_the_client_or_by_its_key(team, bot, anna, client_of):
    device = client_of(team.key_of(team.agent, user="anna"))

    assert "user" in arguments_of(bot.openai_tools())
    for narrowed in (anna, device, bot.user("anna")):
        assert not {"user", "shared"} & arguments_of(narrowed.openai_tools(product="shop"))
        narrowed.call_tool("memory_write", {"content": "Likes green tea.", "user": "anna"})
        assert "green tea" in narrowed.call_tool("memory_recall", {"query": "tea"}, product="shop")


def test_a_user_forgets_only_their_own(bot, anna):
    shared = bot.write("Parcels go to the address on the order.")
    anna.write("My address for parcels is Lindenweg 4.")

    offer = anna.call_tool("memory_remember", {"text": "Forget my address for parcels."})
    [call] = re.findall(r"memory_forget (.*)", offer)

    assert anna.call_tool("memory_forget", call).startswith("ARCHIVED")
    assert "This is shared" in anna.call_tool("memory_forget", {"id": shared.id})


def test_the_configuration_keeps_the_user_or_is_refused(team):
    cli = Cli(team.agent)

    printed = cli("mcp", "config", "cursor", "--user", "u-17").out

    assert json.loads(printed)["mcpServers"]["engram"]["args"][-1] == "--user=u-17"
    assert cli("mcp", "config", "cursor", "--user", "").code != 0
    assert cli("mcp", "--user", "u-17", "config", "cursor").code != 0


def test_a_user_in_the_address_is_refused_and_not_ignored(team):
    answer = team.agent.http.post("/mcp?user=anna", headers=team.agent.headers, json={})

    assert (answer.status_code, answer.json()["field"]) == (400, "user")


def test_a_clients_mcp_endpoint_carries_its_key_and_its_user(team):
    with Engram(team.agent.url, team.agent.key) as engram:
        narrowed, wide = engram.user("zoë 7").mcp_endpoint(), engram.mcp_endpoint()

    url = f"{team.agent.url}/mcp"
    assert narrowed == {"url": url, "headers": team.agent.user("zoë 7").headers}
    assert wide == {"url": url, "headers": team.agent.headers}
