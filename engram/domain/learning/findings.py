"""Turns a model's answers into claims. One that can't be right raises `UserError`."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from engram.domain import limits
from engram.domain.errors import LimitExceeded
from engram.domain.knowledge.entities import EntityRef, canonical_relation
from engram.domain.knowledge.facts import FactDraft, fact_claim
from engram.domain.knowledge.profiles import ProfileUpdate, SessionUpdate
from engram.domain.knowledge.statements import EntityFactDraft, EventDraft, RelationDraft
from engram.domain.learning import grounding
from engram.domain.learning.answers import (
    ConceptValue,
    FieldValue,
    Link,
    SessionState,
    Time,
)
from engram.domain.learning.extraction import Finding, Modes, Part
from engram.domain.learning.extraction_input import DatedTurn, ExtractionInput, not_given
from engram.domain.learning.labelling import Labels
from engram.domain.learning.relative_time import WEEKDAYS, Period, resolve
from engram.domain.memories.drafts import Claim
from engram.domain.memories.memory import Memory, Scope, Weight
from engram.domain.recall.languages import is_other_language
from engram.domain.review.policy import LearningMode
from engram.domain.values import normalise

Entities = Mapping[str, EntityRef]
"""By the name that the model gave."""

ON_ENTITIES = (Part.ENTITY_FACTS, Part.RELATIONS, Part.EVENTS)
_OF_THINGS = frozenset({"owned_by", "created_by"})
_ONE_WAY = _OF_THINGS | {"works_at", "located_in", "part_of"}
_PLAIN_KINDS = ("fact", "routine-change")
SUMMARIZED_THROUGH = "summarizedThrough"
"""In a summary's metadata: the scope of the turns that it covers, and the index of the last."""


class Statement(NamedTuple):
    text: str
    said: DatedTurn
    labels: Labels


def named_in(text: str, entities: Entities) -> dict[EntityRef, int]:
    """Where each is first named, in that order."""
    places = ((grounding.position_of(name, text), name) for name in entities)
    found: dict[EntityRef, int] = {}
    for at, name in sorted((at, name) for at, name in places if at is not None):
        found.setdefault(entities[name], at)
    return found


def of_statement(
    statement: Statement,
    entities: Entities,
    times: Sequence[Time],
    modes: Modes,
    given: ExtractionInput,
) -> Finding:
    """An event if it has a time and names an entity, that entity's fact if it begins with its
    name, and otherwise a note."""
    text, (turn, said_at), labels = statement
    places = named_in(text, entities)
    named = list(places)[: limits.ENTITIES]
    its_times = [it for it in times if _is_in(it.words, text, turn.content)]
    when, period = _best_of(its_times, text, said_at)
    content = _dated(text, when, period, said_at) if when else text

    is_plain = labels.memory_class == "OBSERVATION" and labels.weight is not Weight.CRITICAL
    if named and is_plain and labels.kind in _PLAIN_KINDS:  # These two have no labels.
        about = {"entity": named[0], "content": content, "scope": given.scope}
        if period and Part.EVENTS in modes:
            event = about | {"occurred_at": period.start, "participants": named[1:]}
            return Finding(Part.EVENTS, turn, EventDraft.parse(event).claim())
        if places[named[0]] == 0 and Part.ENTITY_FACTS in modes:
            fact = EntityFactDraft.parse(about).claim().replace(entities=tuple(named[1:]))
            return Finding(Part.ENTITY_FACTS, turn, fact)
    listed = [] if LearningMode.PROPOSE in map(modes.get, ON_ENTITIES) else named
    note = dict(labels) | {"content": content, "entities": listed, "scope": given.scope}
    return Finding(Part.MEMORIES, turn, Claim.parse(note))


def possible_links(links: Sequence[Link], entities: Entities) -> list[Link]:
    """A small model joins any two names. Without its link, a statement is stored as it is."""
    stated = {(it.source, canonical_relation(it.type), it.target) for it in links}

    def is_possible(link: Link) -> bool:
        if link.source == link.target or not entities.keys() >= {link.source, link.target}:
            return False
        type = canonical_relation(link.type)
        if type in _ONE_WAY and (link.target, type, link.source) in stated:
            return False
        if type == "located_in":
            return entities[link.target].type != "person"
        return type not in _OF_THINGS or entities[link.source].type != "person"

    return list(filter(is_possible, links))


