"""Offers the tools to a model through OpenAI's function calling."""

from collections.abc import Mapping
from typing import Any

from engram.client import tools
from engram.client.api import Api
from engram.client.transport.calls import call
from engram.domain.errors import Forbidden, UserError


class ApiWithTools(Api):
    @call
    async def openai_tools(self) -> list[Any]:
        """The MCP server's tools, as the `tools` of OpenAI's Chat Completions."""
        return [
            {
                "type": "function",
                "function": {
                    "name": tool.tool_name,
                    "description": tool.tool_description(),
                    "parameters": tool.parameters(),
                },
            }
            for tool in await tools.offered(self)
        ]

    @call
    async def call_tool(self, name: str, arguments: str | Mapping[str, Any]) -> str:
        """Run a model's tool call, and return the text to show it, which may be a refusal."""
        try:
            return await tools.run(self, name, arguments)
        except (UserError, Forbidden) as refusal:
            return tools.failure(refusal)
