"""Holds a model's answers against the conversation. What was never said is not learned."""

import re
from collections.abc import Iterable

from engram.domain.errors import InvalidInput
from engram.domain.learning.answers import SessionState
from engram.domain.learning.extraction_input import DatedTurn, ExtractionInput
from engram.domain.memories.memory import Memory
from engram.domain.recall.function_words import STOP_WORDS
from engram.domain.recall.terms import analyse
from engram.domain.values import normalise

LEAST_SHARE = 0.5
"""Of a sentence's words, so many must have been said. The others may be the model's wording."""
_STEM_CHARS = 5
"""Enough to join the forms of a word in languages that the stemmer doesn't know."""
_QUESTION_MARKS = ("?", "？", "؟")
_DISTINCT_TYPES = frozenset({"person", "location"})
_WORD = re.compile(r"[^\W\d_]+")
_ROLES = frozenset({"user", "the user", "assistant", "the assistant"})


def words(*texts: str | None) -> set[str]:
    return {term[:_STEM_CHARS] for text in texts for term in analyse(text or "")}


class Said:
    """The words of a conversation, turn by turn."""

    def __init__(self, given: ExtractionInput) -> None:
        self._turns = [(it, words(it.turn.content)) for it in given.turns]
        self._speakers = words(*(it.turn.speaker for it in given.turns))
        self._earlier = [words(turn.content) for turn in given.earlier]
        self._notes = words(*(part.content for part in given.session_context))
        self._all = self._speakers.union(*self._earlier, *(its for _, its in self._turns))

    def likeliest_turn(self, text: str) -> DatedTurn:
        """The first of those that share most words with a text."""
        own = words(text)
        return max(self._turns, key=lambda turn: len(own & turn[1]))[0]

    def turn_that_says(self, text: str, share: float = LEAST_SHARE) -> DatedTurn:
        own = words(text)
        if len(own & self._all) < max(share * len(own), 1):
            raise not_said()
        return self.likeliest_turn(text)

    def is_only_earlier(self, text: str) -> bool:
        """It was there to be learned before, and may have been replaced since."""
        own = words(text)
        before = set[str]().union(*self._earlier)
        is_new = any(own & its - before for _, its in self._turns)
        shared = max(len(own & its) for _, its in self._turns)
        return not is_new and any(len(own & its) > shared for its in self._earlier)

    def within(self, state: SessionState) -> SessionState:
        """A part that shares no word with the conversation stays as it was."""
        said = self._all | self._notes
        texts = {name: " ".join(part) if isinstance(part, list) else part for name, part in state}
        unsaid = (name for name, text in texts.items() if text and said.isdisjoint(words(text)))
        return state.model_copy(update=dict.fromkeys(unsaid))


def is_question(text: str) -> bool:
    return text.rstrip().endswith(_QUESTION_MARKS)


def is_only_the_assistants(turn: Memory) -> bool:
    """What it asks, the user may confirm. What it says itself is not the user's word."""
    return normalise(turn.speaker or "") == "assistant" and not is_question(turn.content)


def position_of(name: str, text: str) -> int | None:
    """Where a text has a name. It may go on with an ending, as names do in many languages."""
    wanted = normalise(name)
    start = r"(?<![a-z0-9])" if wanted[:1].isascii() else ""
    end = r"(?![a-z0-9])" if len(wanted) < _STEM_CHARS and wanted.isascii() else ""
    found = re.search(start + re.escape(wanted) + end, normalise(text))
    return found.start() if found and wanted and wanted not in _ROLES else None


def may_hold_a_name(sentence: str) -> bool:
    """Asked for the names in a sentence that has none, a small model lists its nouns."""
    capitalised = (word for word in _WORD.findall(sentence) if not word.islower())
    return any(word.lower() not in STOP_WORDS for word in capitalised)


def is_proper(name: str, type: str, sentence: str, turn: str) -> bool:
    """Whether a sentence has it as a name. A capital proves nothing at the sentence's start."""
    at = position_of(name, sentence)
    if at is None or name.islower() or not _WORD.search(name.split()[0]):
        return False
    return at > 0 or type == "person" or name in turn or name.lower() not in turn


def is_name_in(name: str, sentences: Iterable[str]) -> bool:
    return any(position_of(name, sentence) is not None for sentence in sentences)


def repeats(sentence: str, parts: Iterable[str | None], other_words: int = 0) -> bool:
    """Whether a sentence says no more than a relation or a profile's field with these parts."""
    return len(words(sentence) - words(*parts)) <= other_words


def may_be_confused(known_type: str, given_type: str | None) -> bool:
    """A model may call a tool what is known as a project. Jordan the person is not the country."""
    return _DISTINCT_TYPES.isdisjoint((known_type, given_type))


def not_said() -> InvalidInput:
    return InvalidInput("The language model gave something that the turns don't say.")
