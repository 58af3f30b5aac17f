"""Text as the keyword index sees it.

Analysis happens here and not in Lucene, whose analyzers each get one of accents, identifiers
or CJK wrong. The index only splits on spaces, so memories and queries always agree on a term.
Terms are stored: a change to these rules needs every memory to be indexed again.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from py_rust_stemmers import SnowballStemmer

MAX_TERM_LENGTH = 80
JOINER = "_"

STOP_WORDS = frozenset(
    """
    a about am an and any are as at be been being but by can could did do does doing for from had
    has have having he her hers him his how i if in into is it its me my of on or our ours she
    should so some such than that the their theirs them then there these they this those to us
    was we were what when where which who whom whose why will with would you your yours
    """.split()  # noqa: SIM905
)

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

# Scripts that don't put spaces between words: Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U000323af"
)
# `\w` leaves out the vowel signs of Indic scripts.
_WORD = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0971-\u0dff])+"
_TOKEN = re.compile(
    rf"(?P<unspaced>[{_UNSPACED}]+)"
    rf"|(?P<spaced>{_WORD}(?:[-_./:@]{{1,2}}{_WORD})*(?:\+\+\d*|#(?!\w))?)"
)
_CHARACTER_PAIR = re.compile(rf"[{_UNSPACED}]{{2}}")
_PART = re.compile(rf"{_WORD}(?:\+\+|#)?")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_CONTRACTION = re.compile(r"(?<=\w)['’](?:s|d|m|ll|re|ve)\b|\b[a-z]{2,6}n['’]t\b", re.IGNORECASE)
_STROKED_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})

_stemmer = SnowballStemmer("english")


def index_terms(text: str) -> str:
    """Return the value of a memory's `terms` property."""
    return " ".join(analyse(text))


def workspace_token(workspace_id: str) -> str:
    """Return one term that stands for a workspace, whatever characters its id holds."""
    return "w" + hashlib.sha256(workspace_id.encode()).hexdigest()[:24]


def analyse(text: str) -> list[str]:
    """Return a text's terms in order."""
    return [term for _, terms in tokenise(text) for term in terms]


def tokenise(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each token with its terms. An identifier gives itself first, and then its parts."""
    for match in _TOKEN.finditer(_CONTRACTION.sub("", _without_accents(text))):
        token = match.group()
        if match.lastgroup == "spaced":
            yield token, _word_terms(token)
        else:
            yield from ((gram, (gram,)) for gram in _ngrams(token))


def is_character_pair(term: str) -> bool:
    """Tell whether a term is a guess at a word, in a script that doesn't show where words end."""
    return _CHARACTER_PAIR.fullmatch(term) is not None


def _without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def _ngrams(run: str) -> Iterator[str]:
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
