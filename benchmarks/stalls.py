"""How long others wait beside a large request, a crowd of subscribers or a flood of denials.

python -m benchmarks.stalls [--small] [WORD]
"""

import argparse
import random
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from itertools import chain
from multiprocessing import Manager
from threading import Event

from benchmarks import datasets
from benchmarks.harness import Client, Timing, print_table, seconds, serving
from engram.domain import limits
from tests.support.sockets import FOLLOW, socket_of

RECALL = "query ($query: String!) { recall(query: $query) { hits { memory { id } } } }"
WRITE = "mutation ($input: MemoryInput!) { memoryWrite(input: $input) { userErrors { code } } }"
WRITE_MANY = """mutation ($inputs: [MemoryInput!]!) {
  memoriesWrite(inputs: $inputs) { results { memory { id } } userErrors { code } }
}"""
APPEND = """mutation ($turns: [TurnInput!]!) {
  conversationAppend(session: "long", turns: $turns) { userErrors { code } }
}"""
UNDO = """mutation ($id: ID!, $since: DateTime!) {
  principalUndo(principal: $id, since: $since) { userErrors { code } }
}"""
ERASE = 'mutation { memoriesErase(filter: {session: "long"}) { userErrors { code } } }'
PAGE = "{ memories(first: 500) { nodes { id content metadata } } }"
WORDS = " ".join(datasets.team().texts.values()).split()

Load = Callable[[], object]
seeded = random.Random(0)


def prose(chars: int) -> str:
    return " ".join(seeded.choices(WORDS, k=chars // 4))[:chars]


def chinese(chars: int) -> str:
    return "".join(chr(seeded.randrange(0x4E00, 0x5A00)) for _ in range(chars))


def member(owner: Client, role: str) -> tuple[str, Client]:
    added = owner.run(
        f'mutation {{ memberAdd(input: {{name: "{role}", kind: AGENT, role: {role}}}) '
        "{ member { principal { id } } } }"
    )
    id = added["member"]["principal"]["id"]
    key = owner.run(f'mutation {{ keyCreate(input: {{principal: "{id}"}}) {{ secret }} }}')
    return id, Client(owner.url, key["secret"])


def subscribers(owner: Client, crowd: int) -> None:
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket_of(owner)) for _ in range(crowd)]
        cursor = owner.run("{ memoryChanges { cursor } }")["cursor"]
        for socket in sockets:
            socket.start(FOLLOW, after=cursor)
        for _ in range(10):
            text = f"Heard at {time.time_ns()}."
            owner.run(WRITE, input={"content": text})
            time.sleep(1)
            for socket in sockets:
                while socket.changes(1)[0]["memory"]["content"] != text:
                    pass


def denials(viewer: Client, clients: int) -> None:
    def flood(_: int) -> None:
        with closing(Client(viewer.url, viewer.key)) as client:
            for _ in range(40):
                with suppress(RuntimeError):
                    client.run(WRITE, input={"content": "Refused."})

    with ThreadPoolExecutor(clients) as threads:
        list(threads.map(flood, range(clients)))


def loads(owner: Client, scale: float) -> Iterator[tuple[str, Load]]:
    """Each is prepared before it is given out, and may need what an earlier one has stored."""

    def many(texts: int, text: Callable[[int], str], chars: int) -> list[dict[str, str]]:
        return [{"content": text(chars)} for _ in range(int(texts * scale))]

    yield "200 subscribers, and a write a second", lambda: subscribers(owner, int(200 * scale))
    _, viewer = member(owner, "VIEWER")
    yield "16 clients whose writes are denied", lambda: denials(viewer, 16)

    since, (id, agent) = datetime.now(UTC).isoformat(), member(owner, "MEMBER")
    notes = [many(1000, prose, 80) for _ in range(3)]
    yield "3 batches of 1,000 notes", lambda: [agent.run(WRITE_MANY, inputs=it) for it in notes]
    yield "An undo of those notes", lambda: owner.run(UNDO, id=id, since=since)

    turns = [{"speaker": "Ana", "text": it["content"]} for it in many(755, prose, 80)]
    halves = turns, turns[::-1]
    yield "Appending 1,510 turns", lambda: [owner.run(APPEND, turns=half) for half in halves]
    yield "An erasure of those turns", lambda: owner.run(ERASE)

    long = many(1000, prose, limits.CONTENT_CHARS)
    yield "1,000 texts of 20,000 characters", lambda: owner.run(WRITE_MANY, inputs=long)
    long = many(500, chinese, limits.CONTENT_CHARS)
    yield "500 Chinese texts of 20,000 characters", lambda: owner.run(WRITE_MANY, inputs=long)
    yield "A page of 500 such texts", lambda: owner.run(PAGE)
    yield "A recall of such a text", lambda: owner.run(RECALL, query=long[0]["content"])
    yield "Verifying all that", lambda: owner.run("{ auditVerification { intact } }")


def recall(client: Client) -> None:
    client.run(RECALL, query=prose(60))


def write(client: Client) -> None:
    client.run(WRITE, input={"content": f"Crate {time.time_ns()} is here."})


def repeat(
    probe: Callable[[Client], None], pause: float, url: str, key: str, done: Event
) -> list[float]:
    """In a process of its own, where the load's client can't hold it up."""
    with closing(Client(url, key)) as client:
        times = [seconds(probe, client)]
        while not done.wait(pause):
            times.append(seconds(probe, client))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="A tenth of each size.")
    parser.add_argument("words", nargs="*", help="Run only the loads whose names hold one.")
    arguments, rows = parser.parse_args(), []
    with (
        serving(env={"ENGRAM_LOG_LEVEL": "warning"}) as engram,
        Manager() as manager,
        ProcessPoolExecutor(2) as processes,
    ):
        reader, owner = engram.client(), engram.client().new_workspace()
        reader.run(WRITE_MANY, inputs=[{"content": it} for it in datasets.team().texts.values()])
        for _ in range(5 if arguments.small else 100):
            recall(reader)
            write(owner)
        quiet = ("Nothing", lambda: time.sleep(10))
        for name, load in chain([quiet], loads(owner, 0.1 if arguments.small else 1)):
            if rows and arguments.words and not any(word in name for word in arguments.words):
                continue
            done = manager.Event()
            recalling = processes.submit(repeat, recall, 0.05, reader.url, reader.key, done)
            writing = processes.submit(repeat, write, 0.5, owner.url, owner.key, done)
            try:
                taken = seconds(load)
            finally:
                done.set()
            recalls, writes = recalling.result(), writing.result()
            usual = Timing.of(recalls).p95, Timing.of(writes).p50
            times = usual[0], max(recalls) * 1000, usual[1], max(writes) * 1000
            rows.append([name, f"{taken:.1f}", *(f"{it:.0f}" for it in times)])
            print(*rows[-1], sep=" | ", file=sys.stderr)
    columns = ["Another workspace's recall: p95, ms", "Longest", "A write to the same: p50, ms"]
    print_table(["Beside", "Its seconds", *columns, "Longest"], rows)


if __name__ == "__main__":
    main()
