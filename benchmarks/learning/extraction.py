"""Each conversation is learned in a workspace of its own, and what is stored is scored.

A label is a list of patterns. A memory must hold them all. For an entity they are its name and
type, for a relation its source, type and target, and for a profile its field and value. Each label
is met once. A finding that meets an optional label is true but not called for, and is not counted.
"""

import json
import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from benchmarks import datasets
from benchmarks.harness import Client, print_table
from engram import Engram

SORTS = ("memories", "entities", "relations", "profile", "changes")
AT = "2026-03-31T09:30:00+00:00"
LEARN = """mutation ($input: ConversationLearnInput!) {
  conversationLearn(input: $input) {
    memories { kind title content supersedes { content } }
    notExtracted { code message part }
  }
}"""
GRAPH = """{
  entities(first: 100) { nodes { name type } }
  graph(maxDepth: 1) { matches { source { name } type target { name } } }
}"""

Case = dict[str, Any]
Found = tuple[str, ...]


@dataclass
class Outcome:
    name: str
    seconds: float
    counts: Counter[str]
    """Of answers and of tokens."""
    failures: list[str]
    scores: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By sort, how many findings were right, wrong, missed and optional."""
    notes: list[str] = field(default_factory=list)

    def score(self, sort: str, findings: Sequence[Found], case: Case) -> None:
        expected = list(case["expected"].get(sort, ()))
        optional = list(case.get("optional", {}).get(sort, ()))
        for found in findings:
            is_right = _take(expected, found)
            result = "right" if is_right else "optional" if _take(optional, found) else "wrong"
            self.scores[sort, result] += 1
            if result == "wrong":
                self.notes.append(f"wrong {sort}: {' / '.join(found)}")
        self.scores[sort, "missed"] += len(expected)
        self.notes += (f"missed {sort}: {' / '.join(label)}" for label in expected)


def cases(name: str) -> list[Case]:
    """Model-written and model-labelled."""
    file = datasets.TEAM.with_name("learning") / f"{name}.jsonl"
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


def run(owner: Client, case: Case, *, summary: bool = True) -> Outcome:
    client = owner.new_workspace()
    with Engram(client.url, client.key, timeout=3600) as engram:
        if not summary:
            engram.update_policy(session_mode="OFF")
        for text in case.get("known", ()):
            engram.write(text)
        turns = [turn | {"at": AT} for turn in case["turns"]]
        asked = {"session": "s", "turns": turns, "user": case.get("user")}
        before, began = _counts(client), time.perf_counter()
        learned = engram.graphql(LEARN, input=asked)["conversationLearn"]
        seconds = time.perf_counter() - began
        findings = _findings(learned["memories"], engram.graphql(GRAPH))
    gaps = learned["notExtracted"]
    failures = [it["message"] for it in gaps if it["code"] == "MODEL_UNAVAILABLE" or not it["part"]]
    outcome = Outcome(case["name"], seconds, _counts(client) - before, failures)
    for sort in SORTS:
        outcome.score(sort, findings[sort], case)
    return outcome


def report(outcomes: Sequence[Outcome], *, show: bool) -> None:
    for outcome in outcomes:
        for line in (*outcome.failures, *(outcome.notes if show else ())):
            print(f"{outcome.name}: {line}")
    scores = sum((outcome.scores for outcome in outcomes), Counter[tuple[str, str]]())
    rows = [_row(sort, scores, [sort]) for sort in SORTS]
    header = ("Findings", "Right", "Wrong", "Missed", "Not counted", "Precision", "Recall")
    print_table(header, [*rows, _row("all", scores, SORTS)])

    counts, total = sum((it.counts for it in outcomes), Counter[str]()), len(outcomes)
    print_table(
        ("Measure", "Result"),
        [
            ("Conversations completed", f"{sum(not it.failures for it in outcomes)} of {total}"),
            (
                "Answers completed",
                f"{counts['complete']} of {counts['complete'] + counts['failed']}",
            ),
            ("Tokens of prompts, a conversation", round(counts["prompt"] / total)),
            ("Tokens of answers, a conversation", round(counts["answer"] / total)),
            ("Seconds, a conversation", f"{sum(it.seconds for it in outcomes) / total:.1f}"),
        ],
    )


def _row(name: str, scores: Counter[tuple[str, str]], sorts: Sequence[str]) -> list[object]:
    results = ("right", "wrong", "missed", "optional")
    right, wrong, missed, optional = (sum(scores[s, result] for s in sorts) for result in results)
    shares = (f"{right / of:.2f}" if of else "" for of in (right + wrong, right + missed))
    return [name, right, wrong, missed, optional, *shares]


def _findings(memories: list[dict[str, Any]], stored: dict[str, Any]) -> dict[str, list[Found]]:
    others = ("profile", "relation", "session-context")
    links = stored["graph"]["matches"]
    return {
        "memories": [(it["content"],) for it in memories if it["kind"] not in others],
        "entities": [(it["name"], it["type"]) for it in stored["entities"]["nodes"]],
        "relations": [(it["source"]["name"], it["type"], it["target"]["name"]) for it in links],
        "profile": [(it["title"], it["content"]) for it in memories if it["kind"] == "profile"],
        "changes": [(it["supersedes"]["content"],) for it in memories if it["supersedes"]],
    }


def _take(labels: list[list[str]], found: Found) -> bool:
    """Remove the first label that the finding meets."""
    for label in labels:
        texts = found * len(label) if len(found) == 1 else found
        if all(re.search(it, text, re.IGNORECASE) for it, text in zip(label, texts, strict=True)):
            labels.remove(label)
            return True
    return False


def _counts(client: Client) -> Counter[str]:
    counts = Counter[str]()
    page = httpx2.get(f"{client.url}/metrics", trust_env=False, timeout=60).text
    for family in text_string_to_metric_families(page):
        for name, labels, value, *_ in family.samples:
            if name == "engram_model_failures_total":
                counts["failed"] = int(value)
            elif name == "engram_language_answers_total":
                counts["complete"] = int(value)
            elif name == "engram_language_tokens_total":
                counts[labels["part"]] = int(value)
    return counts
