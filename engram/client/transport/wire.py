"""GraphQL as it travels: requests, selections that follow from result types, and errors."""

import json
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple, get_args

import msgspec

from engram.client.connection import Unreachable
from engram.domain.errors import EngramError, InvalidInput, LimitExceeded, RateLimited

Json = dict[str, Any]

USER_ERRORS = "userErrors { code field message }"
_ARGUMENT = re.compile(r"(\w+): ([\w\[\]!]+)")


class Request(NamedTuple):
    document: str
    variables: Mapping[str, Any]
    repeatable: bool
    """Whether running it twice does no more than running it once."""

    def body(self) -> bytes:
        body = {"query": self.document, "variables": self.variables}
        try:  # msgspec's own encoder would turn NaN into null.
            return json.dumps(body, allow_nan=False, default=msgspec.to_builtins).encode()
        except (TypeError, ValueError) as error:
            raise InvalidInput(f"An argument can't be sent as JSON: {error}") from None


Transport = Callable[[Request], Awaitable[Json]]


@cache
def document(operation: str, signature: str, selection: str) -> str:
    """`signature` is a root field as the schema declares it, such as `memory(id: ID!)`."""
    name, arguments = signature.partition("(")[0], _ARGUMENT.findall(signature)
    if not arguments:
        return f"{operation} {{ {name} {selection} }}"
    declared = ", ".join(f"${argument}: {type}" for argument, type in arguments)
    passed = ", ".join(f"{argument}: ${argument}" for argument, _ in arguments)
    return f"{operation}({declared}) {{ {name}({passed}) {selection} }}"


def selection(shape: Any) -> str:
    """What to ask for in order to fill `shape`. It is empty for a scalar."""
    if isinstance(shape, type) and issubclass(shape, msgspec.Struct):
        return f"{{ {' '.join(selected_fields(shape).values())} }}"
    return "".join(map(selection, get_args(shape)))


@cache
def selected_fields(shape: type[msgspec.Struct]) -> dict[str, str]:
    return {
        field.name: f"{field.encode_name} {selection(field.type)}"
        for field in msgspec.structs.fields(shape)
    }


def camel(fields: Mapping[str, Any]) -> Json:
    """Only the outer names change, because a value may be the caller's own JSON."""
    return {
        re.sub("_([a-z])", lambda match: match[1].upper(), name): value
        for name, value in fields.items()
    }


def answer_in(status: int, content: bytes) -> Json:
    """A proxy, or a server that isn't Engram, may answer with anything."""
    try:
        answer = msgspec.json.decode(content, type=Json)
    except msgspec.DecodeError:
        answer = {}
    if answer.keys() & {"data", "errors"}:
        return answer
    if status == LimitExceeded.http_status:
        raise LimitExceeded("The request is larger than the server accepts.")
    raise Unreachable(f"The server answered with HTTP {status}, and not as Engram does.")


def data_in(answer: Json) -> Json:
    for error in answer.get("errors") or ():
        raise error_from({"message": error["message"]} | error.get("extensions", {}))
    data: Json = answer["data"]
    return data


def error_from(reported: Json) -> EngramError:
    known = (kind for kind in _kinds(EngramError) if kind.code == reported.get("code"))
    error = next(known, EngramError)(reported["message"], field=reported.get("field"))
    if isinstance(error, RateLimited):
        error.retry_after = reported.get("retryAfter", error.retry_after)
    return error


def _kinds(base: type[EngramError]) -> Iterator[type[EngramError]]:
    yield base
    for kind in base.__subclasses__():
        yield from _kinds(kind)
