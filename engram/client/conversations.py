"""Calls that store conversations, and learn from them."""

from collections.abc import Iterable

from engram.client.calls import Calls, call
from engram.client.inputs import ScopeInput, TurnInput
from engram.client.results import Memory
from engram.client.wire import camel


class ConversationCalls(Calls):
    @call
    async def append_turns(
        self, session: str, turns: Iterable[TurnInput], *, scope: ScopeInput | None = None
    ) -> list[Memory]:
        """Add turns to the end of a conversation."""
        return await self._mutate(
            "conversationAppend(session: String!, turns: [TurnInput!]!, scope: ScopeInput)",
            "memories",
            list[Memory],
            session=session,
            turns=list(map(camel, turns)),
            scope=scope,
            repeatable=True,
        )
