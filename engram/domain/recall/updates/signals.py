"""How strongly the wording of two texts suggests that the newer one changes the older.

The cosine alone hardly tells a change from two things that are both true, so it is one signal
among others. The weights are a logistic regression's: `python -m benchmarks.update_weights` fits
them to tests/data/updates/tuning.jsonl. Keep the held-out pairs beside it out of any tuning.
"""

from collections.abc import Iterable, Set
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from engram.domain.recall.terms import STOP_WORDS, analyse
from engram.domain.recall.updates import vocabulary as words
from engram.domain.recall.updates.sentences import Sentence, sentences_of

BIAS = -5.5
COSINE = 7.1
WEIGHTS = {
    "swap in a named attribute": 1.6,
    "swap for the same purpose": 1.5,
    "opposite": 1.5,
    "only a number or time differs": 1.4,
    "gives up the value": 1.3,
    "announced": 1.2,
    "announced of the same predicate": 1.2,
    "swap in a passive": 0.9,
    "only a negation differs": 0.7,
    "verb of one value": 0.7,
    "announced of a named attribute": 0.6,
    "same attribute": 0.5,
    "other qualifier": -0.7,
    "another prohibition": -0.8,
    "other subject": -1.0,
    "other subject, same verb": -1.1,
    "several swaps": -1.5,
    "gives up something else": -1.6,
    "verb of many values": -1.9,
    "other kind of subject": -2.2,
}

_BY_COSINE_ALONE = -1
_SAYS_LITTLE = frozenset(analyse("use get take go run"))


def log_odds(found: Set[str], cosine: float) -> float:
    """Of a change. A cosine can't make one likely by itself: the texts may not be English."""
    odds = BIAS + COSINE * cosine + sum(WEIGHTS[name] for name in found)
    return odds if any(WEIGHTS[name] > 0 for name in found) else min(odds, _BY_COSINE_ALONE)


@lru_cache(maxsize=4096)
def signals(older: str, newer: str) -> frozenset[str] | None:
    """Those of the two sentences that have most in common. None rules a change out."""
    pairs = [
        (old, new)
        for old in sentences_of(older)
        for new in sentences_of(newer)
        if _could_change(old, new)
    ]
    if not pairs:
        return None
    old, new = max(pairs, key=lambda pair: len(pair[0].stated & pair[1].terms))
    announced = _announces_change(old, new)
    found = _of_subject(old, new) | _of_value(old, new)
    found |= _of_announcement(old, new) if announced else _of_restatement(old, new)
    return frozenset(name for name, holds in found.items() if holds)


def _could_change(old: Sentence, new: Sentence) -> bool:
    """What happened stays true, and an addition, a plan or a memory of old changes nothing."""
    if old.is_past or old.stated.isdisjoint(new.terms):
        return False
    if new.changes_nothing or (new.subject - old.terms) & words.RELATIVES:
        return False
    if _values(old.subject - new.terms) and _values(new.subject - old.terms):  # Another ticket.
        return False
    leaves_out = bool(old.stated - new.terms)
    return leaves_out or old.is_negated != new.is_negated or _announces_change(old, new)


def _announces_change(old: Sentence, new: Sentence) -> bool:
    return any(cue not in old.text for cue in new.words_of_change)


def _of_subject(old: Sentence, new: Sentence) -> dict[str, object]:
    lost, gained = old.subject - new.terms, new.subject - old.terms
    modifiers = _modifiers(new)
    return {
        "other subject": lost and gained,
        "other subject, same verb": lost and gained and old.verb == new.verb,
        # "Our home insurance", and then "our travel insurance".
        "other kind of subject": any(
            modifier in lost and modifiers.get(noun, modifier) not in old.terms
            for noun, modifier in _modifiers(old).items()
        ),
    }


def _of_value(old: Sentence, new: Sentence) -> dict[str, object]:
    dropped, added = old.stated - new.terms, new.stated - old.terms
    opposite = any(
        (one & dropped and other & added) or (other & dropped and one & added)
        for one, other in words.OPPOSITES
    )
    differing = [
        phrase
        for preposition, phrase in old.qualifiers.items()
        if phrase & dropped and new.qualifiers.get(preposition, frozenset()) - old.terms
    ]
    negated = old.is_negated != new.is_negated
    differs_besides = opposite or negated or _swaps(old, new) > 1
    return {
        "same attribute": any(group & old.stated and group & added for group in words.ATTRIBUTES),
        "only a number or time differs": _values(added) and dropped and dropped == _values(dropped),
        "opposite": opposite,
        "only a negation differs": negated and not (dropped | added) - words.NEGATION_TERMS,
        # "10 MB for images", and then "50 MB for videos".
        "other qualifier": differing and differs_besides,
    }


def _of_announcement(old: Sentence, new: Sentence) -> dict[str, object]:
    predicate = (old.rest | old.verb) - _SAYS_LITTLE
    given_up = {
        term
        for cue in words.GIVEN_UP.finditer(new.text)
        for term in analyse(new.text[cue.end() :])[:3]
    }
    return {
        "announced": True,
        "announced of the same predicate": predicate & new.terms,
        "announced of a named attribute": old.subject
        and old.subject <= new.terms
        and not old.is_about_a_name,
        "gives up the value": given_up & old.rest
        and (not old.subject or old.subject <= new.terms or not new.subject),
        "gives up something else": given_up and given_up.isdisjoint(old.stated - new.subject),
    }


def _of_restatement(old: Sentence, new: Sentence) -> dict[str, object]:
    same_frame = old.subject <= new.terms and new.subject <= old.terms and old.verb == new.verb
    swaps = _swaps(old, new)
    one_swap = same_frame and swaps == 1
    purpose = old.qualifiers.get("for")
    is_passive = old.verb and not words.AUXILIARIES.isdisjoint(old.words)
    return {
        "several swaps": swaps > 1,
        "swap in a named attribute": one_swap and not old.verb and not old.is_about_a_name,
        "swap in a passive": one_swap and is_passive and "must" not in old.words,
        # "Use Jest for unit tests", and then "Use Vitest for unit tests".
        "swap for the same purpose": same_frame
        and purpose
        and purpose == new.qualifiers.get("for"),
        "verb of one value": same_frame and old.verb & words.ONE_VALUE,
        "verb of many values": same_frame and swaps and (old.verb or old.rest) & words.MANY_VALUES,
        "another prohibition": old.is_negated and new.is_negated,
    }


def _values(terms: Iterable[str]) -> set[str]:
    return {term for term in terms if term in words.VALUES or any(map(str.isdecimal, term))}


def _modifiers(sentence: Sentence) -> dict[str, str]:
    """For each word, the one just before it, unless either is a stop word or the verb."""
    terms = [next(iter(analyse(word)), None) for word in sentence.words]
    return {
        noun: modifier
        for modifier, noun in pairwise(terms)
        if modifier and noun and sentence.verb.isdisjoint((modifier, noun))
    }


def _swaps(old: Sentence, new: Sentence) -> int:
    """In how many places other words stand."""
    steps = SequenceMatcher(None, old.words, new.words, autojunk=False).get_opcodes()
    return sum(
        step == "replace" and not STOP_WORDS.issuperset(old.words[start:end])
        for step, start, end, _, _ in steps
    )
