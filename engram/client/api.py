"""Every call of the API, over any transport."""

from typing import Any

from engram.client.calls import call
from engram.client.governance import GovernanceCalls
from engram.client.memories import MemoryCalls
from engram.client.review import ReviewCalls
from engram.client.wire import Json, Request


class Api(MemoryCalls, ReviewCalls, GovernanceCalls):
    @call
    async def graphql(self, document: str, /, **variables: Any) -> Json:
        """Run your own GraphQL, and return its `data`. Any `userErrors` are yours to read."""
        return await self._transport(Request(document, variables, repeatable=False))
