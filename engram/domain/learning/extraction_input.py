"""What a language model is shown of a conversation, and all that its answer may refer to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from enum import StrEnum
from typing import Annotated, NamedTuple, Self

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


class LearningOptions(Input):
    session: Name
    user: Name | None = None
    scope: Scope | None = None
    subjects: EntityRefs = ()
    concepts: Annotated[tuple[ConceptDraft, ...], Field(max_length=limits.FILTER_VALUES)] = ()
    kind: ConversationKind = ConversationKind.GENERAL


class LearningRequest(LearningOptions):
    turns: Annotated[tuple[Turn, ...], Field(min_length=1, max_length=limits.LEARNED_TURNS)]
    background: bool = False

    @property
    def options(self) -> LearningOptions:
        return LearningOptions(
            **{name: getattr(self, name) for name in LearningOptions.model_fields}
        )


class DatedTurn(NamedTuple):
    """A stored turn, with its time in the speaker's own zone, which decides what "tomorrow" is."""

    turn: Memory
    at: datetime

    @classmethod
    def of(cls, turn: Memory, offset: timedelta | None = None) -> Self:
        zone = timezone(offset or timedelta())
        return cls(turn, (turn.occurred_at or turn.created_at).astimezone(zone))


@dataclass(frozen=True)
class ExtractionInput:
    session: str
    scope: Scope
    turns: Sequence[DatedTurn]
    user: str | None = None
    earlier: Sequence[Memory] = ()
    profile: Sequence[Memory] = ()
    session_context: Sequence[Memory] = ()
    subjects: Sequence[EntityRef] = ()
    concepts: Sequence[ConceptDraft] = ()
    cardinalities: Mapping[str, Cardinality] = field(default_factory=dict)
    """Those of the workspace's concepts."""
    kind: ConversationKind = ConversationKind.GENERAL
    summarizes_through: int = -1
    """The index of the turn up to which a new summary covers the session without a gap."""
    needs_summary: bool = False

    def concept(self, keyword: str) -> ConceptDraft:
        """A new concept with no cardinality is MULTIPLE, which never drops a value."""
        named = ConceptDraft.parse({"keyword": keyword})
        fitting = [c for c in self.concepts or [named] if c.keyword == named.keyword]
        if not fitting:
            raise not_given("concept")
        usual = self.cardinalities.get(named.keyword, Cardinality.MULTIPLE)
        return fitting[0].replace(cardinality=fitting[0].cardinality or usual)


def not_given(field: str) -> InvalidInput:
    return InvalidInput(f"{field}: is not one of those that the model was given")
