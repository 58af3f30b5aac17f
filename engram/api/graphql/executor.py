"""Answers a field that is only a scalar attribute without the machinery of a resolver.

Such fields are most of every answer, and the usual way takes five times as long over each.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from graphql import GraphQLObjectType, get_nullable_type, is_leaf_type
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.schema.schema_converter import GraphQLCoreConverter


class _Attribute(NamedTuple):
    name: str
    serialize: Callable[[Any], Any]
    is_nullable: bool


class Executor(StrawberryGraphQLCoreExecutionContext):
    def execute_field(
        self, parent_type: GraphQLObjectType, source: Any, field_details_list: Any, *rest: Any
    ) -> Any:
        attribute = _attributes_of(parent_type).get(field_details_list[0].node.name.value)
        if attribute:
            try:
                if (value := getattr(source, attribute.name)) is not None:
                    return attribute.serialize(value)
                if attribute.is_nullable:
                    return None
            except Exception:
                pass  # The usual way fails too, and reports it.
        return super().execute_field(parent_type, source, field_details_list, *rest)


@cache
def _attributes_of(parent_type: GraphQLObjectType) -> dict[str, _Attribute]:
    found = {}
    for name, field in parent_type.fields.items():
        declared = field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
        kind = get_nullable_type(field.type)
        if declared and declared.is_basic_field and is_leaf_type(kind):
            found[name] = _Attribute(
                declared.python_name, kind.coerce_output_value, kind is field.type
            )
    return found
