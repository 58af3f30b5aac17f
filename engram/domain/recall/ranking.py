"""Orders the candidates that the indexes found. A score is the sum of its `ScoreParts`.

Meaning and keywords make a memory's own relevance. Speaker, time and standing are shares of
that relevance, so they reorder relevant memories and can't lift an irrelevant one.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import NamedTuple

from msgspec import Struct

from engram.domain.memories.memory import MemoryClass, Weight
from engram.domain.recall.languages import Language
from engram.domain.recall.periods import MONTHS, Span
from engram.domain.recall.question import Question
from engram.domain.recall.terms import JOINER, analyse, is_character_pair, is_gram, is_not_english

# The scale is the cosine's: a memory that says just what was asked has a meaning of 1.
KEYWORDS = 0.6
COVERAGE_POWER = 1.5
LENGTH_DISCOUNT = 0.25
EXACT = 2.0

EMBEDDED_TERMS = 100
"""About how much of a text a small embedding model reads."""
PASSAGE_TERMS = 30
PASSAGE = 0.6
"""The meaning assumed for a passage beyond that, if it holds all of the question's words."""

TERMS_A_WORD = 5
"""With its n-grams, in another language than English."""

# Where the model reads neither the question nor the memory, keywords take the place of meaning.
UNREAD_MEANING = 0.3
UNREAD_KEYWORDS = 1.6
UNREAD_LENGTH_DISCOUNT = 0.5

# A turn takes these shares of its relevance from its conversation, in place of its own.
FROM_QUESTION_BEFORE = 0.12
FROM_EACH_NEIGHBOUR = 0.02
FROM_BEST_OF_SESSION = 0.25
EXCHANGE_KEYWORDS = 0.3
NEIGHBOURS = (-2, -1, 1, 2)
TELLING = 0.85
"""Brings a turn, with what its exchange adds, back to the scale of other memories."""
ASKING = 0.72
"""Lower, because a turn that asks resembles the query more than it answers it."""

SPEAKER = 0.7
IN_SPAN = 0.8
TELLS_WHEN = 0.4
TOLD_WITHIN = timedelta(weeks=1)
"""People tell of an event for some days after it."""

HOP = 0.75
"""How much of its distance from the best hit a memory gains by sharing an entity with it."""
HOP_DILUTION = 0.15
NEAR_TIE = 0.9
"""A hit with this share of the best score leads a hop too."""

STANDING = 0.015
"""The most that each of class, weight, confidence and recency adds."""
RECENCY_HALF_LIFE_SECONDS = timedelta(days=90).total_seconds()

RELEVANT_SIMILARITY = 0.25
RELEVANT_COVERAGE = 0.6
RELEVANT_UNREAD_COVERAGE = 0.2
TASK_WORDS = 3
RELEVANT_SHARE = 0.5
"""Beside the best hit, one with less than this share of its score is filler."""

_CLASS_STANDING = {MemoryClass.OBSERVATION: 0.0, MemoryClass.RULE: 0.6, MemoryClass.FACT: 1.0}
_WEIGHT_STANDING = {Weight.LOW: 0.0, Weight.HIGH: 0.6, Weight.CRITICAL: 1.0}
_TIME_TERMS = frozenset(
    analyse(
        "yesterday today tonight tomorrow ago last next recently week weekend month year "
        "monday tuesday wednesday thursday friday saturday sunday "
        + " ".join(month for month in MONTHS if month != "may")
    )
)


class Turn(NamedTuple):
    """A memory's place in a conversation."""

    session: str
    position: int
    speaker: str
    asks: bool


class Candidate(Struct, gc=False):
    id: str
    similarity: float
    """To the question: 0 for unrelated texts, and 1 for equal ones."""
    terms: Sequence[str]
    memory_class: MemoryClass
    weight: Weight
    confidence: float
    dated_at: float
    """In seconds since 1970."""
    turn: Turn | None = None


class SharedEntity(NamedTuple):
    """An entity, and the most promising of the memories that it joins."""

    entity_name: str
    memory_ids: Sequence[str]
    degree: int
    """How many it joins in all."""


class ScoreParts(Struct, gc=False):
    meaning: float
    keywords: float
    exact: float = 0
    conversation: float = 0
    speaker: float = 0
    time: float = 0
    graph: float = 0
    standing: float = 0

    @property
    def own(self) -> float:
        return self.meaning + self.keywords

    @property
    def total(self) -> float:
        context = self.conversation + self.speaker + self.time + self.graph
        return self.meaning + self.keywords + self.exact + context + self.standing


@dataclass(frozen=True)
class Ranking:
    best_first: dict[str, ScoreParts] = field(default_factory=dict)
    """By id."""
    low_confidence: bool = True
    relevant: frozenset[str] = frozenset()


