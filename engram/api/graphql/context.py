"""What the resolvers of one request share."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import strawberry
from strawberry.dataloader import DataLoader

from engram.domain.errors import EngramError
from engram.service.gate import Caller

T = TypeVar("T")
Lookup = Callable[[Caller, Sequence[str]], Awaitable[Mapping[str, T]]]


class Context:
    """A request without a valid key can still ask for the schema, so its refusal waits here."""

    def __init__(self, caller: Caller | EngramError) -> None:
        self._caller = caller
        self._loaders: dict[Lookup[Any], DataLoader[str, Any]] = {}

    @property
    def caller(self) -> Caller:
        if isinstance(self._caller, EngramError):
            raise self._caller
        return self._caller

    async def load(self, lookup: Lookup[T], id: str) -> T | None:
        """Run `lookup` once for all the ids that a level of the query asks for."""
        if lookup not in self._loaders:
            # No cache, because an earlier mutation of the request may have changed the answer.
            self._loaders[lookup] = DataLoader(partial(self._load_all, lookup), cache=False)
        found: T | None = await self._loaders[lookup].load(id)
        return found

    async def _load_all(self, lookup: Lookup[T], ids: list[str]) -> list[T | None]:
        found = await lookup(self.caller, list(dict.fromkeys(ids)))
        return [found.get(id) for id in ids]


Info = strawberry.Info[Context, None]
