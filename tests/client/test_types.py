"""What a type checker sees of the calls, which the two clients share through descriptors."""

import subprocess
import sys
from pathlib import Path

PROGRAM = """
from collections.abc import Iterator
from typing import assert_type

from engram import AsyncEngram, Engram
from engram.client.results import Memory, Recall, Written


async def use(blocking: Engram, waiting: AsyncEngram) -> None:
    assert_type(blocking.write("Text", tags=["a"]), Written)
    assert_type(blocking.memories(classes=["RULE"]), Iterator[Memory])
    assert_type(blocking.agent("a").retrieve(), list[Memory])
    assert_type(await waiting.recall("Query"), Recall)
    assert_type([memory async for memory in waiting.memories()], list[Memory])
    blocking.write("Text", weight="HEAVY")  # type: ignore[arg-type]
    await waiting.write("Text", colour="red")  # type: ignore[call-arg]
"""


def test_both_clients_are_fully_typed(tmp_path):
    options = ["--strict", "--config-file=", "--follow-imports=silent", f"--cache-dir={tmp_path}"]
    command = [sys.executable, "-m", "mypy", *options, "-c", PROGRAM]

    checked = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)

    assert checked.returncode == 0, checked.stdout