def of_link(
    link: Link, statements: Sequence[Statement], entities: Entities, given: ExtractionInput
) -> Finding:
    """One statement must name both of its ends."""
    names = (link.source, link.target)
    for statement in statements:
        if all(grounding.position_of(name, statement.text) is not None for name in names):
            ends = {"source": entities[link.source], "target": entities[link.target]}
            draft = RelationDraft.parse(ends | {"type": link.type, "scope": given.scope})
            return Finding(Part.RELATIONS, statement.said.turn, draft.claim())
    raise grounding.not_said()


def of_concept_value(found: ConceptValue, turn: Memory, given: ExtractionInput) -> Finding:
    subjects = {normalise(subject.name or ""): subject for subject in given.subjects}
    subject = subjects.get(normalise(found.subject or ""))
    if subjects and not subject:
        raise not_given("subject")
    concept = given.concept(found.concept)
    [value] = FactDraft.parse({"concept": concept, "values": [found.value]}).values
    claim = fact_claim(concept, value, subject, given.scope)
    return Finding(Part.FACTS, turn, claim)


def of_field_value(found: FieldValue, turn: Memory, given: ExtractionInput) -> Finding:
    update = ProfileUpdate.parse({"user": given.user, "fields": {found.field: found.value}})
    if len(update.slots.fields(given.profile) | update.fields) > limits.RECORD_FIELDS:
        raise LimitExceeded(f"A profile has at most {limits.RECORD_FIELDS} fields.")
    [claim] = update.claims()
    return Finding(Part.PROFILE, turn, claim)


def of_session(state: SessionState, given: ExtractionInput) -> tuple[list[Finding], list[Memory]]:
    """The new parts of the session's context, and the parts that are cleared."""
    update = SessionUpdate.parse(dict(state) | {"session": given.session, "user": given.user})
    held = update.slots.fields(given.session_context)
    last_turn = given.turns[-1].turn
    findings = [
        Finding(Part.SESSION_CONTEXT, last_turn, _placed(c, given)) for c in update.claims()
    ]
    return findings, [held[name] for name in update.cleared if name in held]


def summarized_through(session_context: Sequence[Memory], scope: Scope) -> int:
    """The index of the last turn that the summary covers, or -1."""
    for part in session_context:
        match part.metadata.get(SUMMARIZED_THROUGH):
            case {"scope": scope.key, "turn": int(index)}:
                return index
    return -1


def _placed(claim: Claim, given: ExtractionInput) -> Claim:
    if claim.title != "summary":
        return claim
    reach = {"scope": given.scope.key, "turn": given.summarizes_through}
    return claim.replace(
        metadata=claim.metadata | {SUMMARIZED_THROUGH: reach},
        distinction=f"{claim.distinction}#{given.summarizes_through}",  # Or it might be a repeat.
    )


def _is_in(words: str, *texts: str) -> bool:
    return bool(words.strip()) and all(normalise(words) in normalise(text) for text in texts)


def _best_of(times: list[Time], text: str, said_at: datetime) -> tuple[Time | None, Period | None]:
    """A small model that finds no time gives some other words, with the date of the turn."""
    real = [it for it in times if it.date != f"{said_at:%Y-%m-%d}" or resolve(it.words, said_at)]
    periods = ((it, _period(it, text, said_at)) for it in real)
    return max(periods, key=lambda it: it[1] is not None, default=(None, None))


def _period(when: Time, text: str, said_at: datetime) -> Period | None:
    """The model's date counts only for words that Engram can't read, and that bear it out."""
    if period := resolve(when.words, said_at):
        return period
    period = resolve(when.date, said_at) if when.date else None
    if period is None:
        return None
    day, words = period.start, when.words.lower()
    numbers = set(map(int, re.findall(r"\d+", words)))
    weekdays = {number for number, name in enumerate(WEEKDAYS) if name in words}
    if weekdays - {day.weekday()} or (numbers and numbers.isdisjoint((day.day, day.year))):
        return None
    return period if numbers or weekdays or is_other_language(text) else None


def _dated(content: str, when: Time, period: Period | None, said_at: datetime) -> str:
    """Words such as "last month" don't stay true, and a guessed date would be trusted later."""
    body = content.rstrip(". ")
    if period is None:
        return f"{body} (as said on {said_at:%Y-%m-%d})"
    at_the_end = rf"(?<=\w),?\s+{re.escape(when.words.strip())}$"
    return f"{re.sub(at_the_end, '', body, flags=re.IGNORECASE)} ({period.label})"
