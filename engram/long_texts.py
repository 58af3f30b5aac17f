"""Keeps the work on many or long texts from stalling the event loop, which all requests share."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_OVERHEAD_CHARS = 500
"""Handling a text at all takes about as long as reading this many characters of it."""
_INLINE_CHARS = 10_000
_INLINE_RECALL_CHARS = 30_000
# One thread each, because every further one would take a share of the interpreter from the loop.
_thread = ThreadPoolExecutor(1, "long-texts")
_recall_thread = ThreadPoolExecutor(1, "long-recalls")


async def work_on(texts: Iterable[str], work: Callable[[], T]) -> T:
    """Run `work`, whose time grows with `texts`: at once if they are short, or in a thread."""
    if sum(len(text) + _OVERHEAD_CHARS for text in texts) <= _INLINE_CHARS:
        return work()
    return await asyncio.get_running_loop().run_in_executor(_thread, work)


async def work_for_recall(chars: int, work: Callable[[], T]) -> T:
    """The same, for work on so many characters that must not wait behind a batch."""
    if chars <= _INLINE_RECALL_CHARS:
        return work()
    return await asyncio.get_running_loop().run_in_executor(_recall_thread, work)
