"""What a language model may find in a conversation, and the claims that each finding becomes.

A finding is untrusted. It has no field for a status, an author, a scope or the class FACT.
"""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from engram.domain import limits
from engram.domain.errors import LimitExceeded
from engram.domain.knowledge.entities import BUILT_IN_RELATIONS, BUILT_IN_TYPES, EntityRef
from engram.domain.knowledge.facts import FactDraft, fact_claim
from engram.domain.knowledge.profiles import ProfileUpdate, SessionUpdate
from engram.domain.knowledge.statements import EntityFactDraft, EventDraft, RelationDraft
from engram.domain.learning.extraction_input import DatedTurn, ExtractionInput, not_given
from engram.domain.learning.labelling import LABELS, Labels
from engram.domain.learning.relative_time import resolve
from engram.domain.memories.drafts import Claim
from engram.domain.memories.memory import Memory
from engram.domain.values import normalise

T = TypeVar("T")


class Named(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str = Field(description="The fullest name known, never a pronoun.")
    type: str = Field(description=f"Usually one of {', '.join(sorted(BUILT_IN_TYPES))}.")


Entities = Mapping[Named, EntityRef]


class Finding(BaseModel):
    guidance: ClassVar[str]
    """Tells the model what belongs in a list of these."""

    turn: int

    @property
    def names(self) -> Sequence[Named]:
        return ()

    def claims(self, given: ExtractionInput, entities: Entities) -> list[Claim]:
        """`entities` resolves each of `names`. A finding that can't be right raises `UserError`."""
        raise NotImplementedError

    def said(self, given: ExtractionInput) -> DatedTurn:
        return _shown(given.turns, self.turn, "turn")

    def replaced(self, given: ExtractionInput) -> Memory | None:
        return None


class _Replacing(Finding):
    replaces: int | None = Field(
        default=None, description="The number of a known memory that this makes out of date."
    )

    def replaced(self, given: ExtractionInput) -> Memory | None:
        return None if self.replaces is None else _shown(given.related, self.replaces, "replaces")


class Note(_Replacing, Labels):
    guidance = f"lasting knowledge that fits no other list, each as one full sentence.\n{LABELS}"

    content: str

    def claims(self, given: ExtractionInput, entities: Entities) -> list[Claim]:
        fields = self.model_dump(include={"content", *Labels.model_fields})
        about = [entities[name] for name in self.names]
        return [Claim.parse(fields | {"entities": about, "scope": given.scope})]


class Lesson(Note):
    guidance = (
        "only decisions with their reasons, the causes of bugs, and the user's corrections of the "
        "assistant, each as one full sentence that stands alone. Not the steps of the work, nor "
        f"what the code itself shows.\n{LABELS}"
    )


class NoteOnEntities(Note):
    entities: list[Named] = []

    @property
    def names(self) -> Sequence[Named]:
        return self.entities


class EntityFact(_Replacing):
    guidance = "what is true of one person, organization or thing."

    entity: Named
    content: str

    @property
    def names(self) -> Sequence[Named]:
        return [self.entity]

    def claims(self, given: ExtractionInput, entities: Entities) -> list[Claim]:
        return [EntityFactDraft.parse(self._statement(given, entities, self.content)).claim()]

    def _statement(
        self, given: ExtractionInput, entities: Entities, content: str
    ) -> dict[str, Any]:
        return {"entity": entities[self.entity], "content": content, "scope": given.scope}


class Event(EntityFact):
    guidance = (
        "what happened or is planned. Keep the time out of `content`. For `when`, copy words such "
        'as "last month", "two weeks ago" or "tomorrow at 3pm", or else give an ISO 8601 date.'
    )

    when: str
    participants: list[Named] = []

    @property
    def names(self) -> Sequence[Named]:
        return [self.entity, *self.participants]

    def claims(self, given: ExtractionInput, entities: Entities) -> list[Claim]:
        said_at = self.said(given).at
        if period := resolve(self.when, said_at):
            event = self._statement(given, entities, f"{self.content} ({period.label})")
            others = [entities[name] for name in self.participants]
            dated = event | {"occurred_at": period.start, "participants": others}
            return [EventDraft.parse(dated).claim()]
        # A guessed date would be trusted later, so the speaker's words are kept as a fact.
        undated = f"{self.content} ({self.when}, as said on {said_at:%Y-%m-%d})"
        return [EntityFactDraft.parse(self._statement(given, entities, undated)).claim()]


class Relation(_Replacing):
    guidance = f"how two entities relate: {', '.join(sorted(BUILT_IN_RELATIONS))}, or another type."

    source: Named
    type: str
    target: Named

    @property
    def names(self) -> Sequence[Named]:
        return [self.source, self.target]

    def claims(self, given: ExtractionInput, entities: Entities) -> list[Claim]:
        ends = {"source": entities[self.source], "target": entities[self.target]}
        return [RelationDraft.parse(ends | {"type": self.type, "scope": given.scope}).claim()]


class ConceptFact(Finding):
    guidance = (
        "one value each for the given `concepts` and `subjects`. If no concepts are given, name "
        "each with a short keyword. If no subjects are given, leave `subject` null."
    )

    subject: str | None = None
    concept: str
    value: str

    def claims(self, given: ExtractionInput, entities: Entities) -> list[Claim]:
        subjects = {normalise(subject.name or ""): subject for subject in given.subjects}
        subject = _shown(subjects, normalise(self.subject or ""), "subject") if subjects else None
        concept = given.concept(self.concept)
        draft = FactDraft.parse({"concept": concept, "values": [self.value]})
        return [fact_claim(concept, draft.values[0], subject, given.scope)]


class ProfileField(Finding):
    guidance = "what users say of themselves, such as `name` or `time_zone`. Reuse a field's name."

    field: str
    value: str

    def claims(self, given: ExtractionInput, entities: Entities) -> list[Claim]:
        update = ProfileUpdate.parse({"user": given.user, "fields": {self.field: self.value}})
        if len(update.slots.fields(given.profile) | update.fields) > limits.RECORD_FIELDS:
            raise LimitExceeded(f"A profile has at most {limits.RECORD_FIELDS} fields.")
        return update.claims()


class SessionState(Finding):
    guidance = (
        "at most one, for the conversation as it stands after the last turn. A part that you give "
        "replaces the earlier one in full, so leave null each part that has not changed."
    )

    summary: str | None = None
    goal: str | None = None
    plan: list[str] | None = None
    open_items: list[str] | None = None
    decisions: list[str] | None = None

    def claims(self, given: ExtractionInput, entities: Entities) -> list[Claim]:
        return self._update(given).claims()

    def cleared(self, given: ExtractionInput) -> list[Memory]:
        update = self._update(given)
        held = update.slots.fields(given.session_context)
        return [held[name] for name in update.cleared if name in held]

    def _update(self, given: ExtractionInput) -> SessionUpdate:
        parts = self.model_dump(exclude={"turn"})
        return SessionUpdate.parse(parts | {"session": given.session, "user": given.user})


def _shown(choices: Mapping[Any, T], key: object, field: str) -> T:
    if key not in choices:
        raise not_given(field)
    return choices[key]
