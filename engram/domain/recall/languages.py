"""Tells English from other languages, by a text's script, accents and function words.

Libraries that name a language often take a short technical note in English for another one. This
asks less: a text that shows no sign of another language is treated as English always was.
"""

import re
import unicodedata
from collections import Counter
from enum import Enum, auto
from typing import NamedTuple

from engram.domain.recall.function_words import ENGLISH, OTHERS

UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U000323af"
)
"""Scripts that don't put spaces between words: Thai, Lao, Myanmar, Khmer, kana, Han and Hangul."""
INDIC = "\u0900-\u0963\u0971-\u0dff"
r"""`\w` leaves out the vowel signs of these scripts."""

_LATIN = "a-zA-Z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02af\u1e00-\u1eff"
# A part of a path, an address or an identifier is a word of no language.
_LATIN_WORD = re.compile(rf"(?<![{_LATIN}\d_./@'’-])[{_LATIN}]++(?![\d_/@-]|\.[a-z])")
_OTHER_WORD = re.compile(
    rf"[{UNSPACED}]{{1,2}}|(?:[^\W\d_{_LATIN}{UNSPACED}]|[{INDIC}\u0591-\u05c7\u064b-\u065f]){{2,}}"
)
_LATIN_WORDS_PER_OTHER = 2
"""Technical notes in any script are full of English names."""
_WORDS_PER_SIGN = 8
_LANGUAGES_OF = {
    word: [language for language, words in OTHERS.items() if word in words]
    for word in frozenset().union(*OTHERS.values())
}


class Language(Enum):
    ENGLISH = auto()
    OTHER = auto()
    UNKNOWN = auto()
    """Such as a few keywords."""


class Guess(NamedTuple):
    language: Language
    function_words: frozenset[str] = frozenset()
    """Those of the other language that it seems to be in."""


def guess(text: str) -> Guess:
    text = unicodedata.normalize("NFKC", text)
    latin = _LATIN_WORD.findall(text)
    other = [] if text.isascii() else _OTHER_WORD.findall(text)
    words = [word.lower() for word in latin + other if len(word) == 1 or not word.isupper()]
    votes = Counter(language for word in words for language in _LANGUAGES_OF.get(word, ()))
    most = max(votes.values(), default=0)
    # A name such as José or Kim says nothing about the text around it.
    small = [word for word in latin if word.islower()]
    accented = sum(not word.isascii() for word in small)
    signs = accented + most if accented or not _LANGUAGES_OF.keys().isdisjoint(small) else 0
    english = sum(word in ENGLISH for word in words)
    if (other and len(other) * _LATIN_WORDS_PER_OTHER >= len(latin) + english) or (
        signs > english and signs * _WORDS_PER_SIGN >= len(latin)
    ):
        likeliest = (OTHERS[language] for language, count in votes.items() if count == most)
        return Guess(Language.OTHER, frozenset().union(*likeliest))
    return Guess(Language.ENGLISH if english > signs else Language.UNKNOWN)


def is_other_language(text: str) -> bool:
    if text.isascii() and _LANGUAGES_OF.keys().isdisjoint(_LATIN_WORD.findall(text)):
        return False  # The usual case, and the guess takes five times as long.
    return guess(text).language is Language.OTHER


def is_other_script(word: str) -> bool:
    return not word.isascii() and _OTHER_WORD.match(word) is not None
