"""Fits the weights of engram/domain/recall/updates/signals.py to the tuning pairs."""

import asyncio
from contextlib import aclosing
from itertools import combinations, permutations

import numpy as np

from benchmarks import datasets
from engram.domain.recall.updates.signals import signals
from engram.providers.embedder_factory import open_embedder
from engram.providers.settings import EmbeddingSettings

DISTINCT = 240
"""The first pairs each have a subject of their own. Later ones share theirs."""
RELATED_COSINE = 0.35
UNRELATED_WEIGHT = 0.5
"""For texts of two different pairs, and two team facts. They are easier than a labelled pair."""
PENALTY = 0.5
COSINE_SCALE = 3
"""Gives the cosine about the spread of a signal, so that the penalty treats both alike."""


def main() -> None:
    pairs = datasets.updates("tuning")
    team = datasets.team()
    current = [text for id, text in team.texts.items() if id not in team.superseded]
    texts = [*current, *(text for pair in pairs for text in (pair.older, pair.newer))]
    vectors = asyncio.run(_vectors(texts))
    labelled = {(pair.older, pair.newer): pair.outdates for pair in pairs}
    crossed = {(one.older, other.newer) for one, other in permutations(pairs[:DISTINCT], 2)}
    crossed.update(combinations(current, 2))
    rows = []
    for older, newer in sorted(labelled.keys() | crossed):
        cosine, label = vectors[older] @ vectors[newer], labelled.get((older, newer))
        is_used = label is not None or cosine > RELATED_COSINE
        if is_used and (found := signals(older, newer)) is not None:
            rows.append((found, cosine, bool(label), UNRELATED_WEIGHT if label is None else 1))

    found, cosines, labels, counts = zip(*rows, strict=True)
    names = sorted(set().union(*found))
    held = [[name in each for name in names] for each in found]
    inputs = np.column_stack([np.ones(len(rows)), COSINE_SCALE * np.array(cosines), held])
    bias, cosine, *weights = _logistic_regression(inputs, np.array(labels), np.array(counts))
    print(f"BIAS = {bias:.1f}\nCOSINE = {COSINE_SCALE * cosine:.1f}\nWEIGHTS = {{")
    for weight, name in sorted(zip(weights, names, strict=True), reverse=True):
        print(f'    "{name}": {weight:.1f},')
    print("}")


async def _vectors(texts: list[str]) -> dict[str, np.ndarray]:
    async with aclosing(await open_embedder(EmbeddingSettings())) as embedder:
        return dict(zip(texts, np.array(await embedder.embed_documents(texts)), strict=True))


def _logistic_regression(inputs: np.ndarray, labels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """By Newton's method. The first input is the bias, which has no penalty."""
    weights = np.zeros(inputs.shape[1])
    penalty = np.diag([0] + [PENALTY] * (len(weights) - 1))
    for _ in range(20):
        predicted = 1 / (1 + np.exp(-inputs @ weights))
        slope = inputs.T @ (counts * (predicted - labels)) + penalty @ weights
        curvature = (inputs.T * (counts * predicted * (1 - predicted))) @ inputs + penalty
        weights -= np.linalg.solve(curvature, slope)
    return weights


if __name__ == "__main__":
    main()
