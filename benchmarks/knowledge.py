"""Measures a key-value read against its floor, and traversals of a hub against a recall."""

import argparse
import http.client
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks import corpus
from benchmarks.harness import Engram, in_turns, print_table, seconds, serving

BARE_READ = """CYPHER 25
MATCH (entry:StateEntry {workspaceId: $workspace, agentId: $agent, key: $key})
RETURN entry.value"""
SET_STATE = "mutation ($input: StateInput!) { stateSet(input: $input) { entry { key } } }"
FIND = "query ($name: String) { entityFind(name: $name) { entity { id } } }"
RECALL = (
    "query ($query: String!) { recall(query: $query) { hits { score memory { id content } } } }"
)
TRAVERSE = """query ($source: ID, $type: String, $target: ID) {
  graph(source: $source, type: $type, target: $target, maxDepth: 3) {
    truncated matches { source { id name type } type target { id name type } confidence depth }
  }
}"""
KEYS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="Only try that it runs.")
    small = parser.parse_args().small
    with serving() as engram:
        measure_state(engram, rounds=200 if small else 2_000)
        measure_traversal(engram, spokes=1_100 if small else 5_000, rounds=20 if small else 100)


def measure_state(engram: Engram, rounds: int) -> None:
    client = engram.client()
    viewer = client.run("{ viewer { principal { id } workspace { id } } }")
    agent, workspace = viewer["principal"]["id"], viewer["workspace"]["id"]
    keys = [f"key-{n % KEYS}" for n in range(rounds)]
    for key in keys[:KEYS]:
        client.run(SET_STATE, input={"key": key, "value": {"cursor": key, "seen": [1, 2, 3]}})

    address = urlsplit(client.url).netloc
    with closing(http.client.HTTPConnection(address)) as connection, engram.bolt() as session:

        def get(path: str) -> None:
            connection.request("GET", path, headers={"Authorization": f"Bearer {client.key}"})
            response = connection.getresponse()
            body = response.read()
            if response.status != 200:
                raise RuntimeError(body)

        def bare(key: str) -> None:
            session.run(BARE_READ, workspace=workspace, agent=agent, key=key).single(strict=True)

        clocks = {
            "http": lambda _: seconds(get, "/healthz"),
            "cypher": partial(seconds, bare),
            "read": lambda key: seconds(get, f"/api/memory/agents/{agent}/kv/{key}"),
        }
        in_turns(clocks, keys)  # Warms the JVM.
        empty, cypher, read = (timing.p50 for timing in in_turns(clocks, keys).values())
    figures = [f"{ms:.2f}" for ms in (read, empty, cypher, read / (empty + cypher))]
    print_table(
        ["", "Median, ms", "Empty request, ms", "Bare Cypher read, ms", "Times both", "Target"],
        [["Key-value read over HTTP", *figures, "at most 2"]],
    )


def measure_traversal(engram: Engram, spokes: int, rounds: int) -> None:
    client, file = engram.client(), engram.data_dir.with_name("graph.jsonl")
    file.write_text("".join(json.dumps(relation) + "\n" for relation in _relations(spokes)))
    command = [Path(sys.executable).with_name("engram"), "import", file, "--format", "mcp"]
    subprocess.run(
        [*command, "--url", client.url, "--key", client.key], check=True, stdout=sys.stderr
    )

    hub, start, end = (
        client.run(FIND, name=name)["entity"]["id"] for name in ("Hub", "Rim 100", "Rim 7")
    )
    patterns = {
        "From the hub": {"source": hub},
        "Through the hub": {"source": start},
        "Through the hub, to one target": {"source": start, "target": end},
        "From the hub, by a type that it lacks": {"source": hub, "type": "likes"},
    }
    clocks = {"recall": lambda question: seconds(client.run, RECALL, query=question)}
    for name, pattern in patterns.items():
        clocks[name] = lambda _, pattern=pattern: seconds(client.run, TRAVERSE, **pattern)
    questions = corpus.questions(2 * rounds)
    in_turns(clocks, questions[rounds:])
    timings = in_turns(clocks, questions[:rounds])

    rows = [["A recall in the same workspace", f"{timings['recall'].p50:.1f}"]]
    for name, pattern in patterns.items():
        found, median = client.run(TRAVERSE, **pattern), timings[name].p50
        shown = f"{len(found['matches'])}{', cut' if found['truncated'] else ''}"
        rows.append(
            [name, f"{median:.1f}", f"{median / timings['recall'].p50:.1f}", "at most 3", shown]
        )
    entities = client.run("{ entities { totalCount } }")["totalCount"]
    title = f"Depth 3, {entities:,} entities, a hub of {spokes:,} edges"
    print_table([title, "Median, ms", "Recalls", "Target", "Matches"], rows)


def _relations(spokes: int) -> Iterator[dict[str, str]]:
    """A wheel: from the hub over a spoke to the rim, and from some of the rim back to the hub."""
    for n in range(1, spokes + 1):
        edges = [("Hub", "maintains", f"Spoke {n}"), (f"Spoke {n}", "depends_on", f"Rim {n}")]
        if n % 100 == 0:
            edges.append((f"Rim {n}", "uses", "Hub"))
        for source, type, target in edges:
            yield {"type": "relation", "from": source, "relationType": type, "to": target}


if __name__ == "__main__":
    main()
