"""The tools that a model may call. MCP and OpenAI's function calling both draw on this list."""

from collections.abc import Mapping
from typing import Any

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


async def offered(api: Api, options: ToolOptions) -> list[type[Tool]]:
    """Those of the chosen set that the workspace's policy has not switched off."""
    chosen = _SETS[options.tools].values()
    try:
        policy = await api.policy()
    except Unreachable:  # The server may start later, and until then each call says what is wrong.
        return list(chosen)
    return [tool for tool in chosen if tool.is_on(policy)]


async def run(api: Api, name: str, arguments: str | Mapping[str, Any], options: ToolOptions) -> str:
    chosen = _SETS[options.tools]
    if name not in chosen:
        raise NotFound(f"There is no such tool. There are: {', '.join(chosen)}.")
    tool, ignored = read(chosen[name], arguments, options)
    reply = await tool.run(api, options)
    if ignored:
        reply += f"\nIgnored unknown arguments: {', '.join(map(quoted, ignored))}."
    return reply


def failure(error: EngramError) -> str:
    return f"Error {error.code}: {error.message}"
