"""Reads a tool call's arguments as models and their clients really send them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import msgspec

from engram.client.tools.tool import Tool, ToolOptions
from engram.client.transport.wire import Json
from engram.domain.errors import InvalidInput
from engram.domain.quoting import quoted

# To ignore one of these could publish what was meant for few, or skip a review.
_RESTRICTS = re.compile(
    r"user|uid|customer|clientid|owner|account|tenant|member|person|email|actor"
    r"|scope|session|thread|conversation|runid|agent|appid|namespace|workspace|^org|team|group"
    r"|product|project|repo(?!rt)|feature|shared"
    r"|sensitiv|priva|secret|confidential|encrypt|visib|public|pii|access|audience"
    r"|review|propos|approv|draft|pending|hold(?<!threshold)|dryrun"
)
_EMPTY = (None, "")


class ToolCall(NamedTuple):
    tool: Tool
    ignored: list[str]
    """The keys that the tool doesn't know."""


def read(tool: type[Tool], arguments: str | Mapping[str, Any], options: ToolOptions) -> ToolCall:
    given = _decoded("arguments", arguments or "{}") if isinstance(arguments, str) else arguments
    if not isinstance(given, Mapping):
        raise InvalidInput("arguments: must be a JSON object")
    schema = _schema(tool, options.refused_arguments)
    names = {_letters(name): name for name in schema["properties"]}
    values: Json = {}
    if options.user is not None and "user" in tool.__struct_fields__:
        values["user"] = options.user
        given = {key: it for key, it in given.items() if (key, it) != ("user", options.user)}
    ignored = []
    for key, value in given.items():
        name = names.get(_letters(key))
        if name is None or (name != key and name in given):
            if unsafe := _restriction(key, value):
                problem = f"{quoted(unsafe)} is no argument, and is not safe to ignore"
                raise _refusal(schema, problem)
            ignored.append(key)
        elif name in schema["required"] or value not in _EMPTY:
            values[name] = _converted(name, value, schema["properties"][name])
        elif name in tool.cleared_when_empty:
            values[name] = value
    try:
        return ToolCall(msgspec.convert(values, tool, strict=False), ignored)
    except ValueError as error:
        raise _refusal(schema, str(error)) from None


@cache
def _schema(tool: type[Tool], without: frozenset[str]) -> Json:
    return tool.parameters(without)


def _letters(key: str) -> str:
    """`memoryClass` and `memory_class` are the same name."""
    return re.sub(r"[\W_]", "", key).lower()


def _restriction(key: str, value: Any) -> str | None:
    """The key, or one in its object, that would restrict the call: `metadata.user_id`."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with suppress(InvalidInput):
            value = _decoded(key, value)
    inner = value.items() if isinstance(value, Mapping) else ()
    for name, held in ((key, value), *inner):
        if held not in _EMPTY and _RESTRICTS.search(_letters(str(name))):
            return key if held is value else f"{key}.{name}"
    return None


def _converted(name: str, value: Any, parameter: Json) -> Any:
    if choices := parameter.get("enum"):
        if (choice := str(value).strip().upper()) not in choices:
            raise InvalidInput(f"{name}: must be one of {', '.join(choices)}", field=name)
        return choice
    match parameter["type"], value:
        case "string", int() | float() if not isinstance(value, bool):
            return str(value)
        case "array", str() if value != "null" and not re.search(r"^\s*\[|,", value):
            return [value]
        case "array" | "object", str():
            return _decoded(name, value, parameter["type"])
    return value


def _decoded(name: str, text: str, kind: str = "object") -> Any:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{name}: must be a JSON {kind} ({error})", field=name) from None


def _refusal(schema: Json, problem: str) -> InvalidInput:
    return InvalidInput(f"{problem}. The arguments are: {', '.join(schema['properties'])}.")
