"""What an agent ends up reading: which of two memories comes first, and how lean the tools are."""

import json
from collections.abc import Iterator
from statistics import mean
from typing import NamedTuple

from benchmarks import datasets
from benchmarks.datasets import Pair
from benchmarks.harness import Client
from benchmarks.recall.quality import ENGRAM, Figure, team_workspace
from engram import Engram

TOP = 3


class Outcome(NamedTuple):
    newer_is_first: bool
    is_marked: bool
    writer_is_told: bool
    left_the_top: bool


def updates(owner: Client, name: str, *, small: bool) -> Iterator[Figure]:
    """Each held-out pair is written among the team facts, asked about, and archived again."""
    pairs, client = datasets.updates(name)[: 20 if small else None], team_workspace(owner)
    with Engram(client.url, client.key) as engram:
        outcomes = {pair: _outcome(engram, pair) for pair in pairs}
    changes = [it for pair, it in outcomes.items() if pair.outdates]
    both_true = [it for pair, it in outcomes.items() if not pair.outdates]
    for kind, results, measure, target in (
        ("changes", changes, "newer_is_first", ".80"),
        ("changes", changes, "is_marked", ".65"),
        ("changes", changes, "writer_is_told", ""),
        ("pairs that are both true", both_true, "is_marked", "at most .10"),
        ("pairs that are both true", both_true, "writer_is_told", ""),
        ("pairs that are both true", both_true, "left_the_top", "0"),
    ):
        share = mean(getattr(it, measure) for it in results)
        yield _figure(f"{name}, {len(results)} {kind}: {measure.replace('_', ' ')}", target, share)


def tool_replies(owner: Client) -> Iterator[Figure]:
    data, client = datasets.team(), team_workspace(owner)
    texts = {id: json.dumps(text, ensure_ascii=False)[1:-1] for id, text in data.texts.items()}
    with Engram(client.url, client.key) as engram:
        for tool in ("memory_recall", "memory_context"):
            replies = [engram.call_tool(tool, {"query": asked.text}) for asked in data.questions]
            shown = [{id for id, text in texts.items() if text in reply} for reply in replies]
            share = sum(len(texts[id]) for ids in shown for id in ids) / sum(map(len, replies))
            found = mean(
                len(ids & asked.answers) / len(asked.answers)
                for ids, asked in zip(shown, data.questions, strict=True)
            )
            yield _figure(f"{tool}: share of characters that are memory text", ".60", share)
            yield _figure(f"{tool}: share of the answers that it holds", "", found)
            yield _figure(f"{tool}: memories in a reply", "", mean(map(len, shown)))
        for tools in ("all", "coding"):
            size = len(json.dumps(engram.openai_tools(tools=tools), separators=(",", ":")))
            yield Figure(f"Characters in the tool list, {tools}", "", {ENGRAM: str(size)})


def _outcome(engram: Engram, pair: Pair) -> Outcome:
    older = engram.write(pair.older)
    before = [hit.memory.id for hit in engram.recall(pair.question, TOP)]
    newer = engram.write(pair.newer)
    hits = {hit.memory.id: hit for hit in engram.recall(pair.question)}
    engram.archive(older.id)
    engram.archive(newer.id)
    first = next((id for id in hits if id in (older.id, newer.id)), None)
    return Outcome(
        newer_is_first=first == newer.id,
        is_marked=older.id in hits and hits[older.id].possibly_outdated_by is not None,
        writer_is_told=any(
            it.possibly_outdated and it.memory.id == older.id for it in newer.near_matches
        ),
        left_the_top=older.id in before and older.id not in list(hits)[:TOP],
    )


def _figure(measure: str, target: str, value: float) -> Figure:
    return Figure(measure, target, {ENGRAM: f"{value:.3f}"})
