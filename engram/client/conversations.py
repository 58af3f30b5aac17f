"""Calls that store conversations, and learn from them."""

from collections.abc import Iterable
from datetime import datetime

from engram.client.entity_references import references
from engram.client.inputs import (
    ConceptInput,
    ConversationKind,
    EntityName,
    LearningStatus,
    ScopeInput,
    TurnInput,
)
from engram.client.profiles import SessionContext
from engram.client.results import Memory, Result
from engram.client.transport.calls import Calls, call
from engram.client.transport.wire import camel
from engram.domain.errors import ErrorCode

_LEARN = "conversationLearn(input: ConversationLearnInput!)"


class NotExtracted(Result, frozen=True):
    code: ErrorCode
    message: str
    retryable: bool
    part: str | None


class Learned(Result, frozen=True):
    turns: list[Memory]
    memories: list[Memory]
    not_extracted: list[NotExtracted]


class LearningJob(Result, frozen=True):
    id: str
    status: LearningStatus
    session: str
    attempts: int
    created_at: datetime
    finished_at: datetime | None
    memories: list[Memory]
    not_extracted: list[NotExtracted]


class Compressed(Result, frozen=True):
    text: str
    session_context: SessionContext | None
    facts: list[Memory]
    through: Memory | None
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
        lesson = _lesson(session, turns, user, scope, subjects, concepts, kind)
        return await self._mutate_whole(_LEARN, Learned, input=lesson, repeatable=True)

    @call
    async def learn_in_background(
        self,
        session: str,
        turns: Iterable[TurnInput],
        *,
        user: str | None = None,
        scope: ScopeInput | None = None,
        subjects: Iterable[EntityName] = (),
        concepts: Iterable[ConceptInput] = (),
        kind: ConversationKind | None = None,
    ) -> LearningJob:
        """Like `learn`, but return once the turns are stored."""
        lesson = _lesson(session, turns, user, scope, subjects, concepts, kind)
        lesson["background"] = True
        return await self._mutate(_LEARN, "job", LearningJob, input=lesson, repeatable=True)

    @call
    async def learning_job(self, id: str) -> LearningJob | None:
        """How far a job of `learn_in_background` is, and what it learned."""
        return await self._maybe("learningJob(id: ID!)", LearningJob, id=id)

    @call
    async def compress(
        self,
        session: str,
        *,
        user: str | None = None,
        scope: ScopeInput | None = None,
        keep_turns: int | None = None,
    ) -> Compressed:
        """Sum up a session's stored turns, except the latest. The result's `text` can take the
        place of the turns up to `through` in a prompt."""
        wanted = {"session": session, "user": user, "scope": scope, "keepTurns": keep_turns}
        signature = "conversationCompress(input: ConversationCompressInput!)"
        return await self._mutate_whole(signature, Compressed, input=wanted, repeatable=True)


def _lesson(
    session: str,
    turns: Iterable[TurnInput],
    user: str | None,
    scope: ScopeInput | None,
    subjects: Iterable[EntityName],
    concepts: Iterable[ConceptInput],
    kind: ConversationKind | None,
) -> dict[str, object]:
    return {
        "session": session,
        "turns": list(map(camel, turns)),
        "user": user,
        "scope": scope,
        "subjects": references(subjects),
        "concepts": list(concepts),
        "kind": kind,
    }
