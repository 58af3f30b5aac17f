"""Kill -9 Engram, and then Neo4j, while 16 clients write, review and recall.

python -m benchmarks.faults [--small]
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from benchmarks.harness import print_table
from tests.support.faults import FaultRun
from tests.support.process import ServeProcess

CLIENTS = 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="2 kills of each, and not 20")
    kills = 2 if parser.parse_args().small else 20
    with (
        tempfile.TemporaryDirectory() as folder,
        ServeProcess(Path(folder, "data"), NEO4J_URI="") as server,
    ):
        faults = FaultRun(server, CLIENTS)
        faults.run(kills)
        problems = faults.problems()

    def spread(seconds: list[float]) -> str:
        return f"median {statistics.median(seconds):.2f} s, longest {max(seconds):.1f} s"

    print_table(
        [f"{CLIENTS} clients, {kills} kills of each", "Target", "Result"],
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


if __name__ == "__main__":
    main()
