"""Everything but GraphQL that a program can depend on, as plain data that can be compared."""

import inspect
from dataclasses import fields
from typing import Unpack, get_args, get_origin, get_type_hints

import msgspec
import typer

from engram import AsyncEngram, Engram, errors
from engram.cli.main import create_app
from engram.client import langgraph, results
from engram.client.tools import TOOLS
from engram.console import routes as console
from engram.local_neo4j import LocalNeo4jSettings
from engram.service.settings import Settings


def surface(app):
    return {
        "commands": dict(_commands("engram", typer.main.get_command(create_app()))),
        "tools": {name: _tool(tool.parameters()) for name, tool in TOOLS.items()},
        "python": dict(_python()),
        "routes": {"http": _entry(_routes(app))},
        "settings": {"environment": _entry(_settings())},
    }


def breaks(released, current):
    """What a program that was written against `released` would stumble over."""
    for kind, entries in released.items():
        for name, old in entries.items():
            if (new := current[kind].get(name)) is None:
                yield f"{name} is gone"
                continue
            yield from (f"{name} lost {lost}" for lost in set(old["has"]) - set(new["has"]))
            yield from (f"{name} needs {more}" for more in set(new["needs"]) - set(old["needs"]))
            if new["order"][: len(old["order"])] != old["order"]:
                yield f"{name} changed the order of its arguments"


def _entry(has, needs=(), order=()):
    return {"has": sorted(has), "needs": sorted(needs), "order": list(order)}


def _commands(name, command):
    options = [each for each in command.params if each.param_type_name == "option"]
    yield (
        name,
        _entry(
            (flag for option in options for flag in (*option.opts, *option.secondary_opts)),
            (each.name for each in command.params if each.required),
            (each.name for each in command.params if each not in options),
        ),
    )
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", subcommand)


def _tool(parameters):
    return _entry(parameters["properties"], parameters.get("required", ()))


def _python():
    yield "engram.errors", _entry(errors.__all__)
    adapters = (getattr(langgraph, name) for name in langgraph.__all__)
    for cls in (Engram, AsyncEngram, *adapters):
        yield cls.__name__, _signature(cls.__init__)
    for name in dir(Engram):
        if not name.startswith("_") and callable(method := getattr(Engram, name)):
            yield f"Engram.{name}", _signature(method)
    for name, cls in vars(results).items():
        if inspect.isclass(cls) and issubclass(cls, msgspec.Struct) and cls is not msgspec.Struct:
            yield f"results.{name}", _entry(cls.__struct_fields__)


def _signature(function):
    parameters = [p for name, p in inspect.signature(function).parameters.items() if name != "self"]
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    unpacked = [
        name
        for p in parameters
        if get_origin(p.annotation) is Unpack
        for name in get_type_hints(get_args(p.annotation)[0])
    ]
    return _entry(
        [*(p.name for p in named), *unpacked],
        (p.name for p in named if p.default is p.empty),
        (p.name for p in named if p.kind is not p.KEYWORD_ONLY),
    )


def _routes(app):
    """Those for programs. The console's pages are for people, and may move."""
    for route in app.routes:
        if route not in console.routes:
            yield from (f"{verb} {route.path}" for verb in getattr(route, "methods", None) or ["*"])


def _settings():
    for group in (*(field.type for field in fields(Settings)), LocalNeo4jSettings):
        yield from (group.model_config["env_prefix"] + name.upper() for name in group.model_fields)
