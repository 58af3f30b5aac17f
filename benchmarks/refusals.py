"""What it costs a server to refuse a request that is past a limit.

python -m benchmarks.refusals [--small]
"""

import argparse
import json
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import httpx2

from benchmarks.harness import Engram, print_table, seconds, serving
from engram.domain import limits
from tests.support.oversized import TOO_MUCH

WRITE = "mutation ($input: MemoryInput!) { memoryWrite(input: $input) { userErrors { code } } }"
WRITE_MANY = """mutation ($inputs: [MemoryInput!]!) {
  memoriesWrite(inputs: $inputs) { userErrors { code } }
}"""
NEARLY_A_BODY = limits.BODY_BYTES - 1000


def _body(document: str, **variables: object) -> bytes:
    request = {"query": document, "variables": variables}
    return json.dumps(request, separators=(",", ":")).encode()


def _bodies() -> dict[str, bytes]:
    def write(**fields: object) -> bytes:
        return _body(WRITE, input={"content": "x", **fields})

    deep = json.loads('{"a":' * 100 + "1" + "}" * 100)
    many = ["xy"] * (limits.JSON_MARKS - 100)
    return {f"A document: {words}": _body(text) for words, text in TOO_MUCH.items()} | {
        "Metadata 100 levels deep": write(metadata=deep),
        "A batch of 1,001": _body(WRITE_MANY, inputs=[{"content": "x"}] * (limits.BATCH + 1)),
        "A batch of 400,000": _body(WRITE_MANY, inputs=[{"content": "x"}] * 400_000),
        "A text that fills the body": write(content="x" * NEARLY_A_BODY),
        "As many tags as a body may hold": write(tags=many),
        "As much metadata as a body may hold": write(metadata={"a": many}),
        "More values than a body may hold": write(tags=["xy"] * (NEARLY_A_BODY // 5)),
        "A body past its limit": b" " * (limits.BODY_BYTES + 1),
    }


def _requests() -> dict[str, tuple[str, bytes]]:
    """Each with its path."""
    return {name: ("/graphql", body) for name, body in _bodies().items()} | {
        "An MCP body of empty lists": (
            "/mcp",
            b"[" + b"[]," * (limits.MCP_BODY_BYTES // 4) + b"0]",
        ),
        "An MCP body past its limit": ("/mcp", b"[" * NEARLY_A_BODY),
    }


def _refused(http: httpx2.Client, path: str, body: bytes) -> None:
    response = http.post(path, content=body)
    is_coded = any(code in response.text for code in ("LIMIT_EXCEEDED", "INVALID_INPUT"))
    if not is_coded and response.status_code != 413:
        raise RuntimeError(f"Not refused for a limit: {response.text[:200]}")


def _cost(engram: Engram, http: httpx2.Client, path: str, body: bytes) -> tuple[float, float]:
    """The seconds, and the megabytes by which the server grew meanwhile."""
    before = peak = engram.process.memory_info().rss
    with ThreadPoolExecutor(1) as thread:
        taken = thread.submit(seconds, _refused, http, path, body)
        while not taken.done():
            peak = max(peak, engram.process.memory_info().rss)
            time.sleep(0.002)
    return taken.result(), (peak - before) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="Only try that it runs.")
    rounds, rows = 1 if parser.parse_args().small else 7, []
    with serving(env={"ENGRAM_LOG_LEVEL": "warning"}) as engram:
        url, key = engram.credentials.url, engram.credentials.owner_key
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        engram.client().run(WRITE, input={"content": "The first write waits for a cold Neo4j."})
        with httpx2.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as http:
            for name, asked in _requests().items():
                taken, grown = zip(
                    *(_cost(engram, http, *asked) for _ in range(rounds)), strict=True
                )
                rows.append([name, f"{median(taken) * 1000:.0f}", f"{max(grown):.0f}"])
    print_table(["Refused", "Median, ms", "Most growth of the server, MB"], rows)


if __name__ == "__main__":
    main()
