"""Measures each of the console's pages against a recall on the same store."""

import argparse
import html
import re
from datetime import UTC, datetime
from functools import partial
from statistics import median

import httpx2

from benchmarks import corpus
from benchmarks.harness import Client, print_table, seconds, serving

RECALL = """query ($query: String!) {
  recall(query: $query) { hits { score memory { id content memoryClass confidence } } }
}"""
WRITE_MANY = """mutation ($inputs: [MemoryInput!]!) {
  memoriesWrite(inputs: $inputs) { results { memory { id entities { id } } } }
}"""
CITE = """mutation ($citations: [CitationInput!]!) {
  memoriesCite(citations: $citations) { userErrors { message } }
}"""
ADD_AGENT = """mutation {
  memberAdd(input: {name: "Busy agent", kind: AGENT}) { member { principal { id } } }
}"""
CREATE_KEY = "mutation ($id: ID!) { keyCreate(input: {principal: $id}) { secret } }"

TARGET = 5
WARM_UP = 5
AGENTS_WRITES = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="Only try that it runs.")
    memories, rounds = (1000, 3) if parser.parse_args().small else (100_000, 25)
    quiet = {"ENGRAM_CONSOLIDATION_HOURS": "0", "ENGRAM_LOG_LEVEL": "warning"}

    with (
        serving(memories=memories, env=quiet) as engram,
        httpx2.Client(base_url=engram.credentials.url, timeout=600, trust_env=False) as browser,
    ):
        owner = engram.client()
        browser.post("/login", data={"key": owner.key})
        paths = _paths(browser, owner, memories)
        clocks = {"Recall over GraphQL": lambda question: owner.run(RECALL, query=question)} | {
            name: partial(_open, browser, path) for name, path in paths.items()
        }
        # One of each in turn, so that a busy moment slows them all. No question is asked twice.
        questions = iter(corpus.questions((WARM_UP + rounds) * len(clocks)))
        times = [
            [seconds(clock, next(questions)) for clock in clocks.values()]
            for _ in range(WARM_UP + rounds)
        ]

    medians = [median(column) * 1000 for column in zip(*times[WARM_UP:], strict=True)]
    print(f"Medians of {rounds} requests, with {memories:,} memories.\n")
    print_table(
        ["Page", "Target", "Time", "Recalls"],
        (
            [name, f"{TARGET} recalls" * (name in paths), f"{ms:.1f} ms", f"{ms / medians[0]:.1f}"]
            for name, ms in zip(clocks, medians, strict=True)
        ),
    )


def _open(browser: httpx2.Client, path: str, question: str) -> None:
    browser.get(path.format(question=question)).raise_for_status()


def _paths(browser: httpx2.Client, owner: Client, memories: int) -> dict[str, str]:
    """An agent first writes, proposes and cites, so that the pages have something to show."""
    since = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}"
    agent_id = owner.run(ADD_AGENT)["member"]["principal"]["id"]
    agent = Client(owner.url, owner.run(CREATE_KEY, id=agent_id)["secret"])
    inputs = [
        {"content": text, "propose": n % 2 == 0, "entities": [{"name": "Hub"}, {"name": f"E{n}"}]}
        for n, text in enumerate(corpus.filler(memories + AGENTS_WRITES)[memories:])
    ]
    active = [result["memory"] for result in agent.run(WRITE_MANY, inputs=inputs)["results"][1::2]]
    agent.run(CITE, citations=[{"memory": memory["id"]} for memory in active])
    [second_page] = re.findall(r'rel="next" href="(.+?)"', browser.get("/memories").text)
    return {
        "Review queue": "/review",
        "Duplicates and conflicts": "/review/pairs",
        "Candidates for promotion": "/review/candidates",
        "Memories": "/memories",
        "Memories, second page": html.unescape(second_page),
        "Memories, searched": "/memories?q={question}",
        "Memories of one author": f"/memories?author={agent_id}",
        "Memories of one entity": "/memories?entity=Hub",
        "Memories, a filter that matches none": "/memories?class=FACT",
        "A memory": f"/memories/{active[0]['id']}",
        "Entities": "/entities",
        "An entity": f"/entities/{active[0]['entities'][0]['id']}",
        "Try a recall": "/recall?q={question}",
        "Audit": "/audit",
        "Audit of one actor": f"/audit?actor={agent_id}",
        "Audit, a filter that matches none": "/audit?action=memory.erase",
        "Undo's preview": f"/undo?principal={agent_id}&since={since}",
        "Keys": "/settings/keys",
    }


if __name__ == "__main__":
    main()
