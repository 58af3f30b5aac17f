"""Offers the tools to a model through OpenAI's function calling."""

from collections.abc import Mapping
from typing import Any

from engram.client.api import Api
from engram.client.tools import failure, offered, run
from engram.client.tools.tool import ToolOptions, ToolSet
from engram.client.transport.calls import call
from engram.domain.errors import Forbidden, UserError


class ApiWithTools(Api):
    @call
    async def openai_tools(
        self, *, tools: ToolSet = "all", product: str | None = None
    ) -> list[Any]:
        """The MCP server's tools, as the `tools` of OpenAI's Chat Completions."""
        offer = await offered(self, ToolOptions(tools, product))
        return [
            {
                "type": "function",
                "function": {
                    "name": tool.tool_name,
                    "description": tool.tool_description(),
                    "parameters": tool.parameters(offer.unlisted_arguments),
                },
            }
            for tool in offer.tools
        ]

    @call
    async def call_tool(
        self,
        name: str,
        arguments: str | Mapping[str, Any],
        *,
        tools: ToolSet = "all",
        product: str | None = None,
    ) -> str:
        """Run a model's tool call, and return the text to show it, which may be a refusal."""
        options = ToolOptions(tools, product)
        try:
            return await run(self, name, arguments, options)
        except (UserError, Forbidden) as refusal:
            return failure(refusal)
