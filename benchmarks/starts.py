"""Times a start, from the command to the first recall, write and context.

python -m benchmarks.starts [--small] [--against CHECKOUT]
"""

import argparse
import time
from pathlib import Path
from statistics import median

from benchmarks import releases
from benchmarks.harness import print_table, seconds

QUESTION = "When does the ferry leave?"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="One start of each, and not 3.")
    releases.add_option(parser)
    arguments = parser.parse_args()
    checkouts = releases.checkouts(arguments.against)
    releases.require_aot_cache()
    rounds = [
        [_start(checkout) for checkout in checkouts.values()]
        for _ in range(1 if arguments.small else 3)
    ]
    rows = []
    for measure in rounds[0][0]:
        figures = [median(it[measure] for it in starts) for starts in zip(*rounds, strict=True)]
        rows.append([measure, *(f"{it:.2f} s" for it in figures), *releases.ratio(figures)])
    print_table(releases.header("Medians", checkouts), rows)


def _start(checkout: Path) -> dict[str, float]:
    with releases.filled_folder(checkout) as data_dir:
        began = time.perf_counter()
        with releases.server_of(checkout, data_dir) as server:
            agent = server.agent
            times = {"Until it is ready": time.perf_counter() - began}
            times |= {
                "The first recall": seconds(agent.recall, QUESTION),
                "The first write": seconds(agent.write, "The ferry leaves at noon."),
                "The first context": seconds(agent.query, "context", "text", query=QUESTION),
            }
            return times | {"From the command to all three": time.perf_counter() - began}


if __name__ == "__main__":
    main()
