"""The tools that a model may call. MCP and OpenAI's function calling both draw on this list."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from engram.client.api import Api
from engram.client.connection import Unreachable
from engram.client.tools import knowledge, memory
from engram.client.tools.arguments import read
from engram.client.tools.tool import Tool, ToolOptions, ToolSet
from engram.domain.errors import EngramError, NotFound
from engram.domain.quoting import quoted

TOOLS: dict[str, type[Tool]] = {tool.tool_name: tool for tool in (*memory.TOOLS, *knowledge.TOOLS)}
_SETS: dict[ToolSet, dict[str, type[Tool]]] = {
    "all": TOOLS,
    "coding": {tool.tool_name: tool for tool in memory.FOR_CODING},
}


class Offer(NamedTuple):
    tools: list[type[Tool]]
    unlisted_arguments: frozenset[str]


async def offered(api: Api, options: ToolOptions) -> Offer:
    """Those of the chosen set that the workspace's policy has not switched off."""
    chosen = _SETS[options.tools].values()
    try:
        options = await _for_caller(api, options)
        policy = await api.policy()
    except Unreachable:  # The server may start later, and until then each call says what is wrong.
        return Offer(list(chosen), options.unlisted_arguments)
    return Offer([tool for tool in chosen if tool.is_on(policy)], options.unlisted_arguments)


async def run(api: Api, name: str, arguments: str | Mapping[str, Any], options: ToolOptions) -> str:
    chosen = _SETS[options.tools]
    if name not in chosen:
        raise NotFound(f"There is no such tool. There are: {', '.join(chosen)}.")
    options = await _for_caller(api, options)
    tool, ignored = read(chosen[name], arguments, options)
    reply = await tool.run(api, options)
    if ignored:
        reply += f"\nIgnored unknown arguments: {', '.join(map(quoted, ignored))}."
    return reply


def failure(error: EngramError) -> str:
    return f"Error {error.code}: {error.message}"


async def _for_caller(api: Api, options: ToolOptions) -> ToolOptions:
    return replace(options, user=await api._end_user())
