"""Finds the memories that a newer one seems to change."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from engram.domain.memories.memory import Memory, Scope
from engram.domain.recall.updates.ordering import Update, suspected
from engram.long_texts import work_for_recall
from engram.service.gate import Caller
from engram.store.recall import updates


async def among(
    caller: Caller, olders: Iterable[Memory], newers: Sequence[Memory], scopes: Collection[Scope]
) -> list[Update]:
    chars = sum(len(memory.content) for memory in newers)
    found = await work_for_recall(chars, lambda: list(suspected(olders, newers, scopes)))
    suspects = {(it.older.id, it.newer.id): it for it in found}
    cosines = await updates.cosines(caller.graph, suspects) if suspects else {}
    return [
        replace(suspects[ids], cosine=similarity(caller, cosine)) for ids, cosine in cosines.items()
    ]


def similarity(caller: Caller, cosine: float) -> float:
    """On the default model's scale, where unrelated texts have 0."""
    unrelated = caller.runtime.settings.server.unrelated_cosine
    return (cosine - unrelated) / (1 - unrelated)
