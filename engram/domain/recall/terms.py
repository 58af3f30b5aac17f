"""Text as the keyword index sees it.

Analysis happens here and not in Lucene, whose analyzers each get one of accents, identifiers
or CJK wrong. The index only splits on spaces, so memories and queries always agree on a term.
Terms are stored: a change to these rules needs a migration that indexes every memory again.

English words are stemmed. Those of other languages also give their runs of four letters, which the
forms of a word and the compounds that hold it have in common, whatever the language is.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

from py_rust_stemmers import SnowballStemmer

from engram.domain.recall.function_words import STOP_WORDS
from engram.domain.recall.languages import INDIC, UNSPACED, Language, guess, is_other_script

MAX_TERM_LENGTH = 80
JOINER = "_"
NOT_ENGLISH = "~"
"""The last term of a text in another language, and the first character of each n-gram."""
GRAM_LENGTH = 4
SHORT_GRAM_LENGTH = 3
"""In Arabic and Hebrew letters, which leave out most vowels."""

# A question says "did she buy" where its answer says "bought", and no stemmer joins the two.
# Forms that are mostly another word, such as "left" and "bit", are missing on purpose.
_BASE_FORMS = {
    form: base
    for base, *forms in (
        entry.split("/")
        for entry in """
        become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought
        catch/caught child/children choose/chose/chosen come/came draw/drew/drawn drink/drank/drunk
        drive/drove/driven eat/ate/eaten fall/fell/fallen feed/fed feel/felt fight/fought
        find/found fly/flew/flown foot/feet forbid/forbade/forbidden forget/forgot/forgotten
        freeze/froze/frozen get/got/gotten give/gave/given go/went/gone/goes grow/grew/grown
        hang/hung hear/heard hide/hid/hidden hold/held keep/kept know/knew/known lead/led
        learn/learnt lend/lent lose/lost make/made man/men mean/meant meet/met mouse/mice pay/paid
        person/people rebuild/rebuilt rewrite/rewrote/rewritten ride/rode/ridden run/ran say/said
        see/saw/seen seek/sought sell/sold send/sent show/shown sing/sang/sung sit/sat sleep/slept
        speak/spoke/spoken spend/spent stand/stood steal/stole/stolen swim/swam take/took/taken
        teach/taught tell/told think/thought throw/threw/thrown tooth/teeth understand/understood
        wake/woke/woken wear/wore/worn win/won woman/women write/wrote/written
        """.split()  # noqa: SIM905
    )
    for form in forms
}

_WORD = rf"(?:[^\W_{UNSPACED}]|[{INDIC}])+"
_TOKEN = re.compile(
    rf"(?P<unspaced>[{UNSPACED}]+)"
    rf"|(?P<spaced>{_WORD}(?:[-_./:@]{{1,2}}{_WORD})*(?:\+\+\d*|#(?!\w))?)"
)
_SPACED_WORD = re.compile(rf"{_WORD}(?:[-_./:@]{{1,2}}{_WORD})*")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_DIGIT = re.compile(r"\d")
_CHARACTER_PAIR = re.compile(rf"[{UNSPACED}]{{2}}")
_PART = re.compile(rf"{_WORD}(?:\+\+|#)?")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_CONTRACTION = re.compile(r"(?<=\w)['’](?:s|d|m|ll|re|ve)\b|\b[a-z]{2,6}n['’]t\b", re.IGNORECASE)
_STROKED_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_ARABIC_OR_HEBREW = re.compile("[\u05d0-\u06ff]")
_ARABIC_SPELLINGS = str.maketrans({"ة": "ه", "ى": "ي", "ی": "ي", "ک": "ك", "ـ": None})
_ARABIC_ARTICLE = re.compile("^(?:[وف]?[بك]?ال|[وف]?لل)(?=...)")

_stemmer = SnowballStemmer("english")


def index_terms(text: str, *, as_not_english: bool = False) -> str:
    """Return the value of a memory's `terms` property."""
    language, function_words = guess(text)
    is_other = as_not_english or language is Language.OTHER
    terms: list[str] = []
    for token, words in content_tokens(text, function_words):
        terms += words
        if is_other or not token.isascii():
            terms += grams_of(token, in_any_script=is_other)
    return " ".join([*terms, NOT_ENGLISH] if is_other else terms)


