"""What a language model is shown of a conversation, and all that its answer may refer to."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Annotated, NamedTuple

from pydantic import Field

from engram.domain import limits
from engram.domain.errors import InvalidInput
from engram.domain.knowledge.entities import EntityRef
from engram.domain.knowledge.facts import Cardinality, ConceptDraft
from engram.domain.learning.conversations import TurnDraft
from engram.domain.memories.drafts import EntityRefs
from engram.domain.memories.memory import Memory, Scope
from engram.domain.values import Input, Name


class ConversationKind(StrEnum):
    """From a coding agent's session, only decisions, causes of bugs and corrections are learned.
    They wait for review, and the turns are archived once they have been read."""

    GENERAL = "GENERAL"
    CODING = "CODING"


class Turn(TurnDraft):
    at: datetime | None = None
    """Unlike a `Moment`, it keeps its offset from UTC."""


class LearningRequest(Input):
    session: Name
    turns: Annotated[tuple[Turn, ...], Field(min_length=1, max_length=limits.LEARNED_TURNS)]
    user: Name | None = None
    scope: Scope | None = None
    subjects: EntityRefs = ()
    concepts: Annotated[tuple[ConceptDraft, ...], Field(max_length=limits.FILTER_VALUES)] = ()
    kind: ConversationKind = ConversationKind.GENERAL


class DatedTurn(NamedTuple):
    """A stored turn, with its time in the speaker's own zone, which decides what "tomorrow" is."""

    turn: Memory
    at: datetime


@dataclass(frozen=True)
class ExtractionInput:
    """The model names turns and memories by number, so it can reach only those it was shown."""

    session: str
    scope: Scope
    turns: Mapping[int, DatedTurn]
    user: str | None = None
    earlier: Sequence[Memory] = ()
    related: Mapping[int, Memory] = field(default_factory=dict)
    profile: Sequence[Memory] = ()
    session_context: Sequence[Memory] = ()
    subjects: Sequence[EntityRef] = ()
    concepts: Sequence[ConceptDraft] = ()
    cardinalities: Mapping[str, Cardinality] = field(default_factory=dict)
    """Those of the workspace's concepts."""
    kind: ConversationKind = ConversationKind.GENERAL

    def concept(self, keyword: str) -> ConceptDraft:
        """A new concept with no cardinality is MULTIPLE, which never drops a value."""
        named = ConceptDraft.parse({"keyword": keyword})
        fitting = [c for c in self.concepts or [named] if c.keyword == named.keyword]
        if not fitting:
            raise not_given("concept")
        usual = self.cardinalities.get(named.keyword, Cardinality.MULTIPLE)
        return fitting[0].replace(cardinality=fitting[0].cardinality or usual)

    def material(self) -> str:
        """JSON, so that no turn can pose as another part."""
        parts = {
            "user": self.user,
            "profile": _fields(self.profile),
            "session_context": _fields(self.session_context),
            "subjects": [subject.name for subject in self.subjects],
            "concepts": {concept.keyword: concept.description for concept in self.concepts},
            "known": [
                {"number": number, "text": m.text, "entities": {e.name: e.type for e in m.entities}}
                for number, m in self.related.items()
            ],
            "earlier": [{"speaker": turn.speaker, "text": turn.content} for turn in self.earlier],
            "turns": [
                {
                    "turn": number,
                    "speaker": turn.speaker,
                    "at": f"{at:%A %Y-%m-%d %H:%M}",
                    "text": turn.content,
                }
                for number, (turn, at) in self.turns.items()
            ],
        }
        return json.dumps({name: part for name, part in parts.items() if part}, ensure_ascii=False)


def not_given(field: str) -> InvalidInput:
    return InvalidInput(f"{field}: is not one of those that the model was given")


def _fields(memories: Sequence[Memory]) -> dict[str | None, str]:
    return {memory.title: memory.content for memory in memories if not memory.sensitive}