def rank(
    question: Question,
    candidates: Sequence[Candidate],
    shared_entities: Sequence[SharedEntity],
    now: datetime,
    *,
    multilingual: bool = False,
) -> Ranking:
    """`multilingual` says whether the model that gave the similarities reads more than English."""
    if not candidates:
        return Ranking()
    keywords = _Keywords(question, candidates, multilingual=multilingual)
    parts = {each.id: keywords.own_parts(each) for each in candidates}
    _read_in_conversation(candidates, parts, keywords)
    seconds = now.timestamp()
    for candidate in candidates:
        part = parts[candidate.id]
        relevance = part.meaning + part.keywords + part.conversation
        if question.speakers:
            part.speaker = relevance * SPEAKER * _is_of_speaker(candidate, question)
        if question.asks_when or question.span:
            part.time = relevance * _timeliness(candidate, question)
        part.standing = relevance * STANDING * _standing(candidate, seconds)
    _hop_from_best(question, shared_entities, parts)
    totals = {id: part.total for id, part in parts.items()}
    order = sorted(sorted(totals), key=totals.__getitem__, reverse=True)
    doubtful = _is_doubtful(candidates, keywords)
    # A task names files and functions that no memory knows, and its other words still count.
    is_task = question.words_besides_codes >= TASK_WORDS
    has_any = not doubtful or (is_task and any(_is_on_topic(it, keywords) for it in candidates))
    relevant = frozenset(_relevant(candidates, parts, totals, keywords) if has_any else ())
    return Ranking({id: parts[id] for id in order}, doubtful, relevant)