def with_grams(terms: str) -> str:
    """Add the n-grams that release 0.1.0 didn't store, where the text itself is not kept."""
    if NOT_ENGLISH in terms:
        return terms
    return " ".join([terms, *filter(is_gram, index_terms(terms).split())]).removesuffix(" ~")


def is_not_english(terms: Sequence[str]) -> bool:
    """Of a memory's stored terms."""
    return bool(terms) and terms[-1] == NOT_ENGLISH


def workspace_token(workspace_id: str) -> str:
    """Return one term that stands for a workspace, whatever characters its id holds."""
    return "w" + hashlib.sha256(workspace_id.encode()).hexdigest()[:24]


def analyse(text: str) -> list[str]:
    """Return the terms of a text's words in order, without n-grams."""
    return [term for _, terms in tokenise(text) for term in terms]


def tokenise(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each token with its terms. An identifier gives itself first, and then its parts."""
    for match in _TOKEN.finditer(_CONTRACTION.sub("", _without_accents(text))):
        token = match.group()
        if match.lastgroup == "spaced":
            yield token, _word_terms(token)
        else:
            yield from ((gram, (gram,)) for gram in _characters_and_pairs(token))


def content_tokens(
    text: str, function_words: frozenset[str]
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The same, without these words, unless it has no others."""
    if not function_words:
        return tokenise(text)
    # Before the accents go, which tell many a Vietnamese word from a function word.
    rest = _SPACED_WORD.sub(
        lambda word: "" if _is_among(word[0], function_words) else word[0],
        unicodedata.normalize("NFKC", text),
    )
    kept = [it for it in tokenise(rest) if not (it[0] in function_words and _is_unspaced(it[0]))]
    return iter(kept) if kept else tokenise(text)


@lru_cache(maxsize=4096)
def grams_of(token: str, *, in_any_script: bool) -> tuple[str, ...]:
    """A word in Latin letters has them only if asked to. Its start and end count as letters."""
    grams: list[str] = []
    for word in map(_lower, _PART.findall(token)):
        is_wanted = (in_any_script and word not in STOP_WORDS) or is_other_script(word)
        if is_wanted and len(word) <= MAX_TERM_LENGTH and not _DIGIT.search(word):
            edged = JOINER + _ARABIC_ARTICLE.sub("", word.translate(_ARABIC_SPELLINGS)) + JOINER
            size = SHORT_GRAM_LENGTH if _ARABIC_OR_HEBREW.match(word) else GRAM_LENGTH
            grams += (NOT_ENGLISH + edged[at : at + size] for at in range(len(edged) - size + 1))
    return tuple(grams)


def forget_words() -> None:
    """Empty the caches, which may hold words that have been erased."""
    grams_of.cache_clear()
    _word_terms.cache_clear()


def is_gram(term: str) -> bool:
    return term.startswith(NOT_ENGLISH)


def is_character_pair(term: str) -> bool:
    """Tell whether a term is a guess at a word, in a script that doesn't show where words end."""
    return _CHARACTER_PAIR.fullmatch(term) is not None


def _is_among(word: str, function_words: frozenset[str]) -> bool:
    """MIT is not the German "mit"."""
    return word.lower() in function_words and (len(word) == 1 or not word.isupper())


def _is_unspaced(token: str) -> bool:
    return _UNSPACED.match(token) is not None


def _without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def _characters_and_pairs(run: str) -> Iterator[str]:
    yield from run
    yield from (run[start : start + 2] for start in range(len(run) - 1))


@lru_cache(maxsize=4096)
def _word_terms(token: str) -> tuple[str, ...]:
    parts = _PART.findall(token)
    # Separators are unified, so that `payments.api` and `payments-api` are one identifier.
    terms = [JOINER.join(map(_lower, parts))] if len(parts) > 1 else []
    for part in parts:
        humps = _CAMEL_HUMP.split(part)
        words = map(_lower, [part, *humps] if len(humps) > 1 else humps)
        terms += (_stem(word) for word in words if word not in STOP_WORDS)
    return tuple(term[:MAX_TERM_LENGTH] for term in terms)


def _stem(word: str) -> str:
    stem: str = _stemmer.stem_word(_BASE_FORMS.get(word, word))
    return stem


def _lower(word: str) -> str:
    return word.casefold().translate(_STROKED_LETTERS)
