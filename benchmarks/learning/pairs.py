"""Whether a newer memory outdates an older one: the model's verdict, beside recall's own rules."""

import time
from collections.abc import Sequence
from contextlib import aclosing
from statistics import mean

import numpy as np

from benchmarks import datasets
from benchmarks.datasets import Pair
from benchmarks.harness import print_table
from engram.domain.learning.answers import Verdict
from engram.domain.recall.updates.ordering import LEAST_COSINE, LIKELY
from engram.domain.recall.updates.signals import log_odds, signals
from engram.providers.embedder_factory import open_embedder
from engram.providers.language import LanguageModel, UnusableAnswer, open_language_model
from engram.providers.settings import EmbeddingSettings, LanguageSettings
from engram.service.learning.reading import judge


async def report(names: Sequence[str], count: int) -> None:
    rows = []
    async with aclosing(open_language_model(LanguageSettings())) as model:
        for name in names:
            pairs = sample(name, count)
            rows.append([name, "Rules", *_shares(pairs, await by_rules(pairs))])
            began = time.perf_counter()
            marks = [await by_model(model, pair) for pair in pairs]
            seconds = (time.perf_counter() - began) / len(pairs)
            rows.append([name, "Model", *_shares(pairs, marks), f"{seconds:.1f}"])
    print_table(("Set", "Judge", "Changes marked", "Both true, marked", "Right", "Seconds"), rows)


def sample(name: str, count: int) -> list[Pair]:
    """As many changes as pairs that are both true, spread evenly over the set."""
    pairs, half = datasets.updates(name), max(count // 2, 1)
    sorts = [[pair for pair in pairs if pair.outdates is label] for label in (True, False)]
    return [pair for sort in sorts for pair in sort[:: max(len(sort) // half, 1)][:half]]


async def by_rules(pairs: Sequence[Pair]) -> list[bool]:
    marks = []
    async with aclosing(await open_embedder(EmbeddingSettings())) as embedder:
        for older, newer, *_ in pairs:
            cosine = float(np.dot(*await embedder.embed_documents([older, newer])))
            found = signals(older, newer)
            is_related = found is not None and cosine >= LEAST_COSINE
            marks.append(is_related and log_odds(found, cosine) >= LIKELY)
    return marks


async def by_model(model: LanguageModel, pair: Pair) -> bool:
    try:
        return await judge(model, pair.older, pair.newer) is Verdict.CHANGED
    except UnusableAnswer:
        return False


def _shares(pairs: Sequence[Pair], marks: Sequence[bool]) -> list[str]:
    both = list(zip((pair.outdates for pair in pairs), marks, strict=True))
    shares = [mean(mark for outdates, mark in both if outdates is label) for label in (True, False)]
    return [f"{share:.2f}" for share in (*shares, mean(label == mark for label, mark in both))]
