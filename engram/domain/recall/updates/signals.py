"""How strongly the wording of two texts suggests that the newer one changes the older.

The cosine alone hardly tells a change from two things that are both true, so it is one signal
among others. The weights are a logistic regression's: `python -m benchmarks.update_weights` fits
them to tests/data/updates/tuning.jsonl. Keep the held-out pairs beside it out of any tuning.
"""

from collections.abc import Collection
from threading import Lock

from cachetools import LRUCache, cached
from rapidfuzz.distance import Indel

from engram.domain.recall.function_words import STOP_WORDS
from engram.domain.recall.languages import is_other_language
from engram.domain.recall.terms import analyse, forget_words
from engram.domain.recall.updates import vocabulary as words
from engram.domain.recall.updates.sentences import Sentence, sentences_of, terms_of_word

BIAS = -5.6
COSINE = 7.7
WEIGHTS = {
    "turned round": 2.1,
    "tells of an event": 1.7,
    "announced of the value": 1.5,
    "gives up the value": 1.4,
    "swap for the same purpose": 1.4,
    "opposite": 1.2,
    "only a number or time differs": 1.1,
    "another name": 1.1,
    "swap in a passive": 0.9,
    "announced of the same predicate": 0.9,
    "announced": 0.8,
    "swap in a named attribute": 0.8,
    "verb of one value": 0.7,
    "only a negation differs": 0.6,
    "same attribute": 0.5,
    "another quantity": 0.4,
    "another verb": -0.2,
    "other subject": -0.3,
    "announced of something else": -0.5,
    "adds a detail": -0.5,
    "leaves out much": -0.6,
    "other qualifier": -0.6,
    "repeats the details": -1.0,
    "gives up something else": -1.3,
    "another prohibition": -1.3,
    "other subject, same verb": -1.8,
    "verb of many values": -2.1,
    "several swaps": -2.4,
    "other kind of subject": -2.7,
}

_REMEMBERED = 30_000
"""The same memories keep meeting among the hits. A result takes about 250 bytes."""
_BY_COSINE_ALONE = -1
_PARALLEL = 0.55
"""Two sentences that share so much of their wording, in order, are built alike."""
_MUCH = 5
_SAYS_LITTLE = frozenset(analyse("use get take go run user all every each only"))
_WITH_OPPOSITES = frozenset(term for sides in words.OPPOSITES for side in sides for term in side)
_OF_ATTRIBUTES = frozenset(term for group in words.ATTRIBUTES for term in group)


def log_odds(found: Collection[str], cosine: float) -> float:
    """Of a change. A cosine can't make one likely by itself: the texts may not be English."""
    weights = [WEIGHTS[name] for name in found]
    odds = BIAS + COSINE * cosine + sum(weights)
    return odds if weights and max(weights) > 0 else min(odds, _BY_COSINE_ALONE)


def _hash_of(*texts: str) -> int:
    """As a cache's key it is small, and holds nothing that an erasure would have to reach."""
    return hash(texts)


@cached(LRUCache(_REMEMBERED), _hash_of, Lock())
def signals(older: str, newer: str) -> tuple[str, ...] | None:
    """Those of the two sentences that have most in common. None rules a change out."""
    pairs = [
        (old, new)
        for old in sentences_of(older)
        for new in sentences_of(newer)
        if _could_change(old, new)
    ]
    if not pairs:
        return None
    if is_other_language(older) or is_other_language(newer):
        return ()  # Read as English, its words would give signals by chance.
    old, new = max(pairs, key=lambda pair: len(pair[0].stated & pair[1].terms))
    announced = _announces_change(old, new)
    found = _of_subject(old, new) | _of_value(old, new)
    found |= _of_announcement(old, new) if announced else _of_restatement(old, new)
    return tuple(name for name, holds in found.items() if holds)


@cached(LRUCache(_REMEMBERED), _hash_of, Lock())
def tells_only_of_the_past(text: str) -> bool:
    """Then nothing can change it."""
    return all(sentence.is_past for sentence in sentences_of(text))


def forget_texts() -> None:
    """Empty the caches, which may hold texts that have been erased."""
    sentences_of.cache_clear()
    terms_of_word.cache_clear()
    forget_words()


def _could_change(old: Sentence, new: Sentence) -> bool:
    """What happened stays true, and an addition, a plan or a memory of old changes nothing."""
    if old.is_past or old.stated.isdisjoint(new.terms):
        return False
    if new.changes_nothing or (new.subject - old.terms) & words.RELATIVES:
        return False
    if (old.subject & old.values) - new.terms and (new.subject & new.values) - old.terms:
        return False  # Another ticket.
    leaves_out = bool(old.stated - new.terms)
    return leaves_out or old.is_negated != new.is_negated or _announces_change(old, new)


def _announces_change(old: Sentence, new: Sentence) -> bool:
    return any(cue not in old.text for cue in new.words_of_change)


