"""Calls that store conversations, and learn from them."""

from collections.abc import Iterable

from engram.client.entity_references import references
from engram.client.inputs import ConceptInput, ConversationKind, EntityName, ScopeInput, TurnInput
from engram.client.results import Memory, Result
from engram.client.transport.calls import Calls, call
from engram.client.transport.wire import camel
from engram.domain.errors import ErrorCode


class NotExtracted(Result, frozen=True):
    code: ErrorCode
    message: str
    retryable: bool
    part: str | None


class Learned(Result, frozen=True):
    turns: list[Memory]
    memories: list[Memory]
    not_extracted: list[NotExtracted]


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

    @call
    async def learn(
        self,
        session: str,
        turns: Iterable[TurnInput],
        *,
        user: str | None = None,
        scope: ScopeInput | None = None,
        subjects: Iterable[EntityName] = (),
        concepts: Iterable[ConceptInput] = (),
        kind: ConversationKind | None = None,
    ) -> Learned:
        """Store turns, and have the server's language model extract what they teach."""
        lesson = {
            "session": session,
            "turns": list(map(camel, turns)),
            "user": user,
            "scope": scope,
            "subjects": references(subjects),
            "concepts": list(concepts),
            "kind": kind,
        }
        signature = "conversationLearn(input: ConversationLearnInput!)"
        return await self._mutate_whole(signature, Learned, input=lesson, repeatable=True)
