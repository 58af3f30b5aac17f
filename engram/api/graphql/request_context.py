"""What the resolvers of one request share."""

from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import strawberry
from starlette.requests import HTTPConnection
from strawberry.dataloader import DataLoader

from engram.api.authentication import bearer_of, narrowed, users_in
from engram.client.transport.http import USER_HEADER
from engram.domain import limits
from engram.domain.errors import EngramError, LimitExceeded
from engram.service.gate import Caller

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
Lookup = Callable[[Caller, Sequence[K]], Awaitable[Mapping[K, T]]]


class Context:
    """A request without a valid key can still ask for the schema, so its refusal waits here."""

    def __init__(self, caller: Caller | EngramError) -> None:
        self._loaders: dict[Lookup[Any, Any], DataLoader[Any, Any]] = {}
        self.start_over(caller)

    def start_over(self, caller: Caller | EngramError) -> None:
        """Each event of a subscription counts as a request of its own."""
        self._caller = caller
        self._objects_left = limits.NESTED_OBJECTS

    @property
    def caller(self) -> Caller:
        if isinstance(self._caller, EngramError):
            raise self._caller
        return self._caller

    async def load(self, lookup: Lookup[K, T], id: K) -> T | None:
        """Run `lookup` once for all the ids that a level of the query asks for."""
        if lookup not in self._loaders:
            # No cache, because an earlier mutation of the request may have changed the answer.
            self._loaders[lookup] = DataLoader(partial(self._load_all, lookup), cache=False)
        found: T | None = await self._loaders[lookup].load(id)
        return found

    async def _load_all(self, lookup: Lookup[K, T], ids: list[K]) -> list[T | None]:
        found = await lookup(self.caller, list(dict.fromkeys(ids)))
        values = [found.get(id) for id in ids]
        self.charge(sum(len(v) if isinstance(v, list) else 1 for v in values))
        return values

    def charge(self, objects: int) -> None:
        """Count nested objects towards their limit. `load` does so by itself."""
        self._objects_left -= objects
        if self._objects_left < 0:
            raise LimitExceeded(
                f"The answer has more than {limits.NESTED_OBJECTS:,} nested objects. Ask for less."
            )


@dataclass
class Socket:
    """A WebSocket can outlive its key, so each of its operations signs in again."""

    connection: HTTPConnection
    connection_params: dict[str, Any] = field(default_factory=dict)
    """Browsers can't set a WebSocket's headers, so they send them in `connection_init`."""

    async def sign_in(self) -> Context:
        sent = {name.lower(): str(value) for name, value in self.connection_params.items()}
        caller = await bearer_of(self.connection, sent)
        users = [
            value.encode(errors="surrogatepass") if isinstance(value, str) else value
            for name, value in self.connection_params.items()
            if name.lower() == USER_HEADER.lower()
        ]
        return Context(narrowed(caller, [*users_in(self.connection), *users]))


Info = strawberry.Info[Context, None]
