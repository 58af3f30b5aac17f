"""How often `memoryRemember` gets a memory's kind and weight right with no language model.

Its cues were written by a language model, and then tuned on the odd-numbered lines of the team
data. The even-numbered lines are held out. All the labels are model-labelled.
"""

import json
from pathlib import Path
from statistics import mean, mode

from engram.domain.learning.labelling import label

MEMORIES = Path(__file__).parents[1] / "tests/data/team/memories.jsonl"


def main() -> None:
    memories = [json.loads(line) for line in MEMORIES.read_text("utf-8").splitlines()]
    print("| Items | Label | Inferred | Always their commonest label |\n|---|---|---|---|")
    for name, items in (("held out", memories[1::2]), ("tuned on", memories[::2])):
        labels = [label(item["content"]) for item in items]
        for field in ("kind", "weight"):
            truths = [item[field] for item in items]
            guesses = [getattr(labelled, field).lower() for labelled in labels]
            right = mean(guess == truth for guess, truth in zip(guesses, truths, strict=True))
            commonest = mode(truths)
            baseline = truths.count(commonest) / len(truths)
            print(f"| {len(items)} {name} | {field} | {right:.0%} | {baseline:.0%} ({commonest}) |")


if __name__ == "__main__":
    main()
