"""Splits an English sentence into subject, verb and the rest, well enough to compare two."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import chain, pairwise

from engram.domain.recall.terms import analyse
from engram.domain.recall.updates import vocabulary as words

MOST_SENTENCES = 4
_READ_CHARS = 600

_SENTENCE_END = re.compile(r"(?<!\bDr\.)(?<!\bM[rs]\.)(?<=[.!?])\s+(?=[A-Z])|\n+")
_WORD = re.compile(r"[^\W_](?:[\w.:/@'+#-]*[\w+#]|(?<=s)')?|:")
_NAME = re.compile(r"[A-Z._/]")
_LEAD_IN = re.compile(
    r"^(?:(?:from now on|going forward|these days|as of \w+|actually|now),? "
    r"|(?:because|since|starting|after|in|for|during|on) [^,]{1,60}, "
    r"|(?:correction|update|note|fyi|new \w+|policy \w+)[^:]{0,30}: )",
    re.IGNORECASE,
)
_REASON = re.compile(r",? because |, (?:since|as|so|which) ", re.IGNORECASE)
_IRREGULAR_PAST = frozenset(
    """was were had did went came took gave got ran made found wrote broke sent won lost sold paid
    left met bought built began became said told spent grew withdrew quit""".split()  # noqa: SIM905
)
_QUALIFIERS = ("for", "in", "on", "during", "when", "from", "to", "at")
_BEFORE_A_NOUN = words.PREPOSITIONS | {"the", "a", "an", "my", "our"}
_OPENS_AN_ORDER = words.AUXILIARIES | {"never", "always", "use"}
_OPENS_A_VERB = words.AUXILIARIES | {":", "no", "now", "still", "just", "also", "finally"}
_BEFORE_THE_MAIN_VERB = words.AUXILIARIES | words.ADVERBS | {":", "been", "be"}


class Sentence:
    """Most pairs are ruled out early, so what only later tests read is worked out on demand."""

    def __init__(self, text: str) -> None:
        lead_in = _LEAD_IN.match(text)
        self._lead_in = lead_in[0].lower() if lead_in else ""
        self._clause = _REASON.split(text[lead_in.end() if lead_in else 0 :])[0]
        self._as_written, self._written = text, _WORD.findall(self._clause)
        self.text = text.lower()
        self.words = [word.lower() for word in self._written]
        """Those of the subject, the verb and the rest, as they stand."""
        self._start = start = _verb_position(self._written, self.words)
        self._end = end = _verb_end(self.words, start)
        self._verbs = [word for word in self.words[start:end] if word not in words.ADVERBS]
        self.is_past = bool(self._verbs) and _is_past(self._verbs[0]) and start > 0

    @cached_property
    def terms(self) -> frozenset[str]:
        return _terms(self._as_written.split())

    @cached_property
    def subject(self) -> frozenset[str]:
        """Empty for an order, and for a pronoun."""
        return _terms(self.words[: self._start]) - _ADVERB_TERMS

    @cached_property
    def verb(self) -> frozenset[str]:
        """Empty for an auxiliary alone."""
        return _terms([word for word in self._verbs if word not in words.AUXILIARIES])

    @cached_property
    def rest(self) -> frozenset[str]:
        """What is said of the subject, without any reason that follows."""
        return _terms(self.words[self._end :]) - _ADVERB_TERMS

    @cached_property
    def stated(self) -> frozenset[str]:
        return self.subject | self.verb | self.rest

    @cached_property
    def names(self) -> frozenset[str]:
        """Of the words that have a capital, or look like code, after the first."""
        return _terms(filter(_NAME.search, self._written[1:])) - words.VALUES

    @cached_property
    def qualifiers(self) -> dict[str, frozenset[str]]:
        """By preposition, such as `for images`. One that follows the verb is the value itself."""
        leading = _qualifiers([*_WORD.findall(self._lead_in), ":"]) if self._lead_in else {}
        return leading | _qualifiers(self.words[self._end + 1 :])

    @cached_property
    def is_negated(self) -> bool:
        return bool(words.NEGATION.search(self._clause.lower()))

    @cached_property
    def words_of_change(self) -> list[str]:
        return words.CHANGE.findall(self.text)

    @cached_property
    def changes_nothing(self) -> bool:
        """It adds to something, weighs a possibility, or looks back."""
        kinds = (words.ADDITION, words.POSSIBILITY, words.LOOKING_BACK)
        return any(cues.search(self.text) for cues in kinds)

    @property
    def is_about_a_name(self) -> bool:
        """Its subject is "Ana", and not "Ana's manager" or "the upload limit"."""
        subject = self._written[: self._start]
        return bool(subject) and all(word[0].isupper() and "'" not in word for word in subject)

    @cached_property
    def values(self) -> frozenset[str]:
        """Its numbers and times."""
        return frozenset(filter(_is_value, self.stated))

    @cached_property
    def modifiers(self) -> dict[str, str]:
        """For each word, the one just before it, unless either is a stop word or the verb."""
        firsts = (terms[0] if terms else None for terms in map(terms_of_word, self.words))
        return {
            noun: modifier
            for modifier, noun in pairwise(firsts)
            if modifier and noun and modifier not in self.verb and noun not in self.verb
        }


@lru_cache(maxsize=4096)
def sentences_of(text: str) -> tuple[Sentence, ...]:
    parts = _SENTENCE_END.split(text[:_READ_CHARS].replace("’", "'"))
    return tuple(map(Sentence, filter(str.strip, parts[:MOST_SENTENCES])))


@lru_cache(maxsize=16_384)
def terms_of_word(word: str) -> tuple[str, ...]:
    return tuple(analyse(word))


def _terms(written: Iterable[str]) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(terms_of_word, written)))


def _is_value(term: str) -> bool:
    return term in words.VALUES or (not term.isalpha() and any(map(str.isdecimal, term)))


_ADVERB_TERMS = _terms(words.ADVERBS)


def _is_past(word: str) -> bool:
    return word in _IRREGULAR_PAST or (word.endswith("ed") and not word.endswith("eed"))


def _verb_position(written: list[str], lowered: list[str]) -> int:
    """0 for an order, and for a sentence in which no verb was found."""
    may_be_verb = [
        at
        for at in range(1, len(lowered))
        if not written[at][0].isupper()
        and lowered[at - 1] not in _BEFORE_A_NOUN
        and not lowered[at - 1].endswith(("'s", "s'"))
    ]
    if not lowered or lowered[0] in _OPENS_AN_ORDER:
        return 0
    if lowered[0] in words.PRONOUNS:
        return 1
    for at in may_be_verb:
        word, following = lowered[at], lowered[at + 1 : at + 2]
        if word in _OPENS_A_VERB:
            return at
        # "Crash reports go to Sentry" has its verb after the noun that looks like one.
        is_noun = bool(following) and _is_surely_verb(following[0], word)
        if not is_noun and (_is_past(word) or _agrees(word, lowered[at - 1])):
            return at
    is_order = not words.VERBS.isdisjoint(terms_of_word(lowered[0])) and not lowered[0].endswith(
        "s"
    )
    guesses = (at for at in may_be_verb if lowered[at].endswith("s") and "'" not in lowered[at])
    return 0 if is_order else next(guesses, 0)


def _agrees(word: str, before: str) -> bool:
    is_known = not words.VERBS.isdisjoint(terms_of_word(word)) and not word.endswith(
        ("ing", "'s", "s'")
    )
    return is_known and (word.endswith("s") or before.endswith("s"))


def _is_surely_verb(word: str, before: str) -> bool:
    return word in words.AUXILIARIES or (_agrees(word, before) and not word.endswith("s"))


def _verb_end(lowered: list[str], start: int) -> int:
    """Past any auxiliaries and adverbs, and the main verb if there is one."""
    at = start
    while at < len(lowered) and lowered[at] in _BEFORE_THE_MAIN_VERB:
        at += 1
    if at == len(lowered):
        return at
    has_auxiliary = any(word not in words.ADVERBS for word in lowered[start:at])
    word = lowered[at]
    is_verb = word.endswith(("ed", "ing")) or not words.VERBS.isdisjoint(terms_of_word(word))
    return at + (is_verb or not has_auxiliary)


def _qualifiers(lowered: list[str]) -> dict[str, frozenset[str]]:
    found: dict[str, list[str]] = {}
    current = None
    for word in lowered:
        if word in _QUALIFIERS:
            current = found.setdefault(word, [])
        elif word in words.PREPOSITIONS:
            current = None
        elif current is not None:
            current.append(word)
    return {preposition: _terms(phrase) for preposition, phrase in found.items()}
