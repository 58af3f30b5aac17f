"""The tools that a model may call. MCP and OpenAI's function calling both draw on this list."""

from collections.abc import Mapping
from typing import Any

import msgspec

from engram.client.api import Api
from engram.client.connection import Unreachable
from engram.client.tools import knowledge, memory
from engram.client.tools.tool import Tool
from engram.domain.errors import EngramError, InvalidInput, NotFound

TOOLS: dict[str, type[Tool]] = {tool.tool_name: tool for tool in (*memory.TOOLS, *knowledge.TOOLS)}


async def offered(api: Api) -> list[type[Tool]]:
    """The tools that the workspace's policy has not switched off."""
    try:
        policy = await api.policy()
    except Unreachable:  # The server may start later, and until then each call says what is wrong.
        return list(TOOLS.values())
    return [tool for tool in TOOLS.values() if tool.is_on(policy)]


async def run(api: Api, name: str, arguments: str | Mapping[str, Any]) -> str:
    if name not in TOOLS:
        raise NotFound(f"There is no such tool. There are: {', '.join(TOOLS)}.")
    try:
        given = msgspec.json.decode(arguments or "{}") if isinstance(arguments, str) else arguments
        tool = msgspec.convert(given, TOOLS[name], strict=False)
    except ValueError as error:
        raise InvalidInput(str(error)) from None
    return await tool.run(api)


def failure(error: EngramError) -> str:
    return f"Error {error.code}: {error.message}"
