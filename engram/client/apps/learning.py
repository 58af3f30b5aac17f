"""Has the server learn from a finished session."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from engram.client.apps.events import Event
from engram.client.apps.repository import product_of
from engram.client.apps.session import Sessions
from engram.client.apps.transcripts import Message, messages_in
from engram.client.clients import Engram
from engram.client.inputs import ScopeInput, TurnInput
from engram.domain import limits
from engram.domain.errors import ModelNotConfigured, ModelUnavailable

TURN_CHARS = 4_000


def learn(engram: Engram, event: Event, product: str | None, sessions: Sessions) -> None:
    """A session that is resumed and ends again sends only its new turns."""
    if not engram.graphql("{ viewer { hasLanguageModel } }")["viewer"]["hasLanguageModel"]:
        raise ModelNotConfigured("The server has no language model, so nothing was sent.")
    transcript = Path(event.transcript).read_text(encoding="utf-8-sig", errors="replace")
    turns = [_turn(*numbered) for numbered in enumerate(messages_in(transcript))]
    name = product or product_of(event.folder)
    scope: ScopeInput | None = {"type": "PRODUCT", "name": name} if name else None
    for batch in _batches(turns[sessions.load(event.session)["learned_turns"] :]):
        learned = engram.learn(f"{event.app}:{event.session}", batch, scope=scope, kind="CODING")
        for failure in (gap for gap in learned.not_extracted if gap.part is None):
            raise ModelUnavailable(failure.message)
        session = sessions.load(event.session)
        session["learned_turns"] += len(batch)
        sessions.save(event.session, session)


def _turn(number: int, message: Message) -> TurnInput:
    """A long message keeps whole lines from its start and its end.

    Half a line could be half a secret, which redaction would not recognise.
    """
    text, half = message.text, TURN_CHARS // 2
    if len(text) > TURN_CHARS:
        start, end = text[:half].rpartition("\n")[0], text[-half:].partition("\n")[2]
        text = f"{start}\n[…]\n{end}"
    return {"speaker": message.speaker, "text": text, "external_id": str(number)}


def _batches(turns: Iterable[TurnInput]) -> Iterator[list[TurnInput]]:
    batch: list[TurnInput] = []
    for turn in turns:
        chars = sum(len(it["text"]) for it in (*batch, turn))
        if chars > limits.CONTENT_CHARS or len(batch) == limits.LEARNED_TURNS:
            yield batch
            batch = []
        batch.append(turn)
    if batch:
        yield batch
