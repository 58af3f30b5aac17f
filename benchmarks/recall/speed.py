"""How recall holds up in a large workspace: its time, its memory, exact ids and the index."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from statistics import mean

import numpy as np

from benchmarks import corpus, datasets
from benchmarks.corpus import Vectors
from benchmarks.datasets import Asked
from benchmarks.harness import (
    TICKET_SHARE,
    Client,
    Engram,
    Timing,
    filled_texts,
    in_turns,
    seconds,
    throughput,
)
from benchmarks.recall.mem0_baseline import USER, Mem0
from benchmarks.recall.quality import ENGRAM, LIMIT, WRITE, Figure, ask, average, recall
from engram.store.recall.search import POOL
from engram.store.search_index import vectors as indexed

CLIENTS = 16
TICKETS_ASKED = 40
RULES = 10
CONTEXT = "query ($query: String!, $user: String) { context(query: $query, user: $user) { text } }"


def measure(
    engram: Engram, size: int, baselines: Sequence[Mem0], vectors: Vectors, *, small: bool
) -> Iterator[Figure]:
    client, count = engram.client(), 40 if small else 200
    _add_rules(client)
    unloaded = engram.process.memory_info().rss
    yield _of_engram("Loading the search index, s", "", f"{seconds(engram.await_index):.1f}")
    grown = (engram.process.memory_info().rss - unloaded) / 1e6
    yield _of_engram("The process grows by, MB", "200 for 100,000", f"{grown:.0f}")

    questions = iter(corpus.questions(20 * count))  # No system is asked one twice.

    def some(times: int) -> list[str]:
        return list(islice(questions, times * count))

    clocks = {ENGRAM: partial(seconds, recall, client)}
    clocks |= {mem0.name: partial(mem0.seconds, USER) for mem0 in baselines}
    # The JVM compiles what it runs often, which takes a core while it lasts.
    throughput(engram, recall, some(10), clients=1)
    in_turns(clocks, some(1))
    yield from _latency(f"{size:,} memories", in_turns(clocks, some(1)))

    crowded = some(3)
    rates = {ENGRAM: throughput(engram, recall, crowded, CLIENTS)} | {
        mem0.name: mem0.throughput(USER, crowded, CLIENTS) for mem0 in baselines
    }
    yield Figure(f"Recalls a second, {CLIENTS} clients", "", _rounded(rates))
    yield _multiples("Engram's rate as a multiple of theirs", "1.5", rates)
    yield from _contexts(client, partial(next, questions), count)

    tickets = random.Random(0).sample(list(corpus.tickets(size // TICKET_SHARE)), TICKETS_ASKED)
    asked = [Asked(f"What happened in {id}?", frozenset({id})) for id in tickets]
    answers = ask(client, baselines, USER, asked)
    yield average("An exact ticket id: first", "1", answers, lambda each: each.recall_at(1))
    answers = ask(client, baselines, USER, datasets.team().questions)
    yield average("The team facts among them: R@5", "", answers, lambda each: each.recall_at(5))
    yield _index_against_exact(size, vectors)
    megabytes = f"{engram.resident_megabytes():.0f}"
    yield _of_engram("Resident memory with Neo4j, MB", "under 2,000", megabytes)


def _add_rules(client: Client) -> None:
    for number, thing in enumerate(corpus.WORDS["thing"][:RULES]):
        rule = {"content": f"Never send the {thing} unsigned.", "enforcement": 10 * number + 5}
        client.run(WRITE, input=rule | {"memoryClass": "RULE"})


def _latency(name: str, timings: dict[str, Timing]) -> Iterator[Figure]:
    medians = {system: each.p50 for system, each in timings.items()}
    yield Figure(f"{name}: p50, ms", "", _rounded(medians))
    yield Figure(f"{name}: p95, ms", "", _rounded({s: each.p95 for s, each in timings.items()}))
    yield _multiples("Engram's p50 as a multiple of theirs", "0.8; 1 for 100,000", medians)


def _contexts(client: Client, question: Callable[[], str], count: int) -> Iterator[Figure]:
    clocks = {
        "A recall": lambda _: seconds(recall, client, question()),
        "A context": lambda _: seconds(client.run, CONTEXT, query=question()),
        "A context for a user": lambda _: seconds(client.run, CONTEXT, query=question(), user="bo"),
    }
    in_turns(clocks, range(count // 4))
    timings = in_turns(clocks, range(count // 2))
    usual = timings.pop("A recall").p50
    for name, timing in timings.items():
        yield _of_engram(f"{name}: p50, ms", "", f"{timing.p50:.1f}")
        yield _of_engram(f"{name}, as a multiple of a recall", "1.5", f"{timing.p50 / usual:.2f}")


def _index_against_exact(size: int, vectors: Vectors) -> Figure:
    stored = np.concatenate([vectors.of_documents(it.values()) for it in filled_texts(size)])
    index, rows = indexed.Vectors(stored.shape[1]), np.arange(len(stored))
    for row, vector in enumerate(stored):
        index.put(row, vector)

    def agreement(question: str) -> float:
        asked = np.float32(vectors.of_query(question))
        exact = np.argsort(-(stored @ asked))[:LIMIT]
        return float(np.isin(exact, index.nearest(indexed.Quantized.of(asked), rows, POOL)).mean())

    questions = chain((each.text for each in datasets.team().questions), corpus.questions(70))
    name = "Share of the exact top 10 that is among the index's candidates"
    return _of_engram(name, ".98", f"{mean(map(agreement, questions)):.3f}")


def _multiples(name: str, target: str, values: dict[str, float]) -> Figure:
    others = {system: value for system, value in values.items() if system != ENGRAM}
    return Figure(name, target, {s: f"{values[ENGRAM] / value:.2f}" for s, value in others.items()})


def _of_engram(name: str, target: str, result: str) -> Figure:
    return Figure(name, target, {ENGRAM: result})


def _rounded(values: dict[str, float]) -> dict[str, str]:
    return {system: f"{value:.1f}" for system, value in values.items()}
