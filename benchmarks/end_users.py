"""Recall for one end user among many: what it misses or shows of others, and its time."""

import argparse
import asyncio
import random
from collections.abc import Iterator
from functools import partial
from itertools import chain
from statistics import mean

import numpy as np

from benchmarks import corpus
from benchmarks.corpus import Vectors
from benchmarks.harness import (
    Client,
    cached_store,
    in_turns,
    print_table,
    seconds,
    serving,
    write_embedded,
)
from benchmarks.recall.quality import LIMIT, recall
from engram.service.gate import Caller

OWN = 99
"""Each user has so many memories, and the workspace has one shared memory for each user."""
USERS_OF_A_TEXT = 10
SHARED = "shared"

HITS = """query ($query: String!, $limit: Int, $filter: MemoryFilter) {
  recall(query: $query, limit: $limit, filter: $filter) { hits { memory { externalId } } }
}"""


class Population:
    """Who holds which text. Several users hold each, so a search that filters late would fail."""

    def __init__(self, users: int) -> None:
        self.users = [f"user-{number}" for number in range(users)]
        self.size = users * (OWN + 1)
        self.texts = corpus.filler(self.size // USERS_OF_A_TEXT)
        rng, personal = random.Random(corpus.SEED), range(users, len(self.texts))
        self.held = {user: rng.sample(personal, OWN) for user in self.users}
        self.held[SHARED] = list(range(users))

    async def fill(self, owner: Caller) -> None:
        vectors = await corpus.vectors(self.texts, owner.runtime.embedder)
        rows = [(holder, text) for holder, texts in self.held.items() for text in texts]
        random.Random(corpus.SEED).shuffle(rows)
        for start in range(0, len(rows), corpus.BLOCK):
            block = rows[start : start + corpus.BLOCK]
            drafts = [
                {"content": self.texts[text], "externalId": f"{holder}/{text}"}
                | ({} if holder == SHARED else {"scope": {"type": "USER", "name": holder}})
                for holder, text in block
            ]
            await write_embedded(owner, drafts, vectors[[text for _, text in block]])

    def ids(self, holder: str) -> list[str]:
        return [f"{holder}/{text}" for text in self.held[holder]]


class Asker:
    """Recalls as any of the users, and counts the hits that are someone else's."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self.hits = self.foreign = 0

    def narrowed(self, user: str) -> Client:
        self._client.user = user
        return self._client

    def ids(self, user: str, query: str, limit: int = LIMIT, **filter: object) -> set[str]:
        hits = self.narrowed(user).run(HITS, query=query, limit=limit, filter=filter)["hits"]
        found = {hit["memory"]["externalId"] for hit in hits}
        self.hits += len(found)
        self.foreign += sum(id.partition("/")[0] not in (user, SHARED) for id in found)
        return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="Only try that it runs.")
    is_small = parser.parse_args().small
    population = Population(20 if is_small else 1000)
    store = cached_store(f"end-users-{population.size}", population.fill)
    with asyncio.Runner() as runner, serving(store=store) as engram:
        engram.await_index()
        asker = Asker(engram.client())
        rows = [
            *_misses(population, asker, Vectors(runner), users=1 if is_small else 3),
            *_times(population, asker, engram.client(), count=20 if is_small else 200),
        ]
    title = f"{len(population.users):,} users, {population.size:,} memories"
    print_table([title, "Target", "Result"], rows)


def _misses(
    population: Population, asker: Asker, vectors: Vectors, users: int
) -> Iterator[list[str]]:
    rng, stored = random.Random(0), vectors.of_documents(population.texts)
    found = [
        id in asker.ids(user, population.texts[text])
        for user in rng.sample(population.users, users)
        for id, text in zip(population.ids(user), population.held[user], strict=True)
    ]
    yield ["Their own memories, each asked for by its text: in the top 10", "all", _share(found)]

    whole, nearest = [], []
    for question in corpus.questions(20 * users):
        user = rng.choice(population.users)
        everything = asker.ids(user, question, 100, scopes=[{"type": "USER", "name": user}])
        whole += [id in everything for id in population.ids(user)]
        ids = [*population.ids(user), *population.ids(SHARED)]
        texts = list(chain(population.held[user], population.held[SHARED]))
        exact = np.argsort(-(stored[texts] @ np.float32(vectors.of_query(question))))[:LIMIT]
        hits = asker.ids(user, question, 100)
        nearest += [ids[at] in hits for at in exact]
    yield ["Their own memories, in a recall of 100 in their scope", "all", _share(whole)]
    yield ["The exact 10 nearest that they may read, in a recall of 100", "all", _share(nearest)]
    yield ["Hits that are another user's", "0", f"{asker.foreign} of {asker.hits:,}"]


def _times(population: Population, asker: Asker, wide: Client, count: int) -> Iterator[list[str]]:
    rng, questions = random.Random(1), corpus.questions(2 * count)

    def as_some_user(question: str) -> float:
        return seconds(recall, asker.narrowed(rng.choice(population.users)), question)

    clocks = {"Narrowed": as_some_user, "Not narrowed": partial(seconds, recall, wide)}
    in_turns(clocks, questions[:count])  # The JVM compiles what it runs often.
    timings = in_turns(clocks, questions[count:], turn=5)
    for name, timing in timings.items():
        yield [f"{name}: p50 and p95, ms", "", f"{timing.p50:.1f} and {timing.p95:.1f}"]
    narrowed, whole = timings.values()
    yield ["Narrowed p50, as a multiple", "1.2", f"{narrowed.p50 / whole.p50:.2f}"]


def _share(found: list[bool]) -> str:
    return f"{sum(found):,} of {len(found):,} ({mean(found):.3f})"


if __name__ == "__main__":
    main()
