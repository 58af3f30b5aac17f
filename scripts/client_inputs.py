"""Writes the Python client's enums and keyword arguments from the GraphQL schema."""

import subprocess
import sys
from collections.abc import Iterator

from graphql import (
    GraphQLEnumType,
    GraphQLInputField,
    GraphQLInputType,
    GraphQLList,
    GraphQLSchema,
    build_schema,
    get_nullable_type,
    is_required_input_field,
)
from pydantic.alias_generators import to_snake

HEADER = '''\
"""The keyword arguments of the client's calls. The GraphQL schema describes each field.

`make schema` writes this file. To change it, change the schema or scripts/client_inputs.py.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Required, TypedDict

'''
ENTITY_NAME = '''
EntityName = str | EntityInput
"""A name or an id, or `{"name": ..., "type": ...}`, or `{"external_id": ...}`."""
'''

# Each TypedDict with its input type, and the fields that its calls take as arguments of their own.
INPUTS: dict[str, tuple[str, ...]] = {
    "ScopeInput": ("ScopeInput",),
    "EntityInput": ("EntityInput",),
    "ConceptInput": ("ConceptInput",),
    "TurnInput": ("TurnInput",),
    "MemoryFields": ("MemoryInput", "content"),
    "MemoryInput": ("MemoryInput",),
    "MemoryUpdateInput": ("MemoryUpdateInput",),
    "MemoryFilter": ("MemoryFilter",),
    "EntityFields": ("EntityCreateInput", "name"),
    "EntityUpdateInput": ("EntityUpdateInput",),
    "StatementFields": ("RelationInput", "source", "type", "target", "properties"),
    "SessionFields": ("SessionContextInput", "session"),
    "AuditFilter": ("AuditFilter",),
    "PolicyInput": ("PolicyInput",),
}
PYTHON_TYPES = {
    "String": "str",
    "ID": "str",
    "Int": "int",
    "Float": "float",
    "Boolean": "bool",
    "DateTime": "datetime",
    "JSON": "Mapping[str, Any]",
    "EntityInput": "EntityName",
}
RESOLVED_BY_THE_CLIENT = {("MemoryFilter", "entity"): "EntityName | None"}
DEFINED_ELSEWHERE = {"ErrorCode"}


def module(sdl: str) -> str:
    schema = build_schema(sdl)
    source = HEADER + "\n".join([*_enums(schema), *_typed_dicts(schema)])
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename=inputs.py"]
    return subprocess.check_output(formatter, input=source, text=True)


def _enums(schema: GraphQLSchema) -> Iterator[str]:
    for name, type in sorted(schema.type_map.items()):
        is_own = not name.startswith("__") and name not in DEFINED_ELSEWHERE
        if isinstance(type, GraphQLEnumType) and is_own:
            yield f"{name} = Literal{list(type.values)}"


def _typed_dicts(schema: GraphQLSchema) -> Iterator[str]:
    for name, (type, *left_out) in INPUTS.items():
        yield f"class {name}(TypedDict, total=False):"
        for key, field in schema.type_map[type].fields.items():
            if key not in left_out:
                annotation = RESOLVED_BY_THE_CLIENT.get((name, key)) or _annotation(field)
                yield f"    {to_snake(key)}: {annotation}"
        if name == "EntityInput":
            yield ENTITY_NAME


def _annotation(field: GraphQLInputField) -> str:
    type = _python_type(field.type)
    return f"Required[{type}]" if is_required_input_field(field) else f"{type} | None"


def _python_type(type: GraphQLInputType) -> str:
    type = get_nullable_type(type)
    if isinstance(type, GraphQLList):
        return f"Sequence[{_python_type(type.of_type)}]"
    return PYTHON_TYPES.get(type.name, type.name)
