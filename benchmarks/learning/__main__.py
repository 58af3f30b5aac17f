"""Measures the language model that the ENGRAM_LLM_* settings name, on any compatible server."""

import argparse
import asyncio

from benchmarks import datasets
from benchmarks.harness import serving
from benchmarks.learning import extraction, pairs
from engram.providers.settings import LanguageSettings


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.learning", description=__doc__)
    parser.add_argument("--set", choices=("held-out", "tuning"), default="held-out")
    parser.add_argument("--only", choices=("conversations", "pairs"))
    parser.add_argument("--pairs", type=int, default=60, help="how many of each set (default 60)")
    parser.add_argument("--show", action="store_true", help="print what was wrong or missed")
    parser.add_argument(
        "--no-summary", action="store_true", help="skip that step, which no label covers"
    )
    asked = parser.parse_args()
    if not LanguageSettings().model:
        parser.error("set ENGRAM_LLM_MODEL, and ENGRAM_LLM_BASE_URL or ENGRAM_LLM_API_KEY")
    if asked.only != "pairs":
        with serving() as engram:
            owner, cases = engram.client(), extraction.cases(asked.set)
            outcomes = [extraction.run(owner, it, summary=not asked.no_summary) for it in cases]
        extraction.report(outcomes, show=asked.show)
    if asked.only != "conversations":
        names = datasets.HELD_OUT if asked.set == "held-out" else ("tuning",)
        asyncio.run(pairs.report(names, asked.pairs))


if __name__ == "__main__":
    main()
