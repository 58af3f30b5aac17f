"""The shapes of a language model's answers.

Servers agree on little of JSON Schema. So no field has a limit, and a default serves only a model
that was not held to the schema. Each shape has a field without one, so that `{}` is no answer.
"""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict

from engram.domain.learning.labelling import Kind
from engram.domain.memories.memory import Weight


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True)


class Time(Answer):
    words: str
    date: str | None = None


class Statements(Answer):
    facts: list[str]


class Sorting(Answer):
    kind: Literal[Kind, "chatter"]
    weight: Weight
    memory_class: Literal["OBSERVATION", "RULE"]


class Named(Answer):
    name: str
    type: str


class Names(Answer):
    entities: list[Named]
    times: list[Time] = []


class Link(Answer):
    source: str
    type: str
    target: str


class Relations(Answer):
    relations: list[Link]


class FieldValue(Answer):
    field: str
    value: str


class Profile(Answer):
    profile: list[FieldValue]


class ConceptValue(Answer):
    subject: str | None = None
    concept: str
    value: str


class Facts(Answer):
    values: list[ConceptValue]


class SessionState(Answer):
    summary: str | None
    goal: str | None = None
    plan: list[str] | None = None
    open_items: list[str] | None = None
    decisions: list[str] | None = None


class SessionSummary(SessionState):
    summary: str


class Verdict(StrEnum):
    SAME = "same"
    CHANGED = "changed"
    UNAFFECTED = "unaffected"


class Judgement(Answer):
    old_note: Verdict
