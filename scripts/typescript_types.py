"""Writes the TypeScript client's types from the GraphQL schema, and its errors from Python's."""

import json
from collections.abc import Iterator, Mapping

from graphql import (
    GraphQLArgument,
    GraphQLEnumType,
    GraphQLField,
    GraphQLInputField,
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLNamedType,
    GraphQLObjectType,
    GraphQLType,
    build_schema,
    get_nullable_type,
    is_non_null_type,
    is_required_argument,
)

from engram import errors

HEADER = "// `make schema` writes this file, with scripts/typescript_types.py.\n"

_SCALARS = {"String": "string", "ID": "string", "Int": "number", "Float": "number"} | {
    "Boolean": "boolean",
    "JSON": "unknown",
}
OUTPUTS = _SCALARS | {"DateTime": "string"}
INPUTS = _SCALARS | {"DateTime": "Date | string"}
# The schema says only JSON, but these are always objects.
JSON_OBJECTS = {"metadata", "properties"}


def schema_module(sdl: str) -> str:
    schema = build_schema(sdl)
    types = (type for name, type in sorted(schema.type_map.items()) if not name.startswith("__"))
    lines = [line for type in types for line in _declaration(type)]
    for root in (schema.query_type, schema.mutation_type):
        lines += _arguments(root)
    return HEADER + "\n".join(lines) + "\n"


def errors_module() -> str:
    kinds = [getattr(errors, name) for name in errors.__all__ if name != "EngramError"]
    kinds.sort(key=lambda kind: len(kind.__mro__))
    lines = ['\nimport { EngramError } from "../error.js";']
    lines.append('import type { ErrorCode } from "./schema.js";')
    for kind in kinds:
        # With literal types, `instanceof` can tell the classes apart.
        is_base = any(other.__base__ is kind for other in kinds)
        lines += ["", *_comment(vars(kind)["__doc__"])]
        lines.append(f"export class {kind.__name__} extends {kind.__base__.__name__} {{")
        lines.append(f'  override readonly name{": string" * is_base} = "{kind.__name__}";')
        if "code" in vars(kind):
            lines.append(f'  override readonly code{": ErrorCode" * is_base} = "{kind.code}";')
        if "retryable" in vars(kind):
            lines.append(f"  override readonly retryable: boolean = {json.dumps(kind.retryable)};")
        lines.append("}")
    return HEADER + "\n".join(lines) + "\n"


def _declaration(type: GraphQLNamedType) -> Iterator[str]:
    if isinstance(type, GraphQLEnumType):
        values = " | ".join(map(json.dumps, type.values))
        yield from ["", *_comment(type.description), f"export type {type.name} = {values};"]
    elif isinstance(type, GraphQLObjectType | GraphQLInputObjectType):
        yield from ["", *_comment(type.description), f"export interface {type.name} {{"]
        yield from _members(type.fields, "  ")
        yield "}"


def _arguments(root: GraphQLObjectType) -> Iterator[str]:
    yield f"\nexport interface {root.name}Arguments {{"
    for name, field in root.fields.items():
        if field.args:
            yield from [f"  {name}: {{", *_members(field.args, "    "), "  };"]
        else:
            yield f"  {name}: Record<string, never>;"
    yield "}\n\n/** Each argument's GraphQL type, with which a request declares its variables. */"
    yield f"export const {root.name.upper()}_SIGNATURES = {{"
    for name, field in root.fields.items():
        yield f"  {name}: {json.dumps({key: str(it.type) for key, it in field.args.items()})},"
    yield "};"


def _members(
    fields: Mapping[str, GraphQLField | GraphQLInputField | GraphQLArgument], indent: str
) -> Iterator[str]:
    for name, field in fields.items():
        yield from (indent + line for line in _comment(field.description))
        is_output = isinstance(field, GraphQLField)
        scalars = OUTPUTS if is_output else INPUTS
        if name in JSON_OBJECTS:
            scalars = scalars | {"JSON": "Record<string, unknown>" if is_output else "object"}
        type = _type(field.type, scalars, is_output)
        if is_output or is_required_argument(field):
            yield f"{indent}{name}: {type};"
        else:
            yield f"{indent}{name}?: {type} | undefined;"


def _type(type: GraphQLType, scalars: Mapping[str, str], is_output: bool) -> str:
    bare = get_nullable_type(type)
    if isinstance(bare, GraphQLList):
        array = "Array" if is_output else "ReadonlyArray"
        text = f"{array}<{_type(bare.of_type, scalars, is_output)}>"
    else:
        text = scalars.get(bare.name, bare.name)
    return text if is_non_null_type(type) else f"{text} | null"


def _comment(description: str | None) -> list[str]:
    text = " ".join((description or "").split()).replace("*/", "*\\/")
    return [f"/** {text} */"] if text else []
