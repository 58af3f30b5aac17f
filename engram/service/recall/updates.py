"""Finds the memories that a newer one seems to change."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from engram.domain.memories.memory import Memory
from engram.domain.recall.similarity import ModelProfile
from engram.domain.recall.updates.ordering import (
    LEAST_COSINE,
    POSSIBLE,
    Update,
    is_a_persons_word,
    is_free_text,
    judged,
    suspected,
)
from engram.long_texts import work_for_recall
from engram.service.gate import Caller
from engram.store.learning import verdicts
from engram.store.memories import history
from engram.store.recall import updates
from engram.store.recall.search import Search

_EVERY = 2**31 - 1


async def among(
    caller: Caller, search: Search, olders: Iterable[Memory], memories: Iterable[Memory]
) -> list[Update]:
    """Those that change one of `olders`, and in turn those that change them."""
    compared = {memory.id: memory for memory in memories if is_free_text(memory)}
    asked = [memory for memory in olders if memory.id in compared]
    if not asked or len(compared) < 2:
        return []
    closeness = await updates.closeness(caller.graph, search.answering_index, compared)
    profile = model_profile(caller)
    least = profile.cosine_at(least_similarity(caller))

    def possible() -> Iterator[Update]:
        seen = {memory.id for memory in asked}
        for older in asked:  # It grows meanwhile.
            closest = ((compared[id], it) for id, it in closeness.closest_to(older.id, least))
            for update in suspected(older, closest, search.wanted.scopes):
                alike = profile.similarity(older.text, update.newer.text, update.cosine)
                guess = Update(older, update.newer, update.signals, similarity(caller, alike))
                if guess.log_odds >= POSSIBLE:
                    yield guess
                    if guess.newer.id not in seen:
                        seen.add(guess.newer.id)
                        asked.append(guess.newer)

    chars = sum(len(memory.content) for memory in compared.values())
    guesses = await work_for_recall(chars, lambda: list(possible()))
    if caller.runtime.settings.language.judge_updates:
        guesses = judged(guesses, await verdicts.among(caller.graph, compared.values()), compared)
    disputing = {it.newer.id: it.newer for it in guesses if it.is_likely and it.is_dispute}
    vouched = await _a_persons_words(caller, disputing.values())
    return [replace(it, is_a_persons_word=True) if it.newer.id in vouched else it for it in guesses]


async def _a_persons_words(caller: Caller, memories: Collection[Memory]) -> set[str]:
    """Their ids. A narrowed caller may read no shared memory's history, but gets the same marks."""
    changed, graph = [m.id for m in memories if m.version > 1], replace(caller.graph, user=None)
    revisions = await history.revisions(graph, changed, _EVERY) if changed else {}
    vouched = set()
    for memory in memories:
        past = (revision.memory for revision in revisions.get(memory.id, ()))
        # With `asOf`, the memory may itself be one of its revisions.
        if is_a_persons_word([*(it for it in past if it.version < memory.version), memory]):
            vouched.add(memory.id)
    return vouched


def model_profile(caller: Caller) -> ModelProfile:
    unrelated = caller.runtime.settings.server.unrelated_cosine
    return replace(caller.runtime.embedder.profile, unrelated_cosine=unrelated)


def least_similarity(caller: Caller) -> float:
    """Of two texts of which one may change the other."""
    unrelated = caller.runtime.settings.server.unrelated_cosine
    return unrelated + LEAST_COSINE * (1 - unrelated)


def similarity(caller: Caller, cosine: float) -> float:
    """On the default model's scale, where unrelated texts have 0."""
    unrelated = caller.runtime.settings.server.unrelated_cosine
    return (cosine - unrelated) / (1 - unrelated)
