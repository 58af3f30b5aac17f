"""Nodes for a graph with `messages`. They read `thread_id` and `user_id` from its configuration.

Given a `user_id` and no scope, a node is narrowed to that user.
"""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass

from langchain_core.messages import AnyMessage, BaseMessage, RemoveMessage, SystemMessage
from langchain_core.runnables import RunnableConfig
from langgraph.graph.message import REMOVE_ALL_MESSAGES, MessagesState
from langgraph.pregel._messages import StreamMessagesHandler

from engram.client.clients import Engram
from engram.client.facts import Fact
from engram.client.inputs import ConceptInput, EntityName, ScopeInput, TurnInput
from engram.client.langgraph.texts import as_query, storable
from engram.domain import limits
from engram.domain.quoting import quoted

MESSAGE_ID = "engram-memory"

_SPEAKERS = {"human": "user", "ai": "assistant"}


@dataclass(frozen=True)
class LoadFacts:
    """Puts the context for the user's last message, and the facts of `concepts`, in the prompt."""

    engram: Engram
    _: KW_ONLY
    concepts: Sequence[str] = ()
    scopes: Sequence[ScopeInput] = ()
    token_budget: int | None = None

    def __call__(
        self, state: MessagesState, config: RunnableConfig
    ) -> dict[str, list[BaseMessage]]:
        messages = [message for message in state["messages"] if message.id != MESSAGE_ID]
        text = "\n".join(self._lines(messages, config)).strip()
        loaded = [SystemMessage(text, id=MESSAGE_ID)] if text else []
        # Some models accept system messages only at the start.
        start = next((n for n, it in enumerate(messages) if it.type != "system"), len(messages))
        cleared = RemoveMessage(REMOVE_ALL_MESSAGES)
        _keep_out_of_streams(config, MESSAGE_ID, REMOVE_ALL_MESSAGES)
        return {"messages": [cleared, *messages[:start], *loaded, *messages[start:]]}

    def _lines(self, messages: list[AnyMessage], config: RunnableConfig) -> Iterator[str]:
        user, session = _setting(config, "user_id"), _setting(config, "thread_id")
        asked = (as_query(it.text) for it in reversed(messages) if it.type == "human")
        query = next(filter(None, asked), "the task at hand")
        engram = _client_for(self.engram, user, self.scopes)
        yield engram.context(
            query, self.token_budget, user=user, session=session, scopes=self.scopes
        ).text
        own: list[ScopeInput] = [{"type": "USER", "name": user}] if user else []
        scopes: list[ScopeInput] = [{"type": "WORKSPACE"}, *self.scopes, *own]
        if facts := [it for name in self.concepts for it in engram.facts(name, scopes=scopes)]:
            yield "\n## Saved answers, which may be unconfirmed"
            yield from map(_line, facts)


@dataclass(frozen=True)
class SaveFacts:
    """Stores the new messages as turns, and has the server's language model learn from them.

    A turn is sent once. If the model fails on it, this warns, and `Engram.learn` can try again.
    """

    engram: Engram
    _: KW_ONLY
    concepts: Sequence[ConceptInput] = ()
    subjects: Sequence[EntityName] = ()
    scope: ScopeInput | None = None

    def __call__(self, state: MessagesState, config: RunnableConfig) -> None:
        if not (turns := list(_turns(state["messages"]))):
            return
        session = _setting(config, "thread_id") or str(turns[0]["external_id"])
        user = _setting(config, "user_id")
        engram = _client_for(self.engram, user, self.scope)
        for batch in _batches(turns[_first_new(engram, session, turns) :]):
            learned = engram.learn(
                session,
                batch,
                user=user,
                scope=self.scope,
                subjects=self.subjects,
                concepts=self.concepts,
            )
            for missed in learned.not_extracted:
                warnings.warn(f"Stored, but not all was learned: {missed.message}", stacklevel=1)


def _keep_out_of_streams(config: RunnableConfig, *message_ids: str) -> None:
    """`stream_mode="messages"` emits each message in a node's output that it has not yet seen.

    LangGraph's tags can't prevent that: a node can't tag itself, nor the subgraph that it is in.
    """
    for handler in getattr(config.get("callbacks"), "handlers", ()):
        if isinstance(handler, StreamMessagesHandler):
            handler.seen.update(message_ids)


def _client_for(engram: Engram, user: str | None, scope: object) -> Engram:
    return engram if user is None or scope else engram.user(user)


def _first_new(engram: Engram, session: str, turns: list[TurnInput]) -> int:
    stored = {turn.external_id for turn in engram.memories(session=session)}
    last = (n for n, turn in enumerate(turns, 1) if turn["external_id"] in stored)
    return max(last, default=0)


def _setting(config: RunnableConfig, name: str) -> str | None:
    value = config.get("configurable", {}).get(name)
    return None if value is None else str(value)


def _line(fact: Fact) -> str:
    about = f" of {quoted(fact.subject.name)}" if fact.subject else ""
    return f"- {quoted(fact.concept.keyword)}{about}: {', '.join(map(quoted, fact.values))}"


def _turns(messages: list[AnyMessage]) -> Iterator[TurnInput]:
    """A message that is too long for one turn becomes several."""
    for message in messages:
        if speaker := _SPEAKERS.get(message.type):
            for start in range(0, len(message.text), limits.CONTENT_CHARS):
                if text := storable(message.text[start : start + limits.CONTENT_CHARS]).strip():
                    yield {"speaker": speaker, "text": text, "external_id": f"{message.id}/{start}"}


def _batches(turns: list[TurnInput]) -> list[list[TurnInput]]:
    batches: list[list[TurnInput]] = []
    for turn in turns:
        grown = [*batches[-1], turn] if batches else []
        size = sum(len(it["text"]) for it in grown)
        if 0 < len(grown) <= limits.LEARNED_TURNS and size <= limits.CONTENT_CHARS:
            batches[-1] = grown
        else:
            batches.append([turn])
    return batches
