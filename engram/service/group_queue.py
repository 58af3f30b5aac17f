"""Gathers the requests that wait for the same turn, so that one turn can serve them all."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

GROUP_SIZE = 32


@dataclass(eq=False)
class Waiter(Generic[Item, Result]):
    """Once it has given up or been cancelled, it is done, and an answer goes nowhere."""

    item: Item
    _outcome: asyncio.Future[Result]
    _timeout: asyncio.Timeout
    _gives_up_at: float | None

    @property
    def is_done(self) -> bool:
        return self._outcome.done()

    def hold(self) -> None:
        """Keep it from giving up, because its item may now take effect."""
        if not self.is_done:
            self._timeout.reschedule(None)

    def release(self) -> None:
        if not self.is_done:
            self._timeout.reschedule(self._gives_up_at)

    def answer(self, outcome: Result | Exception) -> None:
        with suppress(asyncio.InvalidStateError):
            if isinstance(outcome, Exception):
                self._outcome.set_exception(outcome)
            else:
                self._outcome.set_result(outcome)


Serve = Callable[[list[Waiter[Item, Result]]], Awaitable[None]]


class GroupQueue(Generic[Item, Result]):
    """Nobody is kept waiting to fill a group: it is whoever came while the turn was taken.

    `serve` answers at least the first of its group, and those whom it doesn't are in the next. It
    runs in a task of its own, so that no request's cancellation reaches the others.
    """

    def __init__(self, turn: asyncio.Lock, serve: Serve[Item, Result]) -> None:
        self._turn, self._serve = turn, serve
        self._waiters: list[Waiter[Item, Result]] = []
        self._task: asyncio.Task[None] | None = None

    async def submit(self, item: Item, seconds: float) -> Result:
        """Raises `TimeoutError` after so many seconds, but not while the waiter is held."""
        outcome: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        async with asyncio.timeout(seconds) as timeout:
            self._waiters.append(Waiter(item, outcome, timeout, timeout.when()))
            if self._task is None or self._task.done():
                self._task = asyncio.create_task(self._serve_all(), context=Context())
            return await outcome

    async def _serve_all(self) -> None:
        while self._next_group():
            async with self._turn:
                if group := self._next_group():
                    try:
                        await self._serve(group)
                    except Exception as error:
                        for waiter in group:
                            waiter.answer(error)

    def _next_group(self) -> list[Waiter[Item, Result]]:
        self._waiters = [waiter for waiter in self._waiters if not waiter.is_done]
        return self._waiters[:GROUP_SIZE]
