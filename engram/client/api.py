"""Every call of the API, over any transport."""

from typing import Any

from engram.client.access import GovernanceCalls
from engram.client.conversations import ConversationCalls
from engram.client.end_users import EndUserCalls
from engram.client.entities import EntityCalls
from engram.client.facts import FactCalls
from engram.client.memories import MemoryCalls
from engram.client.profiles import ProfileCalls
from engram.client.recall import RecallCalls
from engram.client.review import ReviewCalls
from engram.client.state import StateCalls
from engram.client.transport.calls import call
from engram.client.transport.wire import Json, Request


class Api(
    MemoryCalls,
    RecallCalls,
    ConversationCalls,
    EntityCalls,
    FactCalls,
    ProfileCalls,
    StateCalls,
    EndUserCalls,
    ReviewCalls,
    GovernanceCalls,
):
    @call
    async def graphql(self, document: str, /, **variables: Any) -> Json:
        """Run your own GraphQL, and return its `data`. Any `userErrors` are yours to read."""
        return await self._transport(Request(document, variables, repeatable=False))
