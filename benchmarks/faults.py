"""Kill -9 Engram, and then Neo4j, while 16 clients write, review and recall.

python -m benchmarks.faults [--small] [--against CHECKOUT]
"""

import argparse
import statistics
from pathlib import Path

from benchmarks import releases
from benchmarks.harness import print_table
from tests.support.faults import FaultRun

CLIENTS = 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="2 kills of each, and not 20")
    parser.add_argument("--kills", type=int, help="So many of each.")
    releases.add_option(parser)
    arguments = parser.parse_args()
    kills = arguments.kills or (2 if arguments.small else 20)
    releases.require_aot_cache()
    medians = [_run(it, kills) for it in releases.checkouts(arguments.against).values()]
    for ratio in releases.ratio(medians):
        print(f"This checkout's median from a kill, as a multiple of the other's: {ratio}")


def _run(checkout: Path, kills: int) -> float:
    """Return the median time from a kill until every client is served."""
    with (
        releases.filled_folder(checkout) as data_dir,
        releases.server_of(checkout, data_dir) as server,
    ):
        faults = FaultRun(server, CLIENTS)
        faults.run(kills)
        problems = faults.problems()

    def spread(seconds: list[float]) -> str:
        return f"median {statistics.median(seconds):.2f} s, longest {max(seconds):.1f} s"

    print_table(
        [f"{checkout}: {CLIENTS} clients, {kills} kills of each", "Target", "Result"],
        [
            ("Acknowledged writes", "", len(faults.written)),
            ("Acknowledged approvals", "", len(faults.approved)),
            *((promise, 0, len(cases)) for promise, cases in problems.items()),
            ("A refusal while Neo4j is away", "", spread(faults.refusal_seconds)),
            ("From a kill until every client is served", "", spread(faults.recovery_seconds)),
        ],
    )
    if any(problems.values()):
        raise SystemExit(f"Broken promises: {problems}")
    return statistics.median(faults.recovery_seconds)


if __name__ == "__main__":
    main()