def _of_subject(old: Sentence, new: Sentence) -> dict[str, object]:
    lost, gained = old.subject - new.terms, new.subject - old.terms
    return {
        "other subject": lost and gained,
        "other subject, same verb": lost and gained and old.verb == new.verb,
        # "Our home insurance", and then "our travel insurance".
        "other kind of subject": lost
        and any(
            modifier in lost and new.modifiers.get(noun, modifier) not in old.terms
            for noun, modifier in old.modifiers.items()
        ),
    }


def _of_value(old: Sentence, new: Sentence) -> dict[str, object]:
    dropped, added = old.stated - new.terms, new.stated - old.terms
    opposite = _WITH_OPPOSITES & dropped and any(
        (one & dropped and other & added) or (other & dropped and one & added)
        for one, other in words.OPPOSITES
    )
    differing = [
        phrase
        for preposition, phrase in old.qualifiers.items()
        if phrase & dropped and new.qualifiers.get(preposition, frozenset()) - old.terms
    ]
    negated = old.is_negated != new.is_negated
    has_known_subject = new.subject - _SAYS_LITTLE <= old.terms
    has_lost_subject = bool(old.subject) and old.subject.isdisjoint(new.terms)
    lost_name = dropped & old.names & old.rest
    other_value = dropped & old.values and added & new.values
    return {
        "another name": lost_name and added & new.names and has_known_subject,
        "another quantity": other_value and not (_is_parallel(old, new) or has_lost_subject),
        # "Our CRM is HubSpot", and then "Salesforce is our CRM".
        "turned round": lost_name and not old.verb and frozenset() < old.subject <= new.rest,
        "leaves out much": len(dropped) >= _MUCH,
        "same attribute": _OF_ATTRIBUTES & added
        and any(group & old.stated and group & added for group in words.ATTRIBUTES),
        "only a number or time differs": other_value and dropped <= old.values,
        "opposite": opposite,
        "another prohibition": old.is_negated and new.is_negated,
        "only a negation differs": negated and not (dropped | added) - words.NEGATION_TERMS,
        # "10 MB for images", and then "50 MB for videos".
        "other qualifier": differing and (opposite or negated or _swaps(old, new) > 1),
    }


def _of_announcement(old: Sentence, new: Sentence) -> dict[str, object]:
    predicate = (old.rest | old.verb) - _SAYS_LITTLE - (old.rest & old.values)
    given_up = {
        term
        for cue in words.GIVEN_UP.finditer(new.text)
        for term in analyse(new.text[cue.end() :])[:3]
    }
    return {
        "announced": True,
        "announced of the same predicate": predicate & (new.terms - new.subject),
        # "CI runs on Jenkins", and then "Jenkins is retired".
        "announced of the value": predicate & new.subject and not old.is_about_a_name,
        # "The gateway times out after 30 seconds", and then "The gateway now logs addresses".
        "announced of something else": new.verb
        and new.verb.isdisjoint({*old.terms, *analyse(" ".join(new.words_of_change))})
        and predicate.isdisjoint(new.terms - new.subject),
        "gives up the value": given_up & old.rest
        and (not old.subject or old.subject <= new.terms or not new.subject),
        "gives up something else": given_up and given_up.isdisjoint(old.stated - new.subject),
    }


def _of_restatement(old: Sentence, new: Sentence) -> dict[str, object]:
    same_frame = old.subject <= new.terms and new.subject <= old.terms and old.verb == new.verb
    swaps = _swaps(old, new)
    one_swap = same_frame and swaps == 1
    details = (old.values | old.names) & old.rest
    purpose = old.qualifiers.get("for")
    is_passive = old.verb and not words.AUXILIARIES.isdisjoint(old.words)
    return {
        "several swaps": swaps > 1 and _is_parallel(old, new),
        "another verb": old.verb and new.verb and old.verb.isdisjoint(new.terms),
        "tells of an event": new.is_past,
        "repeats the details": details
        and details <= new.terms
        and old.is_negated == new.is_negated,
        "adds a detail": old.values.isdisjoint(old.rest) != new.values.isdisjoint(new.rest),
        "swap in a named attribute": one_swap and not old.verb and not old.is_about_a_name,
        "swap in a passive": one_swap and is_passive and "must" not in old.words,
        # "Use Jest for unit tests", and then "Use Vitest for unit tests".
        "swap for the same purpose": same_frame
        and purpose
        and purpose == new.qualifiers.get("for"),
        "verb of one value": same_frame and old.verb & words.ONE_VALUE,
        "verb of many values": same_frame and swaps and (old.verb or old.rest) & words.MANY_VALUES,
    }


def _is_parallel(old: Sentence, new: Sentence) -> bool:
    return Indel.normalized_similarity(old.words, new.words) >= _PARALLEL


def _swaps(old: Sentence, new: Sentence) -> int:
    """In how many places other words stand."""
    swaps = old_end = new_end = 0
    for old_start, new_start, size in Indel.editops(old.words, new.words).as_matching_blocks():
        swaps += new_start > new_end and not STOP_WORDS.issuperset(old.words[old_end:old_start])
        old_end, new_end = old_start + size, new_start + size
    return swaps
