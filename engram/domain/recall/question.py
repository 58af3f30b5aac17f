"""What recall reads from a query: its terms, the codes and dates that it names, and whom."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Self

from engram.domain.knowledge.entities import phrases_in
from engram.domain.knowledge.mentions import is_used_as_name
from engram.domain.recall.function_words import STOP_WORDS
from engram.domain.recall.languages import Language, guess
from engram.domain.recall.periods import Span, span_named_in
from engram.domain.recall.terms import analyse, content_tokens, grams_of

MAX_TERMS = 64
MAX_GRAMS = 128
GRAM_SHARE = 0.8
_NAMING_CHARS = 500

# Has a digit and a letter, a separator that prose lacks, or a number too long for a year.
_CODE = re.compile(r"^(?=.*\d).*[a-z]|_|\w\w[.:@]{1,2}\w\w|\d\.\d+\.\d|\d{5}", re.IGNORECASE)
_QUANTITY = re.compile(r"[\d.:]+(?:[a-z-]+|[KMGT]B?|[AP]M)")
_ASKS_WHEN = re.compile(
    r"\W*(?:(?:since|until) )?when (?:did|was|were|will|is|are|has|have)\b"
    r"|.*\b(?:how long (?:ago|has|have)|(?:what|which) (?:year|month|week|day|date))\b",
    re.IGNORECASE,
)
_ASKS_HISTORY = re.compile(
    r"\b(?:previously|originally|formerly|used to|at first|(?:did|was|were) .* before)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Question:
    text: str
    terms: dict[str, float]
    """Each term's share of a word. The terms of `payments-api` together count as little more."""
    codes: frozenset[str]
    """The terms that identify one thing, such as a ticket id, an error code or a version."""
    span: Span | None
    asks_when: bool
    language: Language
    speakers: frozenset[str] = frozenset()
    speaker_terms: frozenset[str] = frozenset()

    @classmethod
    def read(cls, text: str, now: datetime) -> Self:
        terms, codes = _terms_of(text)
        span, asks_when = span_named_in(text, now), bool(_ASKS_WHEN.match(text))
        return cls(text, terms, codes, span, asks_when, guess(text).language)

    @property
    def words_besides_codes(self) -> int:
        return sum(share == 1 and term not in self.codes for term, share in self.terms.items())

    @cached_property
    def asks_history(self) -> bool:
        """The latest word on its subject is then not what it wants first."""
        return bool(self.span or _ASKS_HISTORY.search(self.text[:_NAMING_CHARS]))

    @property
    def possible_names(self) -> list[str]:
        """The phrases that could name an entity. Each costs a look-up, so fragments stay out."""
        text = self.text[:_NAMING_CHARS]
        return [it for it in phrases_in(text) if _is_whole(it) and is_used_as_name(it, text)]

    def about_speakers(self, known: Iterable[str]) -> Self:
        """Move the names of known speakers out of the text, which then says what they spoke of.

        People seldom say their own name, so searching for it finds what others said to them.
        """
        text, speakers = self.text, set()
        for speaker in sorted(known, key=lambda name: (-len(name), name)):
            mention = _mention_of(speaker)
            if mention.search(self.text):
                speakers.add(speaker)
                text = mention.sub("", text)
        terms, codes = _terms_of(text) if speakers else ({}, frozenset())
        if not terms:
            return replace(self, speakers=frozenset(speakers))
        return replace(
            self,
            text=" ".join(text.split()),
            terms=terms,
            codes=codes,
            speakers=frozenset(speakers),
            speaker_terms=frozenset(analyse(self.text)).difference(analyse(text)),
        )


def _terms_of(text: str) -> tuple[dict[str, float], frozenset[str]]:
    """Of a long text's terms, the codes and then the first are kept."""
    shares: dict[str, float] = {}
    codes: dict[str, float] = {}
    grams: dict[str, float] = {}
    language, function_words = guess(text)
    for token, terms in content_tokens(text, function_words):
        if len(grams) < MAX_GRAMS:
            of_token = grams_of(token, in_any_script=language is not Language.ENGLISH)
            grams |= dict.fromkeys(of_token, GRAM_SHARE)
        for term in terms:
            shares[term] = max(shares.get(term, 0), len(terms) ** -0.5)
        if terms and _CODE.search(token) and not _QUANTITY.fullmatch(token):
            codes[terms[0]] = 1
    # Chinese has two terms for each character, and no other n-grams.
    room = MAX_TERMS + max(MAX_GRAMS - len(grams), 0) * (language is Language.OTHER)
    kept = dict(islice((codes | shares | codes).items(), room))
    return kept | grams, frozenset(codes.keys() & kept.keys())


def _is_whole(phrase: str) -> bool:
    words = phrase.removeprefix("the ").split()
    return words[0] not in STOP_WORDS and words[-1] not in STOP_WORDS


def _mention_of(speaker: str) -> re.Pattern[str]:
    """A whole name in any letter case, or a capitalised first name as it is written."""
    first_name = speaker.split()[0]
    forms = [f"(?i:{re.escape(speaker)})"] if analyse(speaker) else []
    if first_name.istitle():
        # A name such as Will is an ordinary word where it opens a question.
        forms.append(("" if analyse(first_name) else "(?<=.)") + re.escape(first_name))
    return re.compile(rf"(?<![\w-])(?:{'|'.join(forms) or '(?!)'})(?:['’]s)?(?![\w-])")
