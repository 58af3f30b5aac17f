"""Every call of the API, over any transport."""

from collections.abc import Mapping
from typing import Any

from engram.client import tools
from engram.client.access import GovernanceCalls
from engram.client.conversations import ConversationCalls
from engram.client.entities import EntityCalls
from engram.client.facts import FactCalls
from engram.client.memories import MemoryCalls
from engram.client.profiles import ProfileCalls
from engram.client.recall import RecallCalls
from engram.client.review import ReviewCalls
from engram.client.state import StateCalls
from engram.client.transport.calls import call
from engram.client.transport.wire import Json, Request
from engram.domain.errors import Forbidden, UserError


class Api(
    MemoryCalls,
    RecallCalls,
    ConversationCalls,
    EntityCalls,
    FactCalls,
    ProfileCalls,
    StateCalls,
    ReviewCalls,
    GovernanceCalls,
):
    @call
    async def graphql(self, document: str, /, **variables: Any) -> Json:
        """Run your own GraphQL, and return its `data`. Any `userErrors` are yours to read."""
        return await self._transport(Request(document, variables, repeatable=False))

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
