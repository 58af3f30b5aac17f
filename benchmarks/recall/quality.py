"""How often recall finds the labelled answers."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks import datasets
from benchmarks.datasets import Asked
from benchmarks.harness import Client
from benchmarks.recall.mem0_baseline import Mem0

ENGRAM = "Engram"
LIMIT = 10
RECALL = """query ($query: String!, $limit: Int) {
  recall(query: $query, limit: $limit) {
    lowConfidence hits { score memory { id externalId content memoryClass } }
  }
}"""
WRITE = """mutation ($input: MemoryInput!) {
  memoryWrite(input: $input) { memory { id } userErrors { message } }
}"""
APPEND = """mutation ($session: String!, $turns: [TurnInput!]!) {
  conversationAppend(session: $session, turns: $turns) { userErrors { message } }
}"""


class Figure(NamedTuple):
    measure: str
    target: str
    results: dict[str, str]
    """By the name of the system."""


class Answer(NamedTuple):
    found: list[str]
    expected: frozenset[str]

    def recall_at(self, cut: int) -> float:
        return len(self.expected.intersection(self.found[:cut])) / len(self.expected)

    def reciprocal_rank(self) -> float:
        return next((1 / rank for rank, id in enumerate(self.found, 1) if id in self.expected), 0)


Answers = dict[str, list[Answer]]


def recall(client: Client, query: str) -> list[str]:
    hits = client.run(RECALL, query=query, limit=LIMIT)["hits"]
    return [hit["memory"]["externalId"] for hit in hits]


def ask(client: Client, baselines: Sequence[Mem0], user: str, questions: list[Asked]) -> Answers:
    answers = {ENGRAM: [Answer(recall(client, text), gold) for text, gold in questions]}
    for mem0 in baselines:
        answers[mem0.name] = [Answer(mem0.search(user, text), gold) for text, gold in questions]
    return answers


def average(name: str, target: str, answers: Answers, score: Callable[[Answer], float]) -> Figure:
    results = {system: f"{mean(map(score, each)):.3f}" for system, each in answers.items()}
    return Figure(name, target, results)


def team_workspace(owner: Client) -> Client:
    client = owner.new_workspace()
    ids: dict[str, str] = {}
    for memory in datasets.team().memories:
        draft = {
            "content": memory["content"],
            "externalId": memory["id"],
            "entities": memory.get("entities"),
            "occurredAt": memory["created_at"],
            "supersedes": ids.get(memory.get("supersedes")),
        }
        ids[memory["id"]] = client.run(WRITE, input=draft)["memory"]["id"]
    return client


def team(owner: Client, baselines: Sequence[Mem0]) -> Iterator[Figure]:
    data, client = datasets.team(), team_workspace(owner)
    for mem0 in baselines:
        mem0.add("team", data.texts)

    answers = ask(client, baselines, "team", data.questions)
    name = f"Team facts, {len(data.questions)} questions"
    yield average(f"{name}: R@5", ".90", answers, lambda each: each.recall_at(5))
    yield average(f"{name}: MRR", ".83", answers, Answer.reciprocal_rank)
    yield average(
        f"{name}: share of answers with a superseded memory",
        "0",
        answers,
        lambda each: not data.superseded.isdisjoint(each.found),
    )


def locomo(owner: Client, baselines: Sequence[Mem0], path: Path, count: int) -> Iterator[Figure]:
    answers: Answers = {}
    for number, conversation in enumerate(datasets.locomo(path)[:count]):
        client, user = owner.new_workspace(), f"locomo-{number}"
        for session, turns in conversation.sessions.items():
            client.run(APPEND, session=session, turns=turns)
        for mem0 in baselines:
            mem0.add(user, conversation.texts)
        for system, more in ask(client, baselines, user, conversation.questions).items():
            answers.setdefault(system, []).extend(more)
    name = f"LoCoMo, {len(answers[ENGRAM])} questions"
    yield average(f"{name}: R@10", ".83", answers, lambda each: each.recall_at(10))
    yield average(f"{name}: R@5", ".77", answers, lambda each: each.recall_at(5))