class _Keywords:
    """Weighs a match by how much of the question it covers, so one shared word counts for little.

    A term's rarity is taken from the candidates. The index's own statistics span all workspaces.
    """

    def __init__(
        self, question: Question, candidates: Sequence[Candidate], *, multilingual: bool
    ) -> None:
        self.codes = question.codes
        asked = frozenset(question.terms)
        self.matches = {each.id: asked.intersection(each.terms) for each in candidates}
        self.counts = Counter(chain.from_iterable(self.matches.values()))
        self._not_english = {each.id for each in candidates if is_not_english(each.terms)}
        self.unread = set() if multilingual else _unread(question, candidates, self._not_english)
        self._weights = {
            term: share * math.log((len(candidates) + 1) / (self.counts[term] + 0.5))
            for term, share in question.terms.items()
            if self.counts[term] or not is_character_pair(term)
        }
        self._whole = sum(self._weights.values())
        self._of_words = sum(weight for term, weight in self._weights.items() if not is_gram(term))
        self._lengths: dict[str, float] = {each.id: len(each.terms) for each in candidates}
        self._lengths |= {id: self._lengths[id] / TERMS_A_WORD for id in self._not_english}
        self._usual_length = max(sum(self._lengths.values()) / len(candidates), 1)

    def coverage(self, id: str, terms: Iterable[str] | None = None) -> float:
        """By a candidate's matches, or by these terms. English is not expected to hold n-grams."""
        held = math.fsum(map(self._weights.__getitem__, terms or self.matches[id]))
        return held and min(held / (self._whole if id in self._not_english else self._of_words), 1)

    def own_parts(self, candidate: Candidate) -> ScoreParts:
        id, meaning = candidate.id, candidate.similarity if candidate.similarity > 0 else 0
        coverage, length = self.coverage(id), self._lengths[id]
        bulk = length / (length + self._usual_length)
        if id in self.unread:
            meaning *= UNREAD_MEANING
            keywords = UNREAD_KEYWORDS * coverage * (1 - UNREAD_LENGTH_DISCOUNT * bulk)
        else:
            keywords = KEYWORDS * math.pow(coverage, COVERAGE_POWER) * (1 - LENGTH_DISCOUNT * bulk)
            if len(candidate.terms) > EMBEDDED_TERMS:
                keywords += self._unembedded(candidate)
        return ScoreParts(meaning, keywords, self._exact(id) if self.codes else 0)

    def _unembedded(self, candidate: Candidate) -> float:
        """Makes up for a vector that says nothing about the end of a long text."""
        id, matched = candidate.id, self.matches[candidate.id]
        scale = TERMS_A_WORD if id in self._not_english else 1
        tail, size = candidate.terms[EMBEDDED_TERMS * scale :], PASSAGE_TERMS * scale
        if not tail or PASSAGE * self.coverage(id) ** COVERAGE_POWER <= candidate.similarity:
            return 0
        starts = range(0, len(tail), size // 2)
        passages = filter(None, {matched.intersection(tail[at : at + size]) for at in starts})
        best = max((self.coverage(id, passage) for passage in passages), default=0)
        return max(PASSAGE * math.pow(best, COVERAGE_POWER) - max(candidate.similarity, 0), 0)

    def _exact(self, id: str) -> float:
        """A code that many memories hold is a subject, more than it is an identifier."""
        held = self.codes & self.matches[id]
        return math.fsum(EXACT / math.sqrt(self.counts[code]) for code in held)


def _unread(question: Question, candidates: Sequence[Candidate], not_english: set[str]) -> set[str]:
    """Those whose similarity, by an English model, is that of any two texts in their language.

    Some texts show no sign of their language. Among many that do, their noise would put them first.
    """
    if question.language is Language.OTHER and 2 * len(not_english) > len(candidates):
        return {each.id for each in candidates}
    return set() if question.language is Language.ENGLISH else not_english


def _read_in_conversation(
    candidates: Sequence[Candidate], parts: dict[str, ScoreParts], keywords: _Keywords
) -> None:
    """An answer often lacks the words of its subject, which the turns around it supply."""
    turns = {each.id: each.turn for each in candidates if each.turn}
    by_place = {(turn.session, turn.position): id for id, turn in turns.items()}
    best: dict[str, float] = {}
    for id, turn in turns.items():
        best[turn.session] = max(best.get(turn.session, 0), parts[id].own)
    kept = 1 - FROM_QUESTION_BEFORE - FROM_EACH_NEIGHBOUR * len(NEIGHBOURS) - FROM_BEST_OF_SESSION

    for id, turn in turns.items():
        own, own_terms = parts[id].own, keywords.matches[id]
        blend, exchange = kept * own + FROM_BEST_OF_SESSION * best[turn.session], own_terms
        for step in NEIGHBOURS:
            if neighbour := by_place.get((turn.session, turn.position + step)):
                asked = step == -1 and turns[neighbour].asks
                blend += (FROM_EACH_NEIGHBOUR + FROM_QUESTION_BEFORE * asked) * parts[neighbour].own
                exchange |= keywords.matches[neighbour]
        blend += EXCHANGE_KEYWORDS * keywords.coverage(id, exchange)
        parts[id].conversation = blend * (ASKING if turn.asks else TELLING) - own


def _is_of_speaker(candidate: Candidate, question: Question) -> bool:
    """A turn that a named speaker spoke, or another memory that names them."""
    if candidate.turn:
        return candidate.turn.speaker in question.speakers
    return not question.speaker_terms.isdisjoint(candidate.terms)


def _timeliness(candidate: Candidate, question: Question) -> float:
    tells_when = question.asks_when and not _TIME_TERMS.isdisjoint(candidate.terms)
    in_span = _fit(candidate.dated_at, question.span) if question.span else 0
    return TELLS_WHEN * tells_when + IN_SPAN * in_span


def _fit(seconds: float, span: Span) -> float:
    moment = datetime.fromtimestamp(seconds, UTC)
    if not span.start <= moment < span.end + TOLD_WITHIN:
        return 0
    return 1 if moment < span.end else 0.5


def _standing(candidate: Candidate, now: float) -> float:
    age = now - candidate.dated_at
    recency = math.pow(0.5, age / RECENCY_HALF_LIFE_SECONDS) if age > 0 else 1
    settled = _CLASS_STANDING[candidate.memory_class] + _WEIGHT_STANDING[candidate.weight]
    return settled + candidate.confidence / 100 + recency


def _hop_from_best(
    question: Question, shared_entities: Sequence[SharedEntity], parts: dict[str, ScoreParts]
) -> None:
    """Draw toward the best hit the memories that share an entity with it.

    The entity that matters is the one that the question doesn't name: "who covers for the
    maintainer of billing?" leads through the maintainer's name.
    """
    if not shared_entities:
        return
    totals = {id: part.total for id, part in parts.items()}
    among_the_best = max(totals.values()) * NEAR_TIE
    for name, memory_ids, degree in shared_entities:
        summit = max(totals[id] for id in memory_ids)
        if summit < among_the_best or question.terms.keys() >= set(analyse(name)):
            continue
        pull = HOP / math.pow(max(degree - 1, 1), HOP_DILUTION)
        for id in memory_ids:
            parts[id].graph = max(parts[id].graph, pull * (summit - totals[id]))


def _is_doubtful(candidates: Sequence[Candidate], keywords: _Keywords) -> bool:
    if any(keywords.counts[code] for code in keywords.codes):
        return False
    # Other tickets resemble the one that was asked for, and say nothing about it.
    if any(JOINER in code for code in keywords.codes):
        return True
    return not any(_is_on_topic(each, keywords) for each in candidates)


def _is_on_topic(candidate: Candidate, keywords: _Keywords) -> bool:
    id = candidate.id
    if id in keywords.unread:
        return keywords.coverage(id) >= RELEVANT_UNREAD_COVERAGE
    return candidate.similarity >= RELEVANT_SIMILARITY or keywords.coverage(id) >= RELEVANT_COVERAGE


def _relevant(
    candidates: Sequence[Candidate],
    parts: dict[str, ScoreParts],
    totals: dict[str, float],
    keywords: _Keywords,
) -> Iterator[str]:
    """Those on the question's topic, or that the graph or a conversation joins to one that is."""
    least = RELEVANT_SHARE * min(max(totals.values()), 1)
    for candidate in candidates:
        part = parts[candidate.id]
        is_joined = part.graph > 0 or part.conversation > 0
        is_near = totals[candidate.id] >= least
        if part.exact or (is_near and (is_joined or _is_on_topic(candidate, keywords))):
            yield candidate.id
