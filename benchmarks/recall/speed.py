"""How recall holds up in a large workspace: its time, its memory, exact ids and the index."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from statistics import mean

import numpy as np

from benchmarks import corpus, datasets
from benchmarks.corpus import Vectors
from benchmarks.datasets import Asked
from benchmarks.harness import (
    TICKET_SHARE,
    Engram,
    Timing,
    filled_texts,
    in_turns,
    seconds,
    throughput,
)
from benchmarks.recall.mem0_baseline import Mem0
from benchmarks.recall.quality import ENGRAM, LIMIT, Figure, ask, average, recall
from engram.store.recall.search import POOL, depth_for

FLOOR = "Floor"
USER = "filler"
CLIENTS = 16
TICKETS_ASKED = 40

BARE_SEARCH = """CYPHER 25
MATCH (m:AgentMemory)
SEARCH m IN (
  VECTOR INDEX memory_embedding FOR $vector
  WHERE m.workspaceId = $workspace AND m.status = 'ACTIVE' LIMIT $depth
) SCORE AS score
WITH m ORDER BY score DESC LIMIT $limit
RETURN m.externalId"""

Search = Callable[[str], list[str]]


def measure(
    engram: Engram, size: int, baselines: Sequence[Mem0], vectors: Vectors, *, small: bool
) -> Iterator[Figure]:
    batches = filled_texts(size)
    for mem0 in baselines:
        for batch in batches:
            mem0.add(USER, batch)
    client = engram.client()
    count, warm_up = (40, 20) if small else (200, 2000)
    questions = corpus.questions(warm_up + 3 * count)
    timed, crowded = questions[warm_up : warm_up + count], questions[warm_up + count :]

    with _bare_search(engram, vectors, size) as floor:
        for question in questions[:warm_up]:  # The JVM compiles what it runs often.
            recall(client, question)
            floor(question)
        clocks = {ENGRAM: partial(seconds, recall, client), FLOOR: partial(seconds, floor)}
        clocks |= {mem0.name: partial(mem0.seconds, USER) for mem0 in baselines}
        yield from _latency(f"{size:,} memories", in_turns(clocks, timed))
        yield _index_against_exact(partial(floor, limit=POOL), batches, vectors)

    rates = {ENGRAM: throughput(engram, recall, crowded, CLIENTS)} | {
        mem0.name: mem0.throughput(USER, timed, CLIENTS) for mem0 in baselines
    }
    yield Figure(f"Recalls a second, {CLIENTS} clients", "", _rounded(rates))

    tickets = random.Random(0).sample(list(corpus.tickets(size // TICKET_SHARE)), TICKETS_ASKED)
    asked = [Asked(f"What happened in {id}?", frozenset({id})) for id in tickets]
    answers = ask(client, baselines, USER, asked)
    yield average("An exact ticket id: first", "1", answers, lambda each: each.recall_at(1))
    yield average("An exact ticket id: in the top 10", "", answers, lambda each: each.recall_at(10))
    megabytes = {ENGRAM: f"{engram.resident_megabytes():.0f}"}
    yield Figure("Resident memory with Neo4j, MB", "under 2,000", megabytes)


@contextmanager
def _bare_search(engram: Engram, vectors: Vectors, size: int) -> Iterator[Search]:
    """The least that a recall could do: embed, and ask the server's vector index for ten ids."""
    with engram.bolt() as session:
        run = partial(session.run, BARE_SEARCH, workspace=engram.credentials.workspace)

        def search(query: str, limit: int = LIMIT) -> list[str]:
            return run(vector=vectors.of_query(query), depth=depth_for(size), limit=limit).value()

        yield search


def _latency(name: str, timings: dict[str, Timing]) -> Iterator[Figure]:
    yield Figure(f"{name}: p50, ms", "", _rounded({s: each.p50 for s, each in timings.items()}))
    yield Figure(f"{name}: p95, ms", "", _rounded({s: each.p95 for s, each in timings.items()}))
    ours = timings.pop(ENGRAM).p50
    yield Figure(
        "Engram's p50 as a multiple of theirs",
        "floor: 2" + ("; pgvector: under 1; embedded: 0.2" if len(timings) > 1 else ""),
        {system: f"{ours / each.p50:.2f}" for system, each in timings.items()},
    )


def _index_against_exact(search: Search, batches: list[dict[str, str]], vectors: Vectors) -> Figure:
    """Recall orders the index's best by their exact cosines, so any true one among them counts."""
    ids = list(chain.from_iterable(batches))
    stored = np.concatenate([vectors.of_documents(batch.values()) for batch in batches])

    def agreement(question: Asked) -> float:
        exact = np.argsort(-(stored @ np.float32(vectors.of_query(question.text))))[:LIMIT]
        return len({ids[at] for at in exact}.intersection(search(question.text))) / LIMIT

    share = mean(map(agreement, datasets.team().questions))
    name = "The index's top 10 against exact search, team questions"
    return Figure(name, ".98", {ENGRAM: f"{share:.3f}"})


def _rounded(values: dict[str, float]) -> dict[str, str]:
    return {system: f"{value:.1f}" for system, value in values.items()}
