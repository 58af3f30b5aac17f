"""Lets one `async def` serve both the async client and the blocking one."""

import warnings
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from copy import copy
from functools import cached_property, wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

import msgspec

from engram.client.transport.wire import (
    USER_ERRORS,
    Json,
    Request,
    Transport,
    camel,
    document,
    error_from,
    selection,
)
from engram.domain.errors import NotFound
from engram.domain.memories.confidence_scale import fraction_warning

P = ParamSpec("P")
T = TypeVar("T")

PAGE_SIZE = 200


class Blocking:
    """Marks a client whose calls return results, where another's would return awaitables."""

    _is_twin = False

    @cached_property
    def _twin(self) -> Self:
        """Runs the calls. Its own return awaitables, so that one call can await another."""
        twin = copy(self)
        twin._is_twin = True
        return twin


def finish(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that never suspends."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    raise RuntimeError("A blocking call tried to wait for an event loop.")


class call(Generic[P, T]):
    """Declares a method that the async client awaits, and the blocking client just calls."""

    def __init__(self, method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> None:
        self._method = method
        self._blocking = wraps(method)(lambda *given, **named: finish(method(*given, **named)))

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: "Calls", owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: object, owner: type) -> object:
        return _bind(client, self._method, self._blocking)


class paged(Generic[P, T]):
    """Like `call`, for a method that yields."""

    def __init__(self, method: Callable[Concatenate[Any, P], AsyncIterator[T]]) -> None:
        self._method = method
        self._blocking = wraps(method)(lambda *given, **named: _drain(method(*given, **named)))

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, Iterator[T]]: ...
    @overload
    def __get__(self, client: "Calls", owner: type) -> Callable[P, AsyncIterator[T]]: ...
    def __get__(self, client: object, owner: type) -> object:
        return _bind(client, self._method, self._blocking)


def _bind(client: object, method: Callable[..., Any], blocking: Callable[..., Any]) -> object:
    if isinstance(client, Blocking) and not client._is_twin:
        return MethodType(blocking, client._twin)
    return method if client is None else MethodType(method, client)


def _drain(items: AsyncIterator[T]) -> Iterator[T]:
    async def take_one() -> list[T]:
        async for item in items:
            return [item]
        return []

    while taken := finish(take_one()):
        yield from taken


class Calls:
    """The base of each subject's calls. A signature is a root field as the schema declares it."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def _query(self, signature: str, shape: type[T], /, **arguments: Any) -> T:
        found = await self._root("query", signature, selection(shape), arguments)
        return msgspec.convert(found, shape)

    async def _maybe(self, signature: str, shape: type[T], /, **arguments: Any) -> T | None:
        """Like `_query`, for a field that is null when it finds nothing."""
        found = await self._root("query", signature, selection(shape), arguments)
        return None if found is None else msgspec.convert(found, shape)

    async def _existing(self, field: str, shape: type[T], id: str) -> T:
        found = await self._maybe(f"{field}(id: ID!)", shape, id=id)
        if found is None:
            raise NotFound(f"There is no such {field}.", field="id")
        return found

    async def _pages(self, signature: str, shape: type[T], /, **arguments: Any) -> AsyncIterator[T]:
        """`signature` leaves out the arguments that page."""
        opening = f"{signature[:-1]}, " if signature.endswith(")") else f"{signature}("
        signature = f"{opening}first: Int, after: String)"
        selected = f"{{ nodes {selection(shape)} pageInfo {{ hasNextPage endCursor }} }}"
        arguments["first"] = PAGE_SIZE
        while True:
            page = await self._root("query", signature, selected, arguments)
            for node in page["nodes"]:
                yield msgspec.convert(node, shape)
            if not page["pageInfo"]["hasNextPage"]:
                return
            arguments["after"] = page["pageInfo"]["endCursor"]

    async def _mutate(
        self,
        signature: str,
        field: str,
        shape: type[T],
        /,
        repeatable: bool = False,
        **arguments: Any,
    ) -> T:
        """Return one field of the payload."""
        payload = await self._payload(
            signature, f"{field} {selection(shape)}", repeatable, **arguments
        )
        return msgspec.convert(payload[field], shape)

    async def _mutate_whole(self, signature: str, shape: type[T], /, **arguments: Any) -> T:
        """Return the payload itself."""
        payload = await self._payload(signature, selection(shape)[1:-1], **arguments)
        return msgspec.convert(payload, shape)

    async def _payload(
        self, signature: str, fields: str, /, repeatable: bool = False, **arguments: Any
    ) -> Json:
        selected = f"{{ {fields} {USER_ERRORS} }}"
        payload: Json = await self._root("mutation", signature, selected, arguments, repeatable)
        for error in payload["userErrors"]:
            raise error_from(error)
        for given in arguments.get("inputs") or [arguments.get("input") or {}]:
            # The payload says so too, but few programs read that.
            if warning := fraction_warning(given.get("confidence")):
                warnings.warn(warning, stacklevel=1)
        return payload

    async def _root(
        self,
        operation: str,
        signature: str,
        selected: str,
        arguments: Mapping[str, Any],
        repeatable: bool = True,
    ) -> Any:
        variables = {name: value for name, value in camel(arguments).items() if value is not None}
        request = Request(document(operation, signature, selected), variables, repeatable)
        [value] = (await self._transport(request)).values()
        return value
