"""Times the overview and its lists, and a page's review count while recent writes wait."""

import argparse
from collections.abc import Iterator

import httpx2

from benchmarks import corpus
from benchmarks.console import WRITE_MANY
from benchmarks.end_users import Population
from benchmarks.harness import Client, Engram, Timing, cached_store, print_table, seconds, serving

PAGES = {
    "The overview": "/",
    "Most used": "/overview/most-used",
    "Never used": "/overview/never-used",
    "Fading": "/overview/fading",
    "Written": "/overview/written",
}
A_MONTH_OF_USE = (
    # A third of the memories were recalled, and half of those are fading.
    """MATCH (m:AgentMemory {workspaceId: $id}) WHERE rand() < 1.0 / 3
    CALL (m) {
      SET m.accessCount = toInteger(1 / rand()),
          m.lastAccessedAt = datetime() - duration({days: rand() * 28}),
          m.evidenceAt = datetime() - duration({days: rand() * 54})
    } IN TRANSACTIONS""",
    """UNWIND range(1, 20) AS number
    LET id = 'prn_' + number
    CREATE (:Principal {workspaceId: $id, id: id, name: 'Agent ' + number, kind: 'AGENT',
                        role: 'MEMBER', createdAt: datetime()})
    FOREACH (days IN range(0, 29) |
      CREATE (:DailyRecalls {workspaceId: $id, day: toString(date() - duration({days: days})),
                             principalId: id, recalls: 500, unanswered: 50}))""",
    """MATCH (workspace:Workspace {id: $id})
    MERGE (state:Consolidation {workspaceId: $id})
    SET state.comparedThrough = workspace.auditLength""",
)
RECENT_WRITES = 240


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="Only try that it runs.")
    users, rounds = (20, 2) if parser.parse_args().small else (1000, 11)
    population = Population(users)
    store = cached_store(f"end-users-{population.size}", population.fill)
    quiet = {"ENGRAM_CONSOLIDATION_HOURS": "0", "ENGRAM_LOG_LEVEL": "warning"}
    with (
        serving(store=store, env=quiet) as engram,
        httpx2.Client(base_url=engram.credentials.url, timeout=600, trust_env=False) as browser,
    ):
        _add_use(engram)
        browser.post("/login", data={"key": engram.credentials.owner_key})
        rows = [*_pages(browser, rounds), *_review_count(browser, engram.client(), population)]
    print_table([f"{population.size:,} memories", "First", "Median of the rest"], rows)


def _add_use(engram: Engram) -> None:
    """Behind Engram's back, since so many recalls would take hours."""
    with engram.bolt() as session:
        for query in A_MONTH_OF_USE:
            session.run(f"CYPHER 25 {query}", id=engram.credentials.workspace).consume()


def _pages(browser: httpx2.Client, rounds: int) -> Iterator[list[str]]:
    for name, path in {"Keys, with nothing to compare": "/settings/keys", **PAGES}.items():
        yield _row(name, [_open(browser, path) for _ in range(rounds)])


def _review_count(
    browser: httpx2.Client, owner: Client, population: Population
) -> Iterator[list[str]]:
    """The list of pairs waits for the comparison, as every page would without the background."""
    known = len(population.texts)
    texts = iter(corpus.filler(known + 5 * RECENT_WRITES)[known:])

    def after(writes: int, path: str) -> float:
        owner.run(WRITE_MANY, inputs=[{"content": next(texts)} for _ in range(writes)])
        took = _open(browser, path)
        _open(browser, "/review/pairs")
        return took

    for name, writes, path in (
        ("Duplicates and conflicts", RECENT_WRITES, "/review/pairs"),
        ("Keys", 5, "/settings/keys"),
        ("Keys", RECENT_WRITES, "/settings/keys"),
    ):
        yield _row(f"{name}, after {writes} writes", [after(writes, path) for _ in range(2)])


def _open(browser: httpx2.Client, path: str) -> float:
    return seconds(lambda: browser.get(path).raise_for_status())


def _row(name: str, times: list[float]) -> list[str]:
    return [name, f"{times[0] * 1000:,.0f} ms", f"{Timing.of(times[1:]).p50:,.0f} ms"]


if __name__ == "__main__":
    main()
