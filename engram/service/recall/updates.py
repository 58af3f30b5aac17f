"""Finds the memories that a newer one seems to change."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from engram.domain.memories.memory import Memory, Scope
from engram.domain.recall.similarity import ModelProfile
from engram.domain.recall.updates.ordering import Update, is_a_persons_word, suspected
from engram.long_texts import work_for_recall
from engram.service.gate import Caller
from engram.store.memories import history
from engram.store.recall import updates

_EVERY = 2**31 - 1


async def among(
    caller: Caller, olders: Iterable[Memory], newers: Sequence[Memory], scopes: Collection[Scope]
) -> list[Update]:
    chars = sum(len(memory.content) for memory in newers)
    found = await work_for_recall(chars, lambda: list(suspected(olders, newers, scopes)))
    suspects = {(it.older.id, it.newer.id): it for it in found}
    cosines = await updates.cosines(caller.graph, suspects) if suspects else {}
    guesses = [_measured(caller, suspects[ids], cosine) for ids, cosine in cosines.items()]
    disputing = {it.newer.id: it.newer for it in guesses if it.is_likely and it.is_dispute}
    vouched = await _a_persons_words(caller, disputing.values())
    return [replace(it, is_a_persons_word=it.newer.id in vouched) for it in guesses]


def _measured(caller: Caller, update: Update, cosine: float) -> Update:
    alike = model_profile(caller).similarity(update.older.text, update.newer.text, cosine)
    return replace(update, cosine=similarity(caller, alike))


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


def similarity(caller: Caller, cosine: float) -> float:
    """On the default model's scale, where unrelated texts have 0."""
    unrelated = caller.runtime.settings.server.unrelated_cosine
    return (cosine - unrelated) / (1 - unrelated)
