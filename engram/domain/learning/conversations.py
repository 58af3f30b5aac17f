"""How a conversation's turns become memories."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence

from engram.domain.memories.drafts import Claim
from engram.domain.memories.memory import Scope, Source
from engram.domain.values import Content, Id, Input, Moment, Name, canonical_json

TURN_KIND = "turn"
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")


class TurnDraft(Input):
    speaker: Name
    text: Content
    at: Moment | None = None
    external_id: Id | None = None


def claims_of(session: str, turns: Sequence[TurnDraft], scope: Scope) -> list[Claim]:
    """A turn with an id or a time gets a key, by which a retry of it is known."""
    said: Counter[TurnDraft] = Counter()
    claims = []
    for turn in turns:
        said[turn] += 1
        moment = turn.at and [turn.at.isoformat(), turn.speaker, turn.text, said[turn]]
        mark = turn.external_id or moment
        digest = hashlib.sha256(canonical_json([session, mark]).encode()).hexdigest()
        claims.append(
            Claim(
                content=turn.text,
                kind=TURN_KIND,
                collection="episodic",
                source=Source.CONVERSATION,
                scope=scope,
                session=session,
                speaker=turn.speaker,
                occurred_at=turn.at,
                external_id=turn.external_id,
                idempotency_key=f"turn:{digest}" if mark else None,
            )
        )
    return claims


def placed(claim: Claim, index: int, text_before: str) -> Claim:
    """Give a turn its place. It is also found by its speaker, and by the questions it answers."""
    questions = (part for part in _SENTENCE_END.split(text_before) if part.endswith(("?", "？")))
    return claim.replace(
        turn_index=index,
        distinction=f"{claim.session}#{index}",
        search_context=" ".join([claim.speaker or "", *questions]),
    )
