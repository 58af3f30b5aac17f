"""One request at a time has Neo4j plan a query."""

import asyncio

from engram.store import first_runs
from engram.store.first_runs import FirstRuns


async def overlaps(runs, queries):
    """For each query, how many were running when it began."""
    running = []

    async def run(query):
        async with runs.taking_turns(query):
            others = len(running)
            running.append(query)
            await asyncio.sleep(0.05)
            running.remove(query)
            return others

    return await asyncio.gather(*map(run, queries))


def test_the_others_wait_only_for_the_first_run_of_the_same_query():
    async def check():
        runs = FirstRuns()
        assert await overlaps(runs, "aaa") == [0, 0, 1]
        assert await overlaps(runs, "aabc") == [0, 1, 2, 3]
        runs.forget()
        assert await overlaps(runs, "aa") == [0, 0]

    asyncio.run(check())


def test_they_go_ahead_if_the_first_takes_too_long(monkeypatch):
    monkeypatch.setattr(first_runs, "PATIENCE_SECONDS", 0.001)
    assert asyncio.run(overlaps(FirstRuns(), "aa")) == [0, 1]
